"""Trading the remaining ranked attempts for the full analysis."""

import json
from pathlib import Path

import pytest

import fera
from tests.harness.data import emotions


@pytest.fixture
def contest(portal):
    for name, wrong in (("first.zip", 9), ("second.zip", 3)):
        Path(name).write_bytes(emotions(wrong))
    return portal


def test_the_library_must_be_told_that_it_is_for_good(remote):
    first = remote.submit("emotion", "first.zip", code_url="https://code.example/vit")
    assert first.code_url == "https://code.example/vit"
    with pytest.raises(fera.PortalError, match="for_good=True"):
        remote.give_up("emotion", phase=first.phase)
    assert "Confusion" not in repr(remote.status().submissions)
    for _ in range(2):
        (analysed,) = remote.give_up("emotion", phase=first.phase, for_good=True)
        assert "Confusion" in analysed._repr_html_()
    assert "unranked" in repr(remote.status())


def test_the_command_asks(client):
    phase = json.loads(client("submit", "emotion", "first.zip", "--yes", "--json").stdout)["phase"]
    assert client("give-up", "emotion", typed="n\n").exit_code == 1
    assert client("give-up", "emotion", "--yes").exit_code == 2
    assert "unranked" not in client("status").stdout
    assert "Confusion" in client("give-up", "emotion", typed="y\n").stdout
    assert client("give-up", "emotion", "--yes", "--phase", phase).exit_code == 0
    second = client("submit", "emotion", "second.zip", "--yes", "--accept-unranked")
    assert "without a rank" in second.stdout
