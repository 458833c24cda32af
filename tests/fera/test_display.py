"""Results in a notebook and a terminal."""

import html

import fera
from tests.support import CASES

NAME = "<b>[red]$x$ & β"


def standing(rank, name, score):
    blank = {"interval": None, "method": "", "paper_url": "", "submitted_at": None}
    return blank | {"rank": rank, "name": name, "score": score, "tied_with_leader": True}


def test_names_stay_text(remote, contest):
    receipt = remote.submit("emotion", CASES / "emotion/same/clean.zip", method=NAME)
    assert "Score: 0.55" in receipt._repr_html_()
    assert f"{receipt.score:.4f}" in receipt.to_latex()
    contest.organiser().do("/admin/c/fera2011/phases/challenge/leaderboard?public=true")
    for shown in (remote.status(), remote.leaderboard("emotion")):
        assert f">{html.escape(NAME)}</td>" in shown._repr_html_()
        assert NAME in repr(shown)


def test_a_leaderboard_where_lower_is_better():
    entries = [standing(1, "a", -0.5), standing(None, "b\x1b[2J", 0), standing(2, "c", 7)]
    entries[0]["institution"] = "Imperial"
    reply = {"phase": "p", "is_final": False, "total": 3, "higher_is_better": False}
    reply |= {"entries": entries, "references": [standing(None, "d", 2)], "added_later": 1}
    board = fera.Leaderboard.from_dict(reply, "pain")
    assert [line.split() for line in repr(board).splitlines()[3:7]] == [
        ["1", "a", "Imperial", "-0.5000"],
        ["baseline", "d", "2.0000", "quoted"],
        ["2", "≈", "c", "7.0000"],
        ["unranked", "b\\x1b[2J", "0.0000"],
    ]
    assert board.to_frame()["score"].tolist() == [-0.5, 2, 7, 0]
    assert board.to_dict() == reply
