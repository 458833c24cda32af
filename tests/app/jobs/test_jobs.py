"""Long imports and rescoring go on in the background, show their progress and survive a kill."""

import copy
import shutil
import sys
import threading
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import func, select, update

from app.core.pending_files import PendingFile
from app.jobs import jobs, work
from app.jobs.folders import take_lock
from app.jobs.resuming import resume_jobs
from app.jobs.running import pause_jobs
from app.models.accounts import User
from app.models.jobs import Job
from app.models.labels import Evaluation
from app.operations.backup import back_up
from app.operations.restore import restore
from tests.harness.data import emotions, files_in, video, zip_of
from tests.harness.forms import form_on
from tests.harness.portal import Portal, text_of
from tests.harness.servers import ServerProcess, wait_for

ADMIN = "/admin/c/fera2011"
# A server whose decoding and scoring leave a mark for each call, and hang from the fourth.
SERVER = """
import os, sys, time
from app.cli.main import cli
from app.datasets.media import decoding
from app.label_fixes import rescoring

def counted(function):
    def call(*arguments):
        with open(os.environ["MARKS"], "a") as marks:
            marks.write("x")
            number = marks.tell()
        if number > 3 and os.environ["HANGS"]:
            time.sleep(600)
        return function(*arguments)
    return call

os.cpu_count = lambda: 1
decoding.decoded_length = counted(decoding.decoded_length)
rescoring.load_predictions = counted(rescoring.load_predictions)
rescoring._MOST_PER_COMMIT = 1
cli()
"""


def background(portal):
    for runner in resume_jobs(portal.site):
        runner.join()


@pytest.fixture
def organiser(portal, monkeypatch):
    """Whose jobs are not started by their requests, as if the server were killed just then."""
    monkeypatch.setattr(jobs, "_run_briefly", lambda db, key, lock: lock.release())
    return portal.organiser()


def validation_set(count=6, word="joy"):
    files = {f"val_{n}.avi": video(frames=n + 2) for n in range(count)}
    labels = {f"val_{n}.dat": word for n in range(count)}
    subjects = "video,subject\n" + "".join(f"val_{n},a\n" for n in range(count))
    return {"val": ("val.zip", zip_of(files | labels)), "subjects": ("s.csv", subjects)}


def count_of(portal, *conditions):
    with portal.site.session() as db:
        return db.scalar(select(func.count()).where(*conditions))


def killed_and_resumed(portal, is_far_enough):
    """Kills a server during its fourth step, lets another finish, and counts the steps of both."""
    marks, command = portal.folder / "marks", (sys.executable, "-c", SERVER, "serve")
    environment = portal.environment | {"MARKS": str(marks)}
    with ServerProcess(portal.folder / "log", environment | {"HANGS": "1"}, command) as server:
        wait_for(lambda: marks.exists() and len(marks.read_text()) == 4, "the fourth step")
        wait_for(is_far_enough, "the third step's record")
        background(portal)  # Another worker leaves the job to the one that has it.
        server.kill()
    assert count_of(portal, Job.state == "working") == 1
    with ServerProcess(portal.folder / "log", environment | {"HANGS": ""}, command):
        wait_for(lambda: not list(portal.site.scratch.glob("tmp-job-*")), "the job's end")
    return len(marks.read_text())


@pytest.mark.slow
def test_a_killed_import_resumes_without_decoding_again(portal, organiser):
    page = organiser.do(f"{ADMIN}/data/emotion", validation_set())
    assert "Starting" in text_of(page)
    assert "is under way" in organiser.text(f"{ADMIN}/data")
    journal = portal.site.scratch / "tmp-decoded/lengths"
    assert killed_and_resumed(portal, lambda: " 4 whole" in journal.read_text()) == 6 + 1
    assert "checked and loaded" in organiser.text(page.url.path)
    assert len(files_in(organiser.api("GET", "tracks/emotion/downloads/val").content)) == 13


@pytest.mark.slow
def test_killed_rescoring_resumes_and_switches_all_at_once(portal, organiser):
    portal.person("first").scored(emotions(0))
    page = organiser.do(f"{ADMIN}/data/emotion", {"test": ("fix.zip", emotions(5))})
    background(portal)
    preview = organiser.get(page.url.path).url.path
    for wrong in range(1, 6):
        portal.person(f"p{wrong}").scored(emotions(wrong))
    page = form_on(organiser, preview, preview).send()

    def is_far_enough():
        assert organiser.ranking()[0] == (1, "first")
        return count_of(portal, Evaluation.label_version == 2) == 1 + 3

    assert killed_and_resumed(portal, is_far_enough) == 5 + 1
    assert "It rescored 6 submissions" in organiser.text(page.url.path)
    assert organiser.ranking()[0] == (1, "p5")
    assert len([m for m in portal.mails("p5@example.org") if "rescored" in m.subject]) == 1


def test_a_failure_in_the_background_is_kept_until_it_is_dismissed(portal, organiser):
    page = organiser.do(f"{ADMIN}/data/emotion", validation_set(word="glee")).url.path
    background(portal)
    assert "glee" in organiser.text(page)
    assert "has failed" in organiser.text(f"{ADMIN}/data")
    assert "has failed" not in text_of(organiser.do(f"{page}/cancel"))
    assert not list(portal.site.scratch.glob("tmp-job-*"))


def test_a_question_from_the_background_is_answered_later(portal, organiser):
    page = organiser.do(f"{ADMIN}/data/emotion", {"test": ("fix.zip", emotions(5))}).url.path
    background(portal)
    assert "Change the labels of 5 videos" in organiser.text(page)
    organiser.do(page)
    background(portal)
    assert "checked and loaded" in organiser.text(page)
    assert portal.person("a").scored(emotions(5))["result"]["score"] == 1


@pytest.mark.parametrize(
    ("change", "outcome"),
    [
        (update(Job).values(crashes=3), "given up"),
        (update(User).values(is_admin=False), "Only this challenge's organisers"),
    ],
)
def test_a_job_ends_after_three_crashes_or_with_its_organisers_role(
    portal, organiser, change, outcome
):
    page = organiser.do(f"{ADMIN}/data/emotion", validation_set()).url.path
    with portal.site.session() as db, db.writing():
        db.execute(change)
    background(portal)
    assert outcome in portal.organiser("other").text(page)
    assert "Validation set" not in portal.organiser("third").text(f"{ADMIN}/data")


def test_a_stopped_job_loads_nothing_and_leaves_nothing(portal, organiser):
    page = organiser.do(f"{ADMIN}/data/emotion", validation_set()).url.path
    organiser.do("/admin/new", name="Other", slug="other")
    assert organiser.post(f"{page.replace('fera2011', 'other')}/cancel").status_code == 404
    organiser.do(f"{page}/cancel")
    background(portal)
    assert "Validation set" not in organiser.text(f"{ADMIN}/data")
    assert not list(portal.site.scratch.glob("tmp-job-*"))


def test_a_fix_is_not_set_aside_while_a_job_puts_it_in_force(portal, organiser):
    portal.person("early").scored(emotions(0))
    page = organiser.do(f"{ADMIN}/data/emotion", {"test": ("labels.zip", emotions(40))}).url.path
    background(portal)
    fix = organiser.get(page).url.path
    portal.person("late").scored(emotions(40))
    job = organiser.do(fix).url.path
    assert organiser.post(f"{fix}/aside").status_code == 409
    organiser.do(f"{job}/cancel")
    organiser.do(f"{fix}/aside")
    background(portal)
    assert organiser.ranking() == [(1, "early"), (2, "late")]


@pytest.mark.parametrize("moment", ["before the commit", "after the commit", "at the end"])
def test_stop_says_what_has_become_of_the_data(portal, organiser, monkeypatch, moment):
    page = organiser.do(f"{ADMIN}/data/emotion", validation_set()).url.path
    load, answers = work.WORK["import"], []

    def stop():
        answers.append(text_of(organiser.post(f"{page}/cancel", page=page)))

    def stopped_load(run):
        if moment == "before the commit":
            stop()
        # Near its end, an import makes no further report.
        outcome = load(replace(run, progress=lambda *_: None))
        if moment == "after the commit":
            stop()
        return outcome

    monkeypatch.setitem(work.WORK, "import", stopped_load)
    background(portal)
    if moment == "at the end":
        stop()
    is_loaded = organiser.api("GET", "tracks/emotion/downloads/val").status_code == 200
    assert is_loaded == (moment != "before the commit")
    assert ("too late to stop" if is_loaded else "is discarded") in answers[0]
    assert not list(portal.site.scratch.glob("tmp-job-*"))
    assert count_of(portal, PendingFile.id > 0) == 0


def test_a_slow_job_runs_once_and_pauses_with_the_server(portal, monkeypatch):
    runs = []

    def endless(run):
        runs.append(run)
        while not threading.Event().wait(0.02):
            run.progress("Decoding media", 120, 228)

    monkeypatch.setitem(work.WORK, "import", endless)
    monkeypatch.setattr(jobs, "WAIT_SECONDS", 0)
    organiser = portal.organiser()
    page = organiser.do(f"{ADMIN}/data/emotion", validation_set()).url.path
    assert not resume_jobs(portal.site)
    wait_for(lambda: "Decoding media, 120 of 228" in organiser.text(page), "a report")
    for runner in pause_jobs(portal.site):
        runner.join()
    assert len(runs) == count_of(portal, Job.state == "working", Job.crashes == 0) == 1


def test_a_lost_replicas_rescoring_is_taken_over_and_its_import_ends(portal, organiser):
    portal.person("first").scored(emotions(5))
    page = organiser.do(f"{ADMIN}/data/emotion", {"test": ("fix.zip", emotions(5))}).url.path
    background(portal)
    preview = organiser.get(page)
    rescoring = form_on(organiser, preview, preview.url.path).send().url.path
    loading = organiser.do(f"{ADMIN}/data/emotion", validation_set()).url.path
    for folder in portal.site.scratch.glob("tmp-job-*"):
        shutil.rmtree(folder)
    portal.now += timedelta(minutes=5)
    background(portal)
    assert count_of(portal, Job.state == "working") == 2
    portal.now += timedelta(seconds=1)
    for _ in range(2):
        background(portal)
    assert "It rescored 1 submission" in organiser.text(rescoring)
    assert "Upload it again" in organiser.text(loading)


def test_a_replica_that_has_the_folder_keeps_its_job(portal, organiser):
    organiser.do(f"{ADMIN}/data/emotion", validation_set())
    other = copy.copy(portal.site)
    other.scratch = portal.folder / "another replica"
    (folder,) = portal.site.scratch.glob("tmp-job-*")
    held = take_lock(folder)
    for _ in range(3):
        portal.now += timedelta(minutes=4)
        assert not resume_jobs(other) + resume_jobs(portal.site)
    held.release()
    assert count_of(portal, Job.state == "working") == 1


def test_a_backup_holds_no_job_since_it_lacks_the_upload(portal, organiser, tmp_path):
    organiser.do(f"{ADMIN}/data/emotion", validation_set())
    back_up(portal.site, tmp_path / "backup.zip")
    with closing(Portal(tmp_path / "restored")) as restored:
        restore(restored.site, tmp_path / "backup.zip")
        assert "under way" not in restored.organiser("new").text(f"{ADMIN}/data")
