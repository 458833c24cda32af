"""Which rounds have a private part, where it comes from, and that it lasts."""

import shutil
from contextlib import closing

import pytest

import scorer
from app.core.errors import Conflict
from app.labels import probing
from tests.app.labels.test_analysis_upgrade import upgraded
from tests.app.parts.steps import (
    ADMIN,
    PRIVATE,
    PUBLIC,
    TRUTH,
    answers,
    choices,
    edit_phase,
    has_parts,
    load,
    phase,
    score_on,
    send,
    stored_parts,
    write_clips,
)
from tests.harness.data import files_in, zipped
from tests.harness.portal import BENCHMARK, CLOSES, OPENS, RELEASE, Portal, text_of

FORM = {"slug": "challenge", "name": "Challenge", "attempts": 50, "leaderboard": "public"}
FORM |= {"opens_at": OPENS.isoformat(), "closes_at": CLOSES.isoformat()}
EDIT = f"{ADMIN}/phases/challenge/edit"


def later(**keys):
    return phase("later", BENCHMARK, None, **keys)


@pytest.mark.parametrize(
    ("toml", "divided", "warned"),
    [
        (phase(attempts=2), [False], []),
        (phase(attempts=3), [True], []),
        (phase(attempts=2, private_part="on"), [True], []),
        (phase(private_part="off"), [False], ["Challenge"]),
        (phase(attempts=2) + later(attempts=2), [False, False], ["Later"]),
        (phase() + later(attempts=2), [True, True], ["Later"]),
        (phase(private_part="off") + later(attempts=2), [False, True], ["Challenge", "Later"]),
    ],
    ids=["two", "three", "on", "off", "two and two", "after parts", "after probing"],
)
def test_the_default_and_the_warning(empty_portal, toml, divided, warned):
    load(empty_portal, toml, private=None)
    found = has_parts(empty_portal.person("a"))
    assert [found[slug] for slug in sorted(found)] == divided
    overview = empty_portal.organiser().text("/admin")
    assert [
        name for name in ("Challenge", "Later") if f"{name}” can be probed" in overview
    ] == warned


def test_a_set_that_is_large_enough_stays_whole_until_earlier_attempts_add_up(
    empty_portal, monkeypatch
):
    monkeypatch.setattr(probing, "VIDEOS_PER_NUMBER", 2)  # so 134 clips bear six attempts
    load(empty_portal, phase(attempts=4) + later(attempts=4), private=None)
    assert has_parts(empty_portal.person("a")) == {"challenge": False, "later": True}
    assert "Challenge” can be probed" not in empty_portal.organiser().text("/admin")


@pytest.mark.parametrize(
    ("earlier", "is_asked"),
    [
        (phase(attempts=2), False),  # FERA 2011's own procedure
        (phase(), False),
        (phase(private_part="off"), True),
        (phase(attempts=2, closes_at=RELEASE) + phase("next", RELEASE, attempts=2), True),
    ],
    ids=["two", "parts", "after probing", "two and two"],
)
def test_a_later_phase_asks_if_its_labels_are_worn(empty_portal, tmp_path, earlier, is_asked):
    empty_portal.load(folder=write_clips(tmp_path / "set", earlier, private=None))
    folder = write_clips(tmp_path / "set", earlier + later(attempts=2), private=None)
    answer = empty_portal.command("import", folder)
    assert ("climb by probing" in answer.stderr, answer.exit_code) == (is_asked, is_asked)


def test_the_same_labels_under_another_name_get_the_same_parts(empty_portal, tmp_path):
    folder = write_clips(
        tmp_path / "clips", phase() + later(attempts=2, test_set="b"), private=None
    )
    shutil.copytree(folder / "emotion/test", folder / "emotion/test-b")
    first, second = stored_parts(empty_portal.load(folder=folder))
    assert first == second


def test_turning_it_off_asks_rescores_baselines_and_ends_with_the_first_attempt(empty_portal):
    organiser = load(empty_portal, private=None).organiser()
    person, labels = empty_portal.person("a"), answers(10, 30)
    organiser.do(
        f"{ADMIN}/tracks/emotion/references", {"file": ("b.zip", zipped(labels))}, name="B"
    )
    assert "climb by probing" in text_of(organiser.post(EDIT, **FORM, private_part="off"))
    assert has_parts(person) == {"challenge": True}
    organiser.do(EDIT, **FORM, private_part="off")
    assert person.board()["references"][0]["score"] == score_on(TRUTH, labels)
    assert send(person, 1, 1)["part"] == "whole"
    assert "stays without a private part" in text_of(
        organiser.post(EDIT, **FORM, private_part="on")
    )
    organiser.do(EDIT, **FORM)
    assert has_parts(person) == {"challenge": False}


def test_an_upgraded_phase_stays_whole_and_is_warned_of(tmp_path):
    with upgraded(tmp_path, "UPDATE phases SET attempts = 50") as portal:
        edit_phase(portal, "open", name="Renamed")
        assert (portal.guest().board()["part"], stored_parts(portal)) == ("whole", [])
        assert "“Renamed” can be probed" in portal.organiser("chair").text("/admin")


def test_each_portal_draws_its_own_parts(tmp_path):
    def drawn(number):
        folder = write_clips(tmp_path / f"clips{number}", phase(), private=None)
        (folder / "emotion/subjects.csv").unlink()
        with closing(Portal(tmp_path / f"portal{number}").load(folder=folder)) as portal:
            return stored_parts(portal)

    assert drawn(1) != drawn(2)


def test_the_subjects_table_gives_the_parts_and_no_download_holds_them(empty_portal, tmp_path):
    folder = write_clips(tmp_path / "clips", phase(attempts=2))
    (folder / "emotion/train").mkdir()
    (folder / "emotion/train/train_001.txt").write_text("joy")
    table = folder / "emotion/subjects.csv"
    table.write_text(table.read_text().replace(",part", ",Part").replace("private", " Private"))
    empty_portal.load(folder=folder).now = OPENS
    person = empty_portal.person("a")
    assert stored_parts(empty_portal) == [PRIVATE]
    assert send(person, 5, 0)["result"]["score"] == score_on(PUBLIC, answers(5, 0))
    download = files_in(person.api("GET", "tracks/emotion/downloads/train").content)
    assert b"train_001" in download["emotion/subjects.csv"]
    assert b"public" not in download["emotion/subjects.csv"]


@pytest.mark.parametrize(
    ("old", "new", "count", "message"),
    [
        ("private", "privat", 1, "neither part.*test_001|test_001.*neither part"),
        ("private", "", 1, "it is empty"),
        ("private", "public", -1, "into one part"),
    ],
)
def test_an_unclear_part_is_refused(empty_portal, tmp_path, old, new, count, message):
    table = write_clips(tmp_path / "clips", phase()) / "emotion/subjects.csv"
    table.write_text(table.read_text().replace(old, new, count))
    with pytest.raises(scorer.Refused, match=message):
        empty_portal.load(folder=tmp_path / "clips")


def test_another_column_called_part_is_left_alone(empty_portal, tmp_path):
    table = write_clips(tmp_path / "clips", phase(attempts=2)) / "emotion/subjects.csv"
    table.write_text(table.read_text().replace("private", "1").replace("public", "2"))
    assert stored_parts(empty_portal.load(folder=tmp_path / "clips")) == []


def test_given_parts_can_change_until_something_is_scored_on_them(empty_portal):
    load(load(empty_portal, private=None), private=PUBLIC)
    assert stored_parts(empty_portal) == [PUBLIC]
    assert send(empty_portal.person("a"), 5, 0)["result"]["score"] == 1
    with pytest.raises(Conflict, match="gives other parts"):
        load(empty_portal)


def test_a_label_fix_a_backup_and_a_restore_keep_drawn_parts(tmp_path):
    with closing(load(Portal(tmp_path / "old"), private=None)) as portal:
        person, organiser, (private,) = portal.person("a"), portal.organiser(), stored_parts(portal)
        sent = [answers(wrong, wrong) for wrong in (0, 15, 30)]
        for labels in sent:
            person.scored(zipped(labels))
        load(portal, labels=sent[2], private=None)
        organiser.do(f"{ADMIN}/labels/1/2")
        assert choices(person) == [None, "default", "default"]
        assert portal.command("backup", tmp_path / "backup").exit_code == 0
    with closing(Portal(tmp_path / "new", now=CLOSES)) as restored:
        assert restored.command("restore", tmp_path / "backup").exit_code == 0
        assert restored.command("verify").exit_code == 0
        assert stored_parts(restored) == [private]
        back = restored.guest()
        back.token = person.token
        scores = [each["private_result"]["score"] for each in back.submissions()[1:]]
        assert scores == [score_on(private, labels, truth=sent[2]) for labels in sent[1:]]
