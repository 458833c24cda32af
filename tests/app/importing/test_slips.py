"""A data set whose folders or challenge are named wrongly does not end up in the wrong place."""

import re

import pytest

import scorer
from app.challenges.lookup import list_challenges
from app.core.actor import COMMAND_LINE
from app.core.errors import Invalid
from app.importing.challenge_file import read_challenge_file
from app.importing.datasets import import_dataset
from app.organising.editing import NewChallenge, create_challenge
from app.preparing.tracks import challenge_toml, new_track
from tests.harness.data import write_tracks


def bare_dataset(folder, tracks):
    write_tracks(folder, tracks)
    (folder / "challenge.toml").unlink()
    return folder


def wild(db, *tracks):
    return create_challenge(db, COMMAND_LINE, NewChallenge(slug="wild", name="W", tracks=tracks))


@pytest.mark.parametrize(("folder", "preset"), [("au", "abaw-au"), ("va", "abaw-va")])
def test_a_misnamed_folder_is_told_the_name_that_is_awaited(empty_portal, tmp_path, folder, preset):
    dataset = bare_dataset(tmp_path / "set", {folder: preset, "abaw-expr": "abaw-expr"})
    with empty_portal.site.session() as db:
        challenge = wild(db, preset, "abaw-expr")
        with pytest.raises(Invalid, match=rf"no track for {folder}/, .* waits for {preset}/\."):
            import_dataset(db, COMMAND_LINE, dataset, challenge=challenge)
        (dataset / folder).rename(dataset / preset)
        assert import_dataset(db, COMMAND_LINE, dataset, challenge=challenge).ignored == []


def test_a_refusal_says_that_a_folder_s_name_chose_its_rules(empty_portal, tmp_path):
    dataset = bare_dataset(tmp_path / "set", {"au": "abaw-au"})
    with empty_portal.site.session() as db, pytest.raises(scorer.Refused, match=r"\[tracks\.au\]"):
        import_dataset(db, COMMAND_LINE, dataset)


def test_the_command_loads_into_a_challenge_that_was_made_in_the_browser(empty_portal, tmp_path):
    command = ("import", bare_dataset(tmp_path / "set", {"abaw-va": "abaw-va"}))
    with empty_portal.site.session() as db:
        wild(db, "abaw-va")
    unnamed = empty_portal.command(*command)
    assert unnamed.exit_code == 1
    assert "--challenge, one of: wild" in unnamed.stdout + unnamed.stderr
    named = empty_portal.command(*command, "--challenge", "wild")
    assert "as wild." in named.stdout
    assert "Replace the starter EULA" in named.stdout
    assert "Upload the test labels" not in named.stdout
    with empty_portal.site.session() as db:
        (challenge,) = list_challenges(db, COMMAND_LINE)
        assert not challenge.is_published


def test_the_prepared_challenge_toml_has_a_eula_and_dates_to_uncomment(tmp_path):
    text = challenge_toml("faces", new_track("emotion", {"joy", "fear"}))
    (tmp_path / "challenge.toml").write_text(re.sub(r"(?m)^# (?=\w+ =|\[)", "", text))
    file = read_challenge_file(tmp_path)
    assert file.eula
    assert file.phases[0].closes_at


def test_a_new_track_without_data_is_refused_only_beside_a_folder_that_is_ignored(
    empty_portal, tmp_path
):
    dataset = bare_dataset(tmp_path / "set", {"mood": "abaw-expr"})
    (dataset / "challenge.toml").write_text('slug = "new"\n[tracks.emotion]\n')
    with empty_portal.site.session() as db:
        with pytest.raises(Invalid, match=r"no track for mood/, .* waits for emotion/\."):
            import_dataset(db, COMMAND_LINE, dataset)
        assert not list_challenges(db, COMMAND_LINE)
        (dataset / "mood").rename(dataset / "abaw-expr")
        assert import_dataset(db, COMMAND_LINE, dataset).ignored == []


def test_a_new_tracks_short_name_is_spelt_in_plain_letters():
    assert new_track("gefühl", ["ärger", "freude"]).slug == "gefuhl"
