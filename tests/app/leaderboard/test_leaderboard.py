import csv
import io
from datetime import timedelta

import pytest
from sqlalchemy import select

from app.models.labels import Evaluation
from tests.harness.data import PDF, case, emotions, true_emotions, zipped
from tests.harness.portal import BENCHMARK, CLOSES, text_of

PAGE = "/c/fera2011/tracks/emotion/leaderboard"
ADMIN = "/admin/c/fera2011"


def export(person, name, phase="benchmark"):
    return person.api("GET", f"tracks/emotion/exports/{name}", params={"phase": phase})


def csv_rows(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"), newline="")))


def as_csv(value):
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def order_in(text, names):
    return sorted(names, key=text.index)


def fix_label(organiser, **labels):
    files = {"test": ("labels.zip", zipped(true_emotions() | labels))}
    return organiser.do(f"{ADMIN}/data/emotion", files, note="A slip")


def test_a_submission_ranks_at_once(portal):
    """The page is in the cache beforehand."""
    guest = portal.guest()
    assert "No entries yet" in guest.text(PAGE)
    assert guest.ranking() == []
    person = portal.person("a", name="First lab")
    assert guest.ranking() == []
    person.scored(emotions(1))
    assert "First lab" in guest.text(PAGE)
    assert guest.ranking() == [(1, "First lab")]


def test_unrounded_scores_rank_and_ties_keep_their_order(portal):
    scores = {"Lower": 0.45141, "Tied early": 0.3, "Higher": 0.45144, "Tied late": 0.3, "Last": 0.1}
    for number, (name, score) in enumerate(scores.items()):
        submission_id = portal.person(f"p{number}", name=name).scored(emotions(number))["id"]
        with portal.site.session() as db, db.writing():
            evaluation = db.scalar(select(Evaluation).filter_by(submission_id=submission_id))
            evaluation.score, evaluation.result = score, evaluation.result | {"score": score}
    wanted = [(1, "Higher"), (2, "Lower"), (3, "Tied early"), (3, "Tied late"), (5, "Last")]
    guest = portal.guest()
    for _ in range(2):
        assert guest.ranking() == wanted
        assert [
            (int(r["rank"]), r["name"]) for r in csv_rows(export(guest, "leaderboard.csv"))
        ] == wanted
        assert order_in(guest.text(PAGE), scores) == [name for _, name in wanted]
        portal.close()
        portal.restart()


@pytest.mark.parametrize(("ranking", "place"), [("best", 0), ("last", 1)])
def test_the_ranking_rule(empty_portal, ranking, place):
    toml = f"[[phases]]\nslug='c'\nname='C'\nopens_at=2030-01-01\nranking='{ranking}'"
    person = empty_portal.load(toml).person("a")
    ids = [person.scored(emotions(wrong))["id"] for wrong in (1, 9)]
    assert [entry["submission_id"] for entry in person.board()["entries"]] == [ids[place]]
    person.api("POST", f"tracks/emotion/submissions/{ids[place]}/withdraw")
    left = [entry["submission_id"] for entry in person.board()["entries"]]
    assert left == ([ids[1]] if ranking == "best" else [])
    empty_portal.organiser().do(f"/submissions/{ids[place]}/status/disqualified", reason="Late")
    assert [entry["submission_id"] for entry in person.board()["entries"]] == [ids[1 - place]]


def test_close_entries_are_marked_and_columns_sort(portal):
    truth = true_emotions()
    no_joy = {video: "fear" if word == "joy" else word for video, word in truth.items()}
    all_joy = dict.fromkeys(truth, "joy")
    files = {
        "Best": emotions(3),
        "Close": emotions(4),
        "Joyless": zipped(no_joy),
        "Joyful": zipped(all_joy),
    }
    for name, content in files.items():
        portal.person(name.lower(), name=name).scored(content)
    guest = portal.guest()
    entries = guest.board()["entries"]
    assert [entry["tied_with_leader"] for entry in entries] == [True, True, False, False]
    assert all(e["interval"][0] - 0.005 <= e["score"] <= e["interval"][1] + 0.005 for e in entries)
    assert order_in(guest.text(f"{PAGE}?by=joy"), files)[::3] == ["Joyful", "Joyless"]
    assert order_in(guest.text(f"{PAGE}?by=anger&partition=person_specific"), files)[-1] == "Joyful"
    assert guest.get(f"{PAGE}?by=AU1").status_code == 404
    assert entries[0]["partitions"]["overall"] == {"score": entries[0]["score"]}
    detailed = guest.board(params={"classes": True})["entries"]
    assert detailed[2]["partitions"]["overall"]["classes"]["joy"] == 0
    assert guest.ranking(params={"offset": 1, "limit": 2}) == [(2, "Close"), (3, "Joyless")]


def test_exports_agree_and_keep_text_as_text(portal):
    names = ["表情, 实验室", '=HYPERLINK("x")', "<script>alert(1)</script>", "50% & co_\\input{x}"]
    for number, name in enumerate(names):
        person = portal.person(f"p{number}", name=name)
        person.scored(emotions(number), data={"method": 'two\nlines, "quoted"'})
    for table in ("leaderboard", "classes"):
        records, rows = (
            export(person, f"{table}.json").json(),
            csv_rows(export(person, f"{table}.csv")),
        )
        assert len(records) >= len(names)
        for record, row in zip(records, rows, strict=True):
            as_text = {key: as_csv(value) for key, value in record.items()}
            quoted = {"name": "'" + record["name"]} if record["name"][0] == "=" else {}
            assert row == as_text | quoted
    assert [record["name"] for record in export(person, "leaderboard.json").json()] == names
    assert r"50\% \& co\_\textbackslash{}input\{x\}" in export(person, "classes.tex").text
    page = person.get(PAGE)
    assert "<script>alert" not in page.text
    assert all(name in text_of(page) for name in names)


def test_disqualifying_needs_a_reason_and_only_an_organiser_undoes_it(portal):
    person, organiser = portal.person("a"), portal.organiser()
    path = f"/submissions/{person.scored(emotions(1))['id']}"
    assert person.post(f"{path}/status/disqualified", reason="x").status_code == 403
    assert organiser.post(f"{path}/status/disqualified").status_code == 422
    organiser.do(f"{path}/status/disqualified", reason="Other training data")
    assert (person.ranking(), person.attempts_left()) == ([], 1)
    assert "Other training data" in person.text(path)
    assert "Other training data" in portal.mails(person.email)[-1].body
    for status in ("active", "withdrawn"):
        assert person.post(f"{path}/status/{status}").status_code == 403
    organiser.do(f"{path}/status/reinstated")
    assert person.ranking() == [(1, "a")]


def test_references_take_no_rank_and_the_hardest_are_listed(portal):
    organiser, base = portal.organiser(), f"{ADMIN}/tracks/emotion"
    organiser.do(f"{base}/references", {"file": ("p.zip", emotions(0))}, name="Oracle")
    organiser.do(f"{base}/quoted", name="Published", score=0.761)
    portal.person("a").scored(case("emotion"))
    board = portal.guest().board()
    assert [(e["rank"], e["name"]) for e in board["entries"]] == [(1, "a")]
    assert [(r["name"], r["score"]) for r in board["references"]] == [
        ("Oracle", 1),
        ("Published", 0.761),
    ]
    results = organiser.text(f"{base}/results")
    assert order_in(results, ["anger 0.889", "fear 0.200"]) == ["fear 0.200", "anger 0.889"]
    assert "test_001 0.000" in results


def test_label_fixes_rescore_and_change_nothing_else(contest):
    organiser, truth = contest.organiser(), true_emotions()
    exact, lucky = contest.person("exact"), contest.person("lucky")
    exact.scored(zipped(truth))
    contest.now += timedelta(minutes=1)
    lucky.scored(zipped(truth | {"test_001": "joy"}))

    def facts():
        fields = ("id", "attempt", "attempts_left", "received_at", "sha256")
        return [[r[f] for f in fields] for each in (exact, lucky) for r in each.submissions()]

    def state():
        board = organiser.board()
        return board["label_version"], [(e["name"], e["score"] == 1) for e in board["entries"]]

    before = facts()
    preview = fix_label(organiser, test_001="joy")
    assert "lucky 2 1 up 1" in text_of(preview)
    assert state() == (1, [("exact", True), ("lucky", False)])
    late = contest.person("late")
    late.scored(emotions(40))
    organiser.do(preview.url.path)
    assert state() == (2, [("lucky", True), ("exact", False), ("late", False)])
    contest.now = CLOSES
    organiser.do(fix_label(organiser, test_001="relief").url.path)
    assert state()[0] == late.submissions()[0]["label_version"] == 3
    assert not any(is_perfect for _, is_perfect in state()[1])
    assert facts() == before
    with contest.site.session() as db:
        kept = db.scalars(select(Evaluation.score).filter_by(submission_id=1).order_by("id")).all()
    assert [score == 1 for score in kept] == [True, False, False]


def test_a_final_ranking_never_changes(contest):
    organiser, person, phase = contest.organiser(), contest.person("a"), f"{ADMIN}/phases/challenge"
    entry = person.scored(emotions(9), data={"method": "First"})
    contest.person("b").scored(emotions(5))
    assert organiser.post(f"{phase}/finalise").status_code == 409
    contest.now = CLOSES
    organiser.do(f"{phase}/leaderboard?public=true")
    organiser.do(f"{phase}/finalise")
    names = [
        f"{table}.{form}" for table in ("leaderboard", "classes") for form in ("csv", "json", "tex")
    ]
    final = [export(contest.guest(), name, "challenge").content for name in names]
    assert b"First" in final[0]

    contest.now = BENCHMARK
    person.do("/account/profile", name="Renamed", institution="I", country="C")
    person.do("/c/fera2011/team", name="New team")
    person.scored(emotions(0))
    person.do("/c/fera2011/paper", {"file": ("p.pdf", PDF)}, title="Our paper")
    organiser.do(fix_label(organiser, test_001="joy").url.path)
    assert person.post(f"/submissions/{entry['id']}/status/withdrawn").status_code == 409
    assert person.post(f"/submissions/{entry['id']}/details", method="Other").status_code == 409
    assert [export(contest.guest(), name, "challenge").content for name in names] == final
    assert (person.board()["label_version"], person.ranking()) == (2, [(1, "New team")])
    assert "0.93" in organiser.text("/admin/submissions?q=First")
    assert "Our paper" in organiser.text(f"{ADMIN}/papers")
