"""Scoring outside the write lock, and large predictions in the file store."""

import threading
from collections import Counter
from datetime import timedelta

import pytest
from sqlalchemy import event, func, select

import scorer
from app.core.files import StoredFile
from app.models.submissions import Submission
from app.submissions import drafts, uploads
from app.submissions.warming import warm_up
from tests.app.submissions.test_attempts import stored_files
from tests.harness.data import case, emotions
from tests.harness.portal import PASSWORD

WITH_CONFIDENCES = case("au", "with-confidences.zip")


def check(person, track, content):
    action = f"/c/fera2011/tracks/{track}/submit"
    return person.do(action, {"file": ("p.zip", content)}).url.path


def test_nothing_is_scored_under_the_write_lock(portal, monkeypatch):
    person, organiser, score, was_locked = portal.person("a"), portal.organiser(), scorer.score, []

    def watched(*arguments, **options):
        was_locked.append(portal.site.write_turn.locked())
        return score(*arguments, **options)

    monkeypatch.setattr(scorer, "score", watched)
    person.scored(emotions(1))
    person.do(check(person, "emotion", emotions(2)))
    baseline = {"file": ("p.zip", emotions(3))}
    organiser.do("/admin/c/fera2011/tracks/emotion/references", baseline, name="LBP")
    assert was_locked == [False] * 3


def test_labels_that_change_during_scoring_are_scored_against(portal, monkeypatch):
    person, score, perfect = portal.person("a"), scorer.score, emotions(0)
    label = min((portal.dataset / "emotion" / "test").rglob("*.dat"))

    def score_then_fix_a_label(*arguments, **options):
        monkeypatch.setattr(scorer, "score", score)
        label.write_text("fear" if "joy" in label.read_text() else "joy")
        portal.load(folder=portal.dataset)
        return score(*arguments, **options)

    monkeypatch.setattr(scorer, "score", score_then_fix_a_label)
    receipt = person.scored(perfect)
    assert (receipt["label_version"], receipt["attempt"]) == (2, 1)
    assert receipt["result"]["score"] < 1


def loaded_digest(portal, submission_id):
    with portal.site.session() as db:
        assert db.scalar(select(func.max(func.length(StoredFile.content)))) is None
        digest = uploads.load_predictions(db, submission_id).digest
        assert digest == db.find(Submission, submission_id).digest
        return digest


@pytest.mark.usefixtures("all_large")
def test_large_predictions_outlast_their_draft_and_their_senders_account(portal):
    a, b = portal.person("a"), portal.person("b")
    before = stored_files(portal)
    direct = a.scored(WITH_CONFIDENCES, "au")
    b.do(check(b, "au", WITH_CONFIDENCES))
    (confirmed,) = b.submissions("au")
    assert confirmed["result"] == direct["result"]
    check(b, "au", case("au"))
    assert stored_files(portal) == before + 6
    portal.now += timedelta(hours=25)
    with portal.site.session() as db:
        drafts.forget_expired(db)
    assert stored_files(portal) == before + 4
    a.do("/login", email=a.email, password=PASSWORD)
    a.do("/account/delete", password=PASSWORD)
    assert stored_files(portal) == before + 3
    assert loaded_digest(portal, direct["id"]) == loaded_digest(portal, confirmed["id"])


@pytest.mark.usefixtures("all_large")
def test_racing_uploads_leave_no_files_behind(portal):
    person, before = portal.person("a"), stored_files(portal)
    threads = [threading.Thread(target=person.submit, args=[emotions(n)]) for n in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (len(person.submissions()), stored_files(portal)) == (2, before + 4)


def test_a_small_upload_is_one_transaction_and_works_nothing_out_twice(portal):
    person, before, statements = portal.person("a"), stored_files(portal), []
    portal.now += timedelta(hours=2)
    warm_up(portal.site)

    @event.listens_for(portal.site.engine, "before_cursor_execute", named=True)
    def note(statement, **_):
        statements.append(statement)

    receipt = person.scored(case("au"), "au")
    reads = Counter(each for each in statements if each.startswith("SELECT"))
    # The EULA is looked up before the body is read, and again in the transaction.
    assert ["FROM agreements" in each for each in reads if reads[each] > 1] == [True]
    assert sum(each.startswith("BEGIN") for each in statements) == 1
    assert not any(
        "label_versions.truth" in each or "test_sets.manifest AS" in each for each in reads
    )
    assert stored_files(portal) == before
    assert person.submissions("au") == [receipt]
    assert "1 Mar 2030, 02:00" in person.text("/account")
    part = person.get(f"/submissions/{receipt['id']}/file", headers={"Range": "bytes=5-9"})
    assert part.content == case("au")[5:10]
