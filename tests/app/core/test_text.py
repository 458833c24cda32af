"""Whatever is wrong with typed input is said in a plain sentence."""

import pytest
from pydantic import ValidationError

from app.core.text import explained
from app.importing.challenge_file import ChallengeFile
from app.organising.phase_settings import PhaseSettings

PHASE = {"slug": "first", "name": "First", "opens_at": "2030-05-31T12:00"}


@pytest.mark.parametrize(
    ("model", "typed", "message"),
    [
        (PhaseSettings, {"name": " "}, "name: Fill this in."),
        (PhaseSettings, {"name": "x" * 201}, "name: Use at most 200 characters."),
        (PhaseSettings, {"slug": "a b"}, "slug: Use up to 40 letters, digits and hyphens."),
        (PhaseSettings, {"attempts": "two"}, "attempts: Give a whole number."),
        (PhaseSettings, {"attempts": 0}, "attempts: Give 1 or more."),
        (PhaseSettings, {"ranking": "worst"}, "ranking: Choose 'best' or 'last'."),
        (
            PhaseSettings,
            {"closes_at": "soon"},
            "closes_at: Give a date and time, such as 2030-05-31T23:59.",
        ),
        (ChallengeFile, {"nmae": "x"}, "nmae: There is no such setting. Check its spelling."),
        (ChallengeFile, {"phases": "first"}, "phases: Give a list."),
        (ChallengeFile, {"au": 3}, "au: This is not in the expected form."),
    ],
)
def test_no_message_is_pydantics_own(model, typed, message):
    valid = PHASE if model is PhaseSettings else {}
    with pytest.raises(ValidationError) as raised:
        model.model_validate(valid | typed)
    assert str(explained(raised.value)) == message
