"""A challenge's texts and tracks in the browser, and next year's challenge."""

import re
from dataclasses import replace
from datetime import timedelta
from types import SimpleNamespace

import pytest

import scorer
from app.core.errors import Conflict, Invalid
from app.organising.rule_form import OWN_RULES, as_fields, from_fields, starting_rules
from app.organising.tracks import require_changeable
from tests.harness.data import emotions, write_tracks
from tests.harness.portal import CLOSES, text_of

ADMIN = "/admin/c/fera2011"


@pytest.mark.parametrize("start", [*scorer.presets(), *sorted(OWN_RULES.keys() - {"text"})])
def test_an_untouched_form_gives_the_same_rules(start):
    rules = starting_rules(start)
    assert from_fields(rules, as_fields(rules)).to_dict() == rules.to_dict()


@pytest.mark.parametrize("start", [*scorer.presets(), *sorted(OWN_RULES.keys() - {"text"})])
def test_a_form_keeps_every_key_that_it_does_not_show_or_that_is_untouched(start):
    plain = starting_rules(start)
    switches = ("exact_frames", "secret_subjects", "other_metrics")
    flipped = {key: not getattr(plain, key) for key in switches}
    rules = replace(plain, breakdowns=("age, in years",), **flipped)
    saved = from_fields(rules, as_fields(rules) | {"title": "Other"})
    assert saved.keys_and_values() == rules.keys_and_values() | {"title": "Other"}


def test_a_track_that_is_older_than_its_presets_layout_still_takes_that_preset(monkeypatch):
    monkeypatch.setattr("app.organising.tracks.has_data", lambda *_: True)
    preset = scorer.preset("megc2019")
    track = SimpleNamespace(slug="megc", rules=replace(preset, file_columns=()))
    require_changeable(None, track, preset)
    with pytest.raises(Conflict):
        require_changeable(None, track, replace(preset, file_columns=("video", "label")))


def test_the_layout_of_files_is_fixed_while_a_track_holds_data(portal):
    refusal = portal.organiser().post(f"{ADMIN}/rules/emotion", label_column="Answer")
    assert "read under its present rules" in text_of(refusal)


@pytest.mark.parametrize(
    ("start", "typed", "key", "value"),
    [
        ("disfa", {"classes": "1 2, au 04"}, "targets", ("AU1", "AU2", "AU4")),
        ("class", {"classes": "very calm;  cross\n"}, "classes", ("very calm", "cross")),
        ("real", {"range": "\N{MINUS SIGN}0,5 to 2"}, "range", (-0.5, 2)),
        ("class", {"classes": "0, 1, 2"}, "classes", ("0", "1", "2")),
        ("class", {"classes": "1 2 3"}, "classes", ("1", "2", "3")),
        ("real", {"classes": "pain intensity"}, "targets", ("pain intensity",)),
        ("real", {"breakdowns": "age group"}, "breakdowns", ("age group",)),
        ("class", {"id_columns": "Scene ID, Take"}, "id_columns", ("Scene ID", "Take")),
        (
            "class",
            {"file_columns": "video, length, label"},
            "file_columns",
            ("video", "length", "label"),
        ),
        ("class", {"label_column": "Emotion"}, "label_column", "Emotion"),
        ("class", {"numbered_from": "1"}, "numbered_from", 1),
        ("real", {"range": "[-1, 1]"}, "range", (-1, 1)),
        ("abaw-va", {"missing": ""}, "missing", None),
        ("fera2017-intensity", {"views": ""}, "views", False),
        ("au", {"masks": "AD50 drops 25"}, "masks", (scorer.Mask(50, (25,)),)),
    ],
)
def test_rules_are_read_as_people_type_them(start, typed, key, value):
    assert getattr(from_fields(starting_rules(start), typed), key) == value


@pytest.mark.parametrize(
    "typed", [{"range": "0-5"}, {"missing": "nan"}, {"metric": "f1"}, {"classes": ""}, {"unit": ""}]
)
def test_faulty_rules_are_refused(typed):
    with pytest.raises(Invalid):
        from_fields(starting_rules("abaw-va"), typed)


def test_tracks_are_added_from_a_preset_or_with_rules_of_their_own(portal):
    organiser, new = portal.organiser(), f"{ADMIN}/new-track?start="
    assert "ABAW valence and arousal" in organiser.text(f"{ADMIN}/new-track")
    forms = [organiser.text(new + start) for start in ("abaw-va", "au")]
    assert [("Range" in form, "Masks" in form) for form in forms] == [(True, False), (False, True)]
    organiser.do(new + "abaw-va", short_name="va")
    assert "has this short name" in text_of(organiser.post(new + "emotiw", short_name="va"))
    pain = {"title": "Pain", "classes": "pain", "range": "0 to 10", "metric": "mse"}
    organiser.do(new + "real", short_name="pain", **pain)
    organiser.do(f"{ADMIN}/data/pain", {"test": ("pain.csv", b"video,pain\na,1\nb,5")})
    receipt = portal.person("a").scored(b"video,pain\na,2\nb,8", "pain", name="p.csv")
    assert receipt["result"]["score"] == 5


def test_no_settings_page_has_two_forms_to_type_in(portal):
    organiser = portal.organiser()
    for page in ("", "/texts", "/rules/au", "/data", "/data/au"):
        forms = organiser.get(ADMIN + page).text.split("<form")[1:]
        assert sum('type="text"' in form or "<textarea" in form for form in forms) <= 1


def test_the_home_page_has_the_contact_address_and_the_citation(portal):
    organiser, bibtex = portal.organiser(), "@misc{x,\n  title = {<b>Faces</b>}\n}"
    assert organiser.post(f"{ADMIN}/texts", name="F", contact="nobody").status_code == 422
    organiser.do(f"{ADMIN}/texts", name="F", contact="Us@Example.org", bibtex=bibtex)
    home = portal.guest().get("/").text
    assert 'href="mailto:us@example.org"' in home
    assert "@misc{x,\n  title = {&lt;b&gt;Faces" in home
    organiser.do(f"{ADMIN}/texts", name="F", contact=" ")
    assert "Contact" not in portal.guest().text("/")


def test_next_years_challenge_has_the_settings_and_nothing_else(contest):
    person, organiser = contest.person("a"), contest.organiser()
    person.scored(emotions(0))
    organiser.do(f"{ADMIN}/eula", text="Our own terms")
    organiser.do(f"{ADMIN}/pages", title="Workshop", body="In May")
    organiser.do(f"{ADMIN}/announcements", title="Old news", body="Late")
    contest.now = CLOSES
    organiser.do(f"{ADMIN}/phases/challenge/leaderboard?public=true")
    organiser.do(f"{ADMIN}/copy", slug="next", name="Next year")
    assert person.get("/c/next").status_code == 404
    organiser.do("/admin/c/next/published?published=true")
    home = person.text("/c/next")
    for words in ("Next year", "Workshop", "Action units", "28 Feb 2031, 03:00"):
        assert words in home
    assert "Old news" not in home
    assert "Our own terms" in person.text("/c/next/eula")
    assert person.api("GET", "tracks/emotion/leaderboard", "next").status_code == 403
    assert organiser.text("/admin/c/next/data").count("No data yet") == 2


@pytest.mark.parametrize(("days", "deadline"), [(1, "2031"), (370, "2031"), (400, "2032")])
def test_a_copy_skips_no_year_and_keeps_a_running_leaderboard(contest, days, deadline):
    organiser = contest.organiser()
    organiser.do(f"{ADMIN}/phases/benchmark/delete")
    dates = {"opens_at": "2030-03-01T00:00", "closes_at": "2030-03-20T00:00"}
    edit = f"{ADMIN}/phases/challenge/edit"
    organiser.do(edit, name="C", slug="challenge", leaderboard="public", **dates)
    contest.now += timedelta(days=days)
    organiser = contest.organiser("later")
    organiser.do(f"{ADMIN}/copy", slug="next", name="Next year")
    organiser.do("/admin/c/next/published?published=true")
    phases = organiser.text("/admin/c/next/phases")
    assert re.search(r"Deadline \d+ Mar (\d+)", phases)[1] == deadline
    assert "Leaderboard public" in phases


def test_tracks_follow_the_order_of_the_challenge_file(empty_portal, tmp_path):
    def listed():
        return [each["track"] for each in person.api("GET", "status").json()["tracks"]]

    write_tracks(tmp_path / "set", {"va": "abaw-va", "expr": "abaw-expr"})
    person = empty_portal.load(folder=tmp_path / "set").person("a")
    assert listed() == ["va", "expr"]
    tables = ['[tracks.expr]\npreset = "abaw-expr"', '[tracks.va]\npreset = "abaw-va"']
    (tmp_path / "set/challenge.toml").write_text("\n".join(tables))
    assert empty_portal.command("import", tmp_path / "set").exit_code == 0
    assert listed() == ["expr", "va"]
