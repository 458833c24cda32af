"""The pages of taking part fit a phone and are accessible, also with six tracks."""

from datetime import timedelta

from tests.app.dashboard.test_tracks import TRACKS
from tests.app.submissions.test_grants import grant, page_of
from tests.app.teams.steps import form_team, invite, set_phase
from tests.browser.audit import PHONE, Audit
from tests.harness.data import write_tracks
from tests.harness.portal import CLOSES, RELEASE, TWO_PHASES

HOME = "/c/fera2011"


def test_six_tracks_a_team_and_an_extension(stage, tmp_path):
    tracks = write_tracks(tmp_path / "tracks", TRACKS, TWO_PHASES)
    portal = stage.portal.load(folder=tmp_path / "tracks")
    portal.now = RELEASE
    set_phase(portal, "challenge", attempts_per_day=2, team_size=3, leaderboard="public")
    a, b, c = (portal.person(handle, name=f"Person {handle}") for handle in "abc")
    organiser = portal.organiser()
    form_team(a, b)
    invite(a, c)
    for sender, slug in ((a, "va"), (b, "pain")):
        sender.scored(tracks[slug].predictions(0.6), slug, data={"method": "Small net"})
    file = {"file": ("va.zip", tracks["va"].predictions(0.8))}
    draft = a.do(f"{HOME}/tracks/va/submit", file).url.path
    for end in (None, CLOSES + timedelta(minutes=30)):
        assert grant(organiser, a, end, "pain/challenge").status_code == 200

    audit, visitors = Audit(), {each: stage.logged_in(each) for each in (organiser, c, a)}
    for person, name, path in (
        (organiser, "grants", page_of(a)),
        (c, "invited", f"{HOME}/team"),
        (a, "upload-va", f"{HOME}/tracks/va/submit"),
        (a, "confirm-va", draft),
        (a, "dashboard-six-tracks", f"{HOME}/dashboard"),
    ):
        assert visitors[person].open(path).status == 200
        audit.check(visitors[person].page, name)
    assert audit.faults == []
    page = visitors[a].page
    page.set_viewport_size(PHONE)
    heights = [page.locator(f"#{slug}").bounding_box()["height"] for slug in tracks]
    assert sum(heights) < 2 * PHONE["height"]
