"""An import that would replace data or move a score shows what would change, and asks."""

import os
import pty
import shutil
import subprocess
from dataclasses import replace

import pytest

from app.core.actor import COMMAND_LINE
from app.core.errors import Conflict
from app.importing.datasets import import_dataset
from tests.app.web.busy_portal import other_training_set
from tests.harness.data import emotions, files_in, video, zip_folder, zip_of
from tests.harness.forms import form_on
from tests.harness.portal import text_of
from tests.support import FERA

DATA = "/admin/c/fera2011/data"


@pytest.fixture
def unrelated(portal):
    """The same test ids with other labels, and other training videos."""
    track = portal.folder / "unrelated/emotion"
    (track / "train").mkdir(parents=True)
    (track / "train/train_900.avi").write_bytes(video(shade=200))
    (track / "train/train_900.dat").write_text("joy")
    (track / "subjects.csv").write_text(
        (portal.dataset / "emotion/subjects.csv").read_text() + "train_900,a,train\n"
    )
    (track / "test").mkdir()
    for path in (portal.dataset / "emotion/test").rglob("*.dat"):
        (track / "test" / path.name).write_text("fear" if "joy" in path.read_text() else "joy")
    return track.parent


def seen_by(portal, person):
    training = files_in(person.api("GET", "tracks/emotion/downloads/train").content)
    (receipt,) = person.submissions()
    mails = [mail for mail in portal.mails(person.email) if "rescored" in mail.subject]
    return sorted(training), receipt["result"]["score"], len(mails)


def scratch_of(portal):
    return list(portal.site.scratch.glob("tmp-job-*"))


def test_without_a_terminal_the_command_needs_yes(portal, unrelated):
    person = portal.person("a")
    person.scored(emotions(0))
    before = seen_by(portal, person)
    run = portal.command("import", unrelated, stdin="y\n")
    assert run.exit_code == 1
    for words in ("drops 2 videos (train_001, train_002)", "1.0000 to 0.0000", "--yes"):
        assert words in run.stderr
    assert seen_by(portal, person) == before
    assert "waiting" not in portal.organiser().text(DATA)

    run = portal.command("import", unrelated, "--yes")
    assert "It rescored 1 submission" in run.stdout
    training, score, mails = seen_by(portal, person)
    assert ("emotion/train/train_900/train_900.avi" in training, score, mails) == (True, 0, 1)
    again = portal.command("import", unrelated)
    assert (again.exit_code, "Nothing was changed" in again.stdout) == (0, True)


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize(("answer", "status", "score"), [(b"\n", 1, 1), (b"y\n", 0, 0)])
def test_at_a_terminal_the_command_asks(portal, unrelated, answer, status, score):
    person = portal.person("a")
    person.scored(emotions(0))
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    command, environment = [FERA, "admin", "import", unrelated], os.environ | portal.environment
    run = subprocess.run(command, stdin=terminal, env=environment, capture_output=True, timeout=99)
    os.close(keyboard)
    os.close(terminal)
    assert b"erase its present zip" in run.stdout + run.stderr
    assert (run.returncode, seen_by(portal, person)[1]) == (status, score)


def test_in_the_browser_the_upload_waits_for_the_answer(portal, unrelated):
    person, organiser = portal.person("a"), portal.organiser()
    person.scored(emotions(0))
    before, files = seen_by(portal, person), {"file": ("set.zip", zip_folder(unrelated))}
    question = organiser.post(DATA, files)
    assert "erase its present zip" in text_of(question)
    assert "waits for your answer" in organiser.text(DATA)
    assert "Nothing has changed yet" in text_of(organiser.post(question.url.path, _confirmed="0"))
    assert seen_by(portal, person) == before
    organiser.do(f"{question.url.path}/cancel")
    assert (seen_by(portal, person), scratch_of(portal)) == (before, [])

    question = organiser.post(DATA, files)
    portal.restart()
    preview = organiser.do(question.url.path)
    training, score, mails = seen_by(portal, person)
    assert (training != before[0], score, mails, scratch_of(portal)) == (True, 1, 0, [])
    assert "labels of 134 videos" in text_of(preview)
    form_on(organiser, preview, preview.url.path).send()
    assert seen_by(portal, person)[1:] == (0, 1)


def test_consent_covers_only_what_was_shown(portal, unrelated):
    organiser = portal.organiser()
    question = organiser.post(DATA, {"file": ("set.zip", zip_folder(unrelated))})
    assert "drops 2 videos" in text_of(question)
    organiser.do(f"{DATA}/emotion", {"train": ("t.zip", other_training_set())})
    assert "drops 1 video (train_003)" in text_of(
        form_on(organiser, question, question.url.path).send()
    )


def test_a_refusal_comes_before_the_question(portal, unrelated):
    organiser = portal.organiser()
    twice = '[[phases]]\nslug = "a"\nname = "A"\nopens_at = 2031-01-01T00:00:00\n' * 2
    (unrelated / "challenge.toml").write_text(twice)
    refusal = organiser.post(DATA, {"file": ("set.zip", zip_folder(unrelated))})
    assert "two phases called a" in text_of(refusal)
    assert "train_900" not in str(organiser.api("GET", "tracks/emotion/downloads/train").content)


def test_a_first_submission_during_an_import_stops_it(portal, unrelated):
    person = portal.person("a")

    def submit_meanwhile(step, done, total):
        if "Packing" in step and not person.submissions():
            person.scored(emotions(0))

    actor = replace(COMMAND_LINE, confirms_all=True)
    with portal.site.session() as db, pytest.raises(Conflict, match="changed while"):
        import_dataset(db, actor, unrelated, submit_meanwhile)
    assert seen_by(portal, person)[1] == 1


def test_adding_and_repeating_ask_nothing(portal):
    organiser = portal.organiser()
    again = organiser.post(DATA, {"file": ("set.zip", zip_folder(portal.dataset))})
    assert "Nothing was changed" in text_of(again)
    shutil.copytree(portal.dataset / "au/test", portal.dataset / "au/test-second")
    more = organiser.post(DATA, {"file": ("set.zip", zip_folder(portal.dataset))})
    assert "checked and loaded" in text_of(more)


def test_a_challenge_file_in_an_upload_is_applied(portal):
    organiser = portal.organiser()
    toml = 'name = "Renamed"\ncontact = "us@example.org"\n[tracks.va]\npreset = "abaw-va"'
    organiser.do(DATA, {"file": ("challenge.toml", toml.encode())})
    for words in ("Renamed", "us@example.org", "valence and arousal"):
        assert words in portal.guest().text("/")
    other = zip_of({"x/challenge.toml": 'slug = "other"\nname = "Other"'})
    question = text_of(organiser.post(DATA, {"file": ("set.zip", other)}))
    assert "for another challenge, other." in question
    assert "Renamed" in portal.guest().text("/")


def test_every_ignored_file_and_folder_is_named(portal):
    strays = [f"emotion/test/test_001/stray{number}.xyz" for number in range(25)]
    strays += ["README.md", "au/notes.docx", "au/train/old.zip.bak"]
    for name in strays:
        (portal.dataset / name).write_text("x")
    for name in ("pain/test", "au/features"):
        (portal.dataset / name).mkdir(parents=True)
    (portal.dataset / ".DS_Store").write_text("x")
    printed = portal.command("import", portal.dataset).stdout
    for shown in (printed, portal.organiser().text(DATA)):
        assert [name for name in (*strays, "pain/", "au/features/") if name not in shown] == []
        assert ("DS_Store" in shown, ".avi" in shown) == (False, False)
