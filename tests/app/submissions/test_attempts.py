"""What costs an attempt, and what does not."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy.exc import IntegrityError, OperationalError

import scorer
from app.core.site import Db
from app.core.throttle import Throttle
from app.models.submissions import Attempt
from app.operations.background import tidy
from app.operations.backup import back_up
from app.operations.restore import restore
from app.submissions import checking, submitting
from tests.deployment.populate import rows_of
from tests.harness.data import case, emotions
from tests.harness.portal import BENCHMARK, CLOSES, Portal, text_of

SUBMIT = "/c/fera2011/tracks/emotion/submit"


def stored_files(portal):
    return len(list((portal.settings.data_dir / "files").iterdir()))


@pytest.mark.usefixtures("all_large")
def test_two_attempts_per_track(portal):
    person = portal.person("a")
    receipts = [person.scored(emotions(wrong)) for wrong in (9, 8)]
    assert [(r["attempt"], r["attempts_left"]) for r in receipts] == [(1, 1), (2, 0)]
    files = stored_files(portal)
    third = person.submit(emotions(7))
    assert (third.status_code, third.json()["status"]) == (409, 409)
    assert stored_files(portal) == files
    assert person.upload("check", emotions(7)).status_code == 200
    assert person.scored(case("au"), "au")["attempts_left"] == 1


def test_racing_uploads_get_exactly_two_scores(portal):
    person, files = portal.person("a"), [emotions(wrong) for wrong in range(12)]
    with ThreadPoolExecutor(12) as pool:
        statuses = sorted(reply.status_code for reply in pool.map(person.submit, files))
    assert statuses == [201] * 2 + [409] * 10


def test_the_database_refuses_an_attempt_number_twice(portal):
    person = portal.person("a")
    person.scored(emotions(1))
    with portal.site.session() as db, pytest.raises(IntegrityError), db.writing():
        first = db.find(Attempt, 1)
        same = {name: getattr(first, name) for name in ("user_id", "round_id")}
        db.insert(Attempt(number=1, submission_id=1, **same))


def test_the_same_predictions_cost_one_attempt(contest):
    """At once, in another form, with no attempt left, and after the deadline."""
    person = contest.person("a")
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(person.submit, [case("emotion")] * 4))
    assert sorted(reply.status_code for reply in replies) == [200, 200, 200, 201]
    assert len({reply.json()["id"] for reply in replies}) == 1
    other_form = person.submit(case("emotion", "one-table.csv"), name="table.csv")
    assert (other_form.status_code, other_form.json()) == (200, replies[0].json())
    person.scored(emotions(1))
    contest.now = CLOSES
    assert person.submit(case("emotion")).json()["id"] == replies[0].json()["id"]
    assert len(person.submissions()) == 2


def test_refusals_and_faults_leave_both_attempts(portal, monkeypatch):
    person = portal.person("a")
    for name in ("nan", "cut-off", "missing-video", "probability", "one-row-short"):
        assert person.submit(case("au", f"{name}.zip", "refused"), "au").status_code == 422
    with monkeypatch.context() as patch:
        patch.setattr(scorer, "score", lambda *_, **__: 1 / 0)
        fault = person.submit(case("au"), "au")
    assert (fault.status_code, fault.headers["content-type"]) == (500, "application/problem+json")
    assert person.attempts_left("au") == 2
    assert person.scored(case("au"), "au")["attempt"] == 1


def test_a_failed_commit_is_not_acknowledged(portal, monkeypatch):
    person, commit = portal.person("a"), Db.commit

    def failing(db):
        if db.is_writing:
            raise OperationalError("COMMIT", None, OSError("disk I/O error"))
        commit(db)

    with monkeypatch.context() as patch:
        patch.setattr(Db, "commit", failing)
        assert person.submit(emotions(1)).status_code == 503
    assert person.submissions() == []


def test_picking_a_file_only_checks_it(portal):
    person = portal.person("a")
    draft = person.do(SUBMIT, {"file": ("p.zip", case("emotion"))})
    assert "anger 55" in text_of(draft)
    assert person.attempts_left() == 2
    assert portal.person("b").post(draft.url.path).status_code == 404
    first, again = (person.do(draft.url.path, method="Mine") for _ in range(2))
    assert first.url == again.url
    assert [each["method"] for each in person.submissions()] == ["Mine"]


def test_old_drafts_go_but_a_confirmed_file_stays(portal):
    person = portal.person("a")
    result = person.do(person.do(SUBMIT, {"file": ("p.zip", emotions(1))}).url.path)
    before = len(rows_of(portal)["files"])
    for wrong in range(2, 10):
        person.do(SUBMIT, {"file": ("p.zip", emotions(wrong))})
    assert len(rows_of(portal)["files"]) == before + 2 * 5
    assert person.get(f"{result.url.path}/file").content == emotions(1)


def test_a_draft_never_lands_in_the_next_phase(contest):
    person = contest.person("a")
    draft = person.do(SUBMIT, {"file": ("p.zip", emotions(1))})
    contest.now = BENCHMARK
    assert person.post(draft.url.path).status_code == 403
    assert person.attempts_left() == 2


def test_withdrawing_gives_nothing_back(portal):
    person = portal.person("a")
    path = f"tracks/emotion/submissions/{person.scored(emotions(1))['id']}"
    assert person.api("POST", f"{path}/withdraw").json()["attempts_left"] == 1
    assert person.ranking() == []
    assert person.api("POST", f"{path}/restore").json()["attempts_left"] == 1
    assert person.ranking() == [(1, "a")]


def test_a_grant_is_for_one_user_and_one_track(portal):
    person, other, organiser = portal.person("a"), portal.person("b"), portal.organiser()
    grant, round_ = (
        f"/admin/c/fera2011/participants/{person.id}/grant",
        "emotion/benchmark",
    )
    assert organiser.post(grant, round=round_, reason=" ").status_code == 422
    organiser.do(grant, round=round_, reason="Power cut")
    assert (person.attempts_left(), person.attempts_left("au"), other.attempts_left()) == (3, 2, 2)
    statuses = [person.submit(emotions(wrong)).status_code for wrong in range(4)]
    assert statuses == [201, 201, 201, 409]
    logged = organiser.text("/admin/audit?q=granted")
    assert re.search(r"organiser@example.org about .*a@example.org attempt.granted", logged)
    assert "Power cut" in logged


def test_equal_predictions_are_flagged_to_organisers_only(portal):
    people = [portal.person(handle) for handle in "abc"]
    first = people[0].scored(case("au"), "au")
    second = people[1].scored(case("au", "with-confidences.zip"), "au")
    people[2].scored(emotions(1))
    flagged = portal.organiser().text("/admin/submissions?duplicates=1")
    assert [person.email in flagged for person in people] == [True, True, False]
    assert set(first) == set(second)
    assert "Same predictions" not in people[1].text(f"/submissions/{second['id']}")
    assert len(portal.mails(people[1].email)) == 1


def test_checks_are_throttled_without_blocking_a_submission(portal, monkeypatch):
    monkeypatch.setattr(checking, "_CHECKS", Throttle("checks", limit=3, minutes=1))
    person = portal.person("a")
    replies = [person.upload("check", emotions(1)) for _ in range(4)]
    assert [reply.status_code for reply in replies] == [200, 200, 200, 429]
    assert 0 < int(replies[-1].headers["retry-after"]) <= 61
    assert person.submit(emotions(1)).status_code == 201


def test_the_check_warns_when_only_the_confidences_are_new(portal):
    person, other = portal.person("a"), portal.person("b")
    first = person.scored(case("au"), "au")["id"]
    same = person.upload("check", case("au"), "au").json()
    assert (same["warnings"], same["scored_before"]) == ([], [{"id": first, "phase": "benchmark"}])
    with_confidences = case("au", "with-confidences.zip")
    report = person.upload("check", with_confidences, "au").json()
    assert f"#{first} in “Benchmark” has the same labels" in report["warnings"][0]
    assert report["scored_before"] == []
    assert other.upload("check", with_confidences, "au").json()["warnings"] == []


def test_checks_in_one_track_do_not_push_out_the_other_tracks_draft(portal):
    person = portal.person("a")

    def draft(track, content):
        return person.do(
            f"/c/fera2011/tracks/{track}/submit", {"file": ("p.zip", content)}
        ).url.path

    au, *emotion = [draft("au", case("au")), *(draft("emotion", emotions(n)) for n in range(6))]
    assert [person.get(path).status_code for path in (au, *emotion[:2])] == [200, 404, 200]


def test_the_check_knows_the_sample_without_building_it(portal, monkeypatch):
    person = portal.person("a")
    sample = person.api("GET", "tracks/au/sample").content
    portal.restart()
    monkeypatch.delattr(scorer, "sample_submission")
    assert "the sample submission" in person.upload("check", sample, "au").json()["warnings"][0]
    assert person.upload("check", case("au"), "au").json()["warnings"] == []


def test_a_check_after_a_restore_is_not_taken_for_an_earlier_one(portal, tmp_path):
    person = portal.person("a")
    person.do(person.do(SUBMIT, {"file": ("p.zip", emotions(9))}).url.path)
    portal.now += timedelta(days=2)
    tidy(portal.site)
    back_up(portal.site, tmp_path / "backup.zip")
    with closing(Portal(tmp_path / "new", now=portal.now)) as restored:
        restore(restored.site, tmp_path / "backup.zip")
        portal.app = restored.app
        result = person.do(person.do(SUBMIT, {"file": ("p.zip", emotions(1))}).url.path)
        assert person.get(f"{result.url.path}/file").content == emotions(1)


def test_late_uploads_are_throttled_like_others_that_score_nothing(contest, monkeypatch):
    monkeypatch.setattr(submitting, "UNSCORED_UPLOADS", Throttle("uploads", limit=2, minutes=1))
    person, contest.now = contest.person("a"), CLOSES
    assert [person.submit(emotions(1)).status_code for _ in range(3)] == [403, 403, 429]
