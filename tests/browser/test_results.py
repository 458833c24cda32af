"""The table of all tracks, and the public site opened from disk."""

from tests.app.teams.steps import form_team
from tests.browser.audit import Audit
from tests.harness.data import case, emotions, files_in

ADMIN = "/admin/c/fera2011"


def test_the_downloaded_site_works_without_the_server(stage, tmp_path):
    portal, audit = stage.portal.load(), Audit()
    a, b, c = (portal.person(handle, name=f"Person {handle}") for handle in "abc")
    form_team(a, b, name="The Long Faces")
    a.scored(emotions(9), data={"method": "Small net"})
    a.scored(case("au"), "au")
    c.scored(emotions(4))
    organiser = portal.organiser()
    organiser.do(f"{ADMIN}/tracks/emotion/quoted", name="Baseline", score=0.56)
    browser = stage.logged_in(organiser)
    browser.open(f"{ADMIN}/phases")
    audit.check(browser.page, "results-phases")
    for name, content in files_in(browser.download("Download the public site")).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    browser.follow("all tracks")
    audit.check(browser.page, "results-all-tracks")
    served = browser.table("All tracks")
    assert [row[0] for row in served] == ["The Long Faces", "Person c", "Baseline"]

    reader = stage.guest(offline=True)
    reader.open((tmp_path / "fera2011-site/index.html").as_uri())
    reader.follow("See the leaderboard", "Emotions", "joy")
    reader.sees("Small net")
    reader.follow("All tracks")
    assert reader.table("All tracks") == served
    assert (
        reader.page.evaluate("getComputedStyle(document.querySelector('tbody th')).position")
        == "sticky"
    )
    assert audit.faults == []
