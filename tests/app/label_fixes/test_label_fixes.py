"""A label fix says what it does, and looking at one changes nothing."""

import pytest
from sqlalchemy import event

from app.challenges.lookup import get_challenge
from app.core.actor import COMMAND_LINE
from app.label_fixes import rescoring
from app.labels.versions import waiting_fixes
from tests.harness.data import case, emotions, files_in, zip_folder, zip_of
from tests.harness.portal import BENCHMARK, CLOSES, text_of

ADMIN = "/admin/c/fera2011"


def upload_fix(organiser, labels):
    return organiser.post(f"{ADMIN}/data/emotion", {"test": ("labels.zip", labels)})


def rescored_mails(portal, person):
    return [mail for mail in portal.mails(person.email) if "rescored" in mail.subject]


def test_looking_at_a_preview_writes_nothing(portal):
    organiser = portal.organiser()
    portal.person("early").scored(emotions(0))
    preview = upload_fix(organiser, emotions(40))
    assert "early 1 1" in text_of(preview)
    portal.person("late").scored(emotions(40))
    statements = []
    event.listen(portal.site.engine, "before_cursor_execute", lambda *it: statements.append(it[2]))
    assert "1 submission has no score under this version" in organiser.text(preview.url.path)
    assert {statement.split()[0] for statement in statements} == {"SELECT"}
    assert "late 2 1 up 1" in text_of(organiser.do(f"{preview.url.path}/score"))
    assert organiser.ranking() == [(1, "early"), (2, "late")]


def test_the_same_labels_are_no_fix(portal):
    person, organiser = portal.person("a"), portal.organiser()
    person.scored(emotions(3))
    assert "Nothing was changed" in text_of(upload_fix(organiser, emotions(0)))
    in_force = upload_fix(organiser, emotions(1)).url.path[:-1] + "1"
    assert "is in force." in organiser.text(in_force)
    assert "in force already. Nothing was changed" in text_of(organiser.do(in_force))
    assert not rescored_mails(portal, person)


def test_a_fix_says_how_many_it_rescored_and_mailed(portal):
    people, organiser = [portal.person(name) for name in "ab"], portal.organiser()
    for wrong, person in enumerate([*people, people[0]]):
        person.scored(emotions(wrong))
    preview = upload_fix(organiser, emotions(9))
    assert "rescores 3 submissions for Emotions, which concerns 2 participants" in text_of(preview)
    outcome = text_of(organiser.do(preview.url.path))
    assert "It rescored 3 submissions. Mail is off, so tell 2 participants yourself." in outcome


def test_a_fix_after_every_phase_is_final_moves_nothing_and_says_so(contest):
    person, organiser = contest.person("a"), contest.organiser()
    person.scored(emotions(0))
    contest.now = CLOSES
    organiser.do(f"{ADMIN}/phases/challenge/finalise")
    preview = upload_fix(organiser, emotions(40))
    assert "nobody would be mailed" in text_of(preview)
    assert "No score changed and nobody is mailed" in text_of(organiser.do(preview.url.path))
    assert (organiser.board()["entries"][0]["score"], rescored_mails(contest, person)) == (1, [])
    contest.now = BENCHMARK
    assert person.scored(emotions(40))["result"]["score"] == 1


def test_a_fix_without_the_speech_column_is_refused(portal):
    portal.person("a").scored(case("au"), "au")
    header = ",".join(f"AU{au}" for au in range(1, 50))
    labels = {
        name: "\n".join([header, *(row.rpartition(",")[0] for row in text.decode().splitlines())])
        for name, text in files_in(zip_folder(portal.dataset / "au/test")).items()
    }
    refusal = portal.organiser().post(f"{ADMIN}/data/au", {"test": ("fix.zip", zip_of(labels))})
    assert (refusal.status_code, "AU25" in text_of(refusal)) == (422, True)


def test_interrupted_rescoring_scores_only_the_rest(portal, monkeypatch):
    organiser, loaded = portal.organiser(), []
    portal.person("first").scored(emotions(0))
    upload_fix(organiser, emotions(40))
    later = [portal.person(f"p{wrong}").scored(emotions(wrong))["id"] for wrong in (1, 2, 3)]
    load = rescoring.load_predictions
    monkeypatch.setattr(rescoring, "_CELLS_PER_COMMIT", 1)
    monkeypatch.setattr(
        rescoring, "load_predictions", lambda db, id_: loaded.append(id_) or load(db, id_)
    )

    def die_at_the_third(step, done, total):
        if done == 2:
            raise InterruptedError

    with portal.site.session() as db:
        challenge = get_challenge(db, COMMAND_LINE, "fera2011")
        (fix,) = waiting_fixes(db, challenge)
        with pytest.raises(InterruptedError):
            rescoring.score_under(db, COMMAND_LINE, challenge, fix, die_at_the_third)
        rescoring.score_under(db, COMMAND_LINE, challenge, fix)
    assert loaded == later
