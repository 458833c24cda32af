"""Deadline night on loopback: one `fera serve` worker with its log on. Needs `wrk`.

It also runs on PostgreSQL when TEST_POSTGRES_URL is set.
"""

import io
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psutil

from benchmarks import reference_scorer
from benchmarks.harness import Row, duration, seconds_of
from benchmarks.leaderboard_load import USERS, WRITES_A_SECOND, reload_during_uploads
from benchmarks.population import (
    API,
    DATABASES,
    PAGE,
    connection,
    population,
    run_job,
    upload,
)
from tests.harness.data import video as tiny_video
from tests.harness.data import zipped
from tests.support import CASES

MIB = 2**20
TARGET_RATES = {200: 3000, 2000: 1540}

NEEDS = ["wrk"]


def measure():
    for database in DATABASES:
        with population(database) as people:
            tokens = people.add_people(200, entries=1)
            with people.server() as server:
                rows = [
                    page_rate(people, server, tokens[:60], 200),
                    *(memory(people, server) if database == "sqlite" else ()),
                ]
        with population(database) as people, people.server() as server:
            rows.append(rush(people, server))
            rows.append(rescoring(people, server))
            tokens = people.add_people(1417, entries=1)  # with the 583 so far, that makes 2,000
            rows.append(page_rate(people, server, tokens[:60], 2000))
            rows += first_views(people, server)
        for row in rows:
            yield Row(f"{row.what} ({database})", row.ours, row.plain, row.ratio, row.target)


def page_rate(people, server, tokens, entries):
    """The writes are the second attempts of `tokens`, so the number of entries stays the same."""
    uploads = iter([(token, people.predictions()) for token in tokens])
    load = reload_during_uploads(server, people.sessions(USERS), uploads)
    return Row(
        f"Leaderboard page, {entries:,} entries, {USERS} users, {WRITES_A_SECOND} writes a second",
        f"{load.pages / load.seconds:,.0f} a second; "
        f"{duration(load.cpu_seconds / load.pages)} of the server's CPU each",
        target=f"{TARGET_RATES[entries]:,} a second",
    )


def plain_scoring(people):
    truth = reference_scorer.load(io.BytesIO(zipped(people.hidden["au"])))
    return lambda file: reference_scorer.f1_per_au(truth, reference_scorer.load(io.BytesIO(file)))


def rush(people, server):
    """A third of the users send one file and a third send three, of which one must be refused."""
    tokens = people.add_people(500)
    wishes = dict(zip(tokens, [1, 2, 3] * 166 + [2, 2], strict=True))
    jobs = [(token, people.predictions()) for token, n in wishes.items() for _ in range(n)]
    with connection(server) as http, ThreadPoolExecutor(50) as pool:
        start = time.perf_counter()
        replies = list(pool.map(lambda job: upload(http, *job), jobs))
        seconds = time.perf_counter() - start
        assert Counter(reply.status_code for reply in replies) == {201: 834, 409: 166}
        kept = {
            token: http.get(f"{API}/submissions", headers={"Authorization": f"Bearer {token}"})
            for token in tokens
        }
    kept = {token: [s["id"] for s in reply.json()["submissions"]] for token, reply in kept.items()}
    assert all(len(kept[token]) == min(wish, 2) for token, wish in wishes.items())
    acknowledged = {reply.json()["id"] for reply in replies if reply.status_code == 201}
    assert acknowledged == {id_ for ids in kept.values() for id_ in ids}
    slowest = duration(max(reply.elapsed.total_seconds() for reply in replies))
    outcome = (
        f"{duration(seconds)}, slowest reply {slowest}; no 5xx, none lost, none over the limit"
    )
    return Row("500 users, 1,000 uploads, 50 at a time", outcome)


def rescoring(people, server):
    people.add_people(83, entries=2)  # with the rush's 834, that makes 1,000
    organiser, score_plainly = people.portal.organiser(), plain_scoring(people)
    files = [people.predictions() for _ in range(1000)]
    plain = seconds_of(lambda: [score_plainly(file) for file in files])
    fixed = people.hidden["au"] | {"test_001": ~people.hidden["au"]["test_001"]}
    with (
        connection(server, organiser) as http,
        connection(server) as guest,
        ThreadPoolExecutor() as pool,
    ):
        labels = {"test": ("labels.zip", zipped(fixed))}
        guest.get(PAGE).raise_for_status()  # a server's first page also compiles the templates

        def fix_labels():
            preview = run_job(http, organiser, "/admin/c/fera2011/data/au", labels)
            run_job(http, organiser, preview)

        job, waits = pool.submit(seconds_of, fix_labels), []
        while not job.done():
            waits.append(seconds_of(lambda: guest.get(PAGE).raise_for_status()))
            time.sleep(0.05)
        assert guest.get(f"{API}/leaderboard").json()["label_version"] == 2
    ours = f"{duration(job.result())}; slowest page meanwhile {duration(max(waits))}"
    return Row(
        "Rescoring 1,000 submissions", ours, duration(plain), f"{plain / job.result():.1f}x", "30x"
    )


def first_views(people, server):
    with connection(server) as http:
        total = http.get(f"{API}/leaderboard").json()["total"]
        for name, path in (("page", PAGE), ("API", f"{API}/leaderboard")):
            times = []
            for token in people.add_people(9):
                upload(http, token, people.predictions()).raise_for_status()
                times.append(seconds_of(lambda path=path: http.get(path).raise_for_status()))
                total += 1
                assert http.get(f"{API}/leaderboard?limit=1").json()["total"] == total
            what = f"First leaderboard {name} after a new score, 2,000 entries"
            yield Row(what, duration(statistics.median(times)), target="100 ms")
        times, own = [], {"Authorization": f"Bearer {token}"}
        entry = http.get(f"{API}/submissions", headers=own).json()["submissions"][0]["id"]
        for number in range(9):
            method = {"method": f"Method {number}"}
            http.patch(f"{API}/submissions/{entry}", json=method, headers=own).raise_for_status()
            times.append(seconds_of(lambda: http.get(PAGE).raise_for_status()))
        what = "First leaderboard page after an entry is edited, 2,000 entries"
        yield Row(what, duration(statistics.median(times)), target="100 ms")


def memory(people, server):
    worker, organiser = psutil.Process(server.process.pid), people.portal.organiser()
    with people.server() as fresh:
        idle = psutil.Process(fresh.process.pid).memory_info().rss
    yield Row("Memory of an idle worker", f"{idle / MIB:.0f} MiB", target="115 MiB")
    subjects = (CASES / "emotion" / "subjects.csv").read_text() + "clip_1,a,train\nclip_2,b,train\n"
    files = [("subjects", ("subjects.csv", subjects))]
    for video, word in (("clip_1", "joy"), ("clip_2", "fear")):
        path = people.portal.folder / f"{video}.avi"
        with path.open("wb") as file:
            file.write(tiny_video(shade=len(word)))
            file.truncate(10**9)
        files += [("train", path.open("rb")), ("train", (f"{video}.dat", word))]

    def peak_during(job):
        with ThreadPoolExecutor() as pool:
            running, sizes = pool.submit(seconds_of, job), [worker.memory_info().rss]
            while not running.done():
                sizes.append(worker.memory_info().rss)
                time.sleep(0.02)
        return f"{sizes[0] / MIB:.0f} to {max(sizes) / MIB:.0f} MiB, {duration(running.result())}"

    def download():
        with http.stream("GET", "/c/fera2011/tracks/emotion/downloads/train") as reply:
            assert sum(map(len, reply.iter_raw())) > 2 * 10**9

    with connection(server, organiser) as http:
        action = "/admin/c/fera2011/data/emotion"
        sent = peak_during(lambda: run_job(http, organiser, action, files))
        yield Row("Memory during a 2 GB data upload", sent, target="flat")
        yield Row("Memory during a 2 GB download", peak_during(download), target="flat")
