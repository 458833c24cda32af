"""One table of all entrants across all tracks."""

import pytest

from tests.app.archive.test_archive import rows_of
from tests.app.teams.steps import form_team
from tests.harness.data import case, emotions

PAGE = "/c/fera2011/all-tracks"


def exported(person, form="json", **options):
    return person.api("GET", f"exports/all-tracks.{form}", **options)


def test_each_entrant_has_one_row_that_agrees_with_the_leaderboards(portal):
    a, b = portal.person("a"), portal.person("b")
    twins = [portal.person(handle, name="=Twin_") for handle in "cd"]
    form_team(a, b)
    a.scored(emotions(9), data={"method": "Net"})
    b.scored(case("au"), "au")
    for wrong, twin in enumerate(twins):
        twin.scored(emotions(wrong))
    organiser, guest = portal.organiser(), portal.guest()
    for track in ("au", "emotion"):
        organiser.do(f"/admin/c/fera2011/tracks/{track}/quoted", name="Baseline", score=0.25)
    rows = exported(guest).json()
    assert [(row["name"], row["au_rank"], row["emotion_rank"]) for row in rows] == [
        ("Team", 1, 3),
        ("=Twin_", None, 1),
        ("=Twin_", None, 2),
        ("Baseline", None, None),
    ]
    team = guest.board()["entries"][2]
    assert (rows[0]["emotion_score"], rows[0]["emotion_method"]) == (team["score"], "Net")
    assert (rows[3]["reference"], rows[3]["au_score"], rows[3]["emotion_score"]) == (
        True,
        0.25,
        0.25,
    )
    assert f"{team['score']:.4f} Rank 3" in guest.text(PAGE)
    assert f"{PAGE}?phase=benchmark" in guest.get("/c/fera2011/leaderboard").text
    assert rows_of(exported(guest, "csv").content)[1]["name"] == "'=Twin_"
    assert r"=Twin\_" in exported(guest, "tex").text


@pytest.mark.parametrize("form", ["csv", "json", "tex"])
def test_it_is_hidden_as_long_as_the_leaderboards_are(contest, form):
    person, organiser = contest.person("entrant"), contest.organiser()
    person.scored(emotions(1))
    assert "entrant" not in contest.guest().text(PAGE) + person.text(PAGE)
    assert [exported(each, form).status_code for each in (contest.guest(), person)] == [401, 403]
    assert "Only organisers see" in organiser.text(PAGE)
    assert "entrant" in exported(organiser, form).text
    assert exported(person, form, params={"phase": "other"}).status_code == 404
