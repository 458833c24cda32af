"""Choosing entries for the private part, from Python and from a terminal."""

import pytest

import fera
from tests.app.parts.steps import edit_phase
from tests.harness.data import emotions
from tests.harness.portal import BENCHMARK, CLOSES


def test_choosing_before_a_deadline(contest, client, remote):
    edit_phase(contest, "challenge", attempts=5, leaderboard="public")
    ids = [client.person.scored(emotions(wrong))["id"] for wrong in (0, 60, 134)]
    assert "chosen for the private part" in client("choose", ids[2]).stdout
    assert [each.choice for each in remote.status().submissions] == ["default", None, "own"]
    client("choose", ids[2], "--undo")
    assert [each.choice for each in remote.status().submissions] == ["default", "default", None]
    assert "no submission #99" in client("choose", 99).stderr
    assert "Score on the public part" in str(remote.choose(ids[0]))
    assert "public part" in client("leaderboard", "emotion").stdout
    contest.now = CLOSES
    board = remote.leaderboard("emotion")
    assert board.to_frame()[["score", "public_score", "move"]].values.tolist() == [[1, 1, 0]]
    assert "private part" in str(board) and "Move" in str(board)
    assert board.table().rows[0][-1] == "0"
    assert "private 1.0000" in client("status").stdout


def test_a_choice_in_a_benchmark_needs_a_yes(contest, client, remote):
    edit_phase(contest, "benchmark", attempts=5)
    contest.now = BENCHMARK
    id_ = client.person.scored(emotions(0))["id"]
    with pytest.raises(fera.PortalError, match="for_good"):
        remote.choose(id_)
    assert client("choose", id_, typed="n\n").exit_code == 1
    assert remote.status().submissions[0].private_score is None
    assert "Score on the private part: 1.0000" in client("choose", id_, typed="y\n").stdout
