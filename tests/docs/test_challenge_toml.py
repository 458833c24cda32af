"""The manual's challenge.toml imports as printed, and its page leaves no key out."""

import re
import tomllib

from app.importing.challenge_file import ChallengeFile
from app.organising.phase_settings import PhaseSettings
from tests.support import ROOT

PAGE = (ROOT / "docs" / "challenge-toml.md").read_text("utf-8")
(EXAMPLE,) = re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)


def test_the_example_imports(empty_portal):
    guest = empty_portal.load(EXAMPLE).guest()
    home = guest.text("/c/faces2030")
    for text in ("31 May 2030, 23:59:59 Europe/London", "Valence and arousal", "Workshop"):
        assert text in home
    assert "I do not pass it on." in guest.text("/c/faces2030/eula")


def test_the_page_has_every_key():
    example = tomllib.loads(EXAMPLE)
    parsed = ChallengeFile.model_validate(example).model_dump()
    assert set(example) == set(parsed)
    for track in ("au", "emotion"):
        assert set(example[track]) == set(parsed[track])
    assert set(example["links"][0]) == set(parsed["links"][0])
    assert [key for key in PhaseSettings.model_fields if f"`{key}`" not in PAGE] == []
