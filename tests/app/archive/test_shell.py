"""From the deadline to the results, without a browser."""

import json
import re
from urllib.parse import urlsplit

import pytest

from tests.harness.data import PDF, case, emotions, files_in
from tests.harness.forms import form_on
from tests.harness.portal import text_of

ADMIN = "/admin/c/fera2011"
TOML = """
name = "Faces"

[[pages]]
title = "Rules"
body = 'See [the format](/c/fera2011/format#au), `href="/x"` and [yours](/account).'

[[phases]]
slug = "open"
name = "Open"
opens_at = 2020-01-01
test_release_at = 2020-01-01
closes_at = 2090-01-01T00:00:00
"""


@pytest.fixture
def portal(empty_portal):
    """It runs by the real clock, as commands do."""
    empty_portal.now = None
    entrant = empty_portal.load(TOML).person("secret.address", name="Émile <b>")
    entrant.scored(emotions(7), data={"method": "Net"})
    entrant.scored(case("au"), "au")
    entrant.do("/c/fera2011/paper", {"file": ("p.pdf", PDF)}, title="Unpublished title")
    return empty_portal


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def test_each_step_asks_the_question_of_its_page_and_needs_yes(portal):
    organiser = portal.organiser()
    steps = {"close": "close", "publish": "leaderboard?public=true", "finalise": "finalise"}
    for step, action in steps.items():
        asked = form_on(organiser, f"{ADMIN}/phases", f"{ADMIN}/phases/open/{action}").send()
        refused = portal.command("phase", step, "open")
        assert refused.exit_code == 1
        assert "run it again with --yes" in refused.output
        assert asked.status_code == 409
        assert refused.output.splitlines()[1].removeprefix("- ") in text_of(asked)
        assert portal.command("phase", step, "open", "--yes").exit_code == 0
    board = portal.guest().board()
    assert (board["is_final"], board["total"]) == (True, 1)
    assert "phase.finalised" in organiser.text("/admin/audit")


def test_a_wrong_call_names_its_remedy(portal):
    assert "This challenge has open" in portal.command("phase", "close", "main").output
    assert "deadline has passed" in portal.command("phase", "finalise", "open", "-y").output
    assert portal.command("export").exit_code == 2
    site = portal.folder / "site"
    assert portal.command("export", "--site", site, "--archive", site / "all.zip").exit_code == 2
    portal.organiser().do("/admin/new", name="Draft", slug="draft")
    assert "one of: fera2011, draft" in portal.command("phase", "close", "open").output
    hidden = portal.command("export", "--site", site, "--challenge", "draft")
    assert "not published" in hidden.output
    assert not site.exists()


def test_the_exports_are_the_organisers_downloads(portal):
    organiser, tables, archive = portal.organiser(), portal.folder / "t", portal.folder / "a.zip"
    assert portal.command("export", "--tables", tables, "--archive", archive).exit_code == 0
    files = contents(tables)
    assert len(files) == 3 * (2 * 2 + 1)
    for name, path in (
        ("open.au.classes.tex", "tracks/au/exports/classes.tex"),
        ("open.all-tracks.csv", "exports/all-tracks.csv"),
    ):
        assert files[name] == organiser.api("GET", path).content
    assert files_in(archive.read_bytes()) == files_in(organiser.get(f"{ADMIN}/archive").content)
    assert "would replace" in portal.command("export", "--archive", archive).output


def test_the_site_is_whole_and_holds_only_what_a_visitor_sees(portal):
    site, organiser = portal.folder / "site", portal.organiser()
    portal.command("phase", "publish", "open", "--yes")
    assert portal.command("export", "--site", site).exit_code == 0
    files = contents(site)
    pages = {name: content.decode() for name, content in files.items() if name.endswith(".html")}
    links = {
        link
        for page in pages.values()
        for link in re.findall(r'<\w+ [^<>]*(?:href|src)="(.*?)"', page)
    }
    assert {urlsplit(link).path for link in links} - {""} == files.keys()
    assert "Émile &lt;b&gt;" in pages["all-tracks-open.html"]
    assert "Net" in pages["emotion-leaderboard-open.html"]
    assert 'href="format.html#au"' in pages["posts-1.html"]
    assert 'href="/x"' in pages["posts-1.html"]
    public = portal.guest().api("GET", "tracks/emotion/exports/leaderboard.json").content
    assert files["emotion-leaderboard-open.json"] == public
    exact = organiser.board()["entries"][0]["score"]
    assert exact != json.loads(public)[0]["score"]
    everything = b"".join(files.values()).decode()
    for private in (str(exact), "secret.address", "Unpublished title", "<form", "Log in"):
        assert private not in everything
    assert "Log in" in portal.guest().text("/c/fera2011/tracks/emotion/leaderboard?phase=open")
    downloaded = files_in(organiser.get(f"{ADMIN}/site").content)
    assert downloaded.keys() == {f"fera2011-site/{name}" for name in files}
    assert downloaded["fera2011-site/emotion-leaderboard-open.json"] == public

    (site / "CNAME").write_text("faces.example.org")
    organiser.do(f"{ADMIN}/phases/open/leaderboard?public=false")
    assert portal.command("export", "--site", site).exit_code == 0
    assert "Émile" not in b"".join(contents(site).values()).decode()
    assert (site / "CNAME").exists()


def test_a_site_replaces_nobody_elses_file_unasked(portal):
    (own := portal.folder / "index.html").write_text("Mine")
    assert "would replace index.html" in portal.command("export", "--site", portal.folder).output
    assert own.read_text() == "Mine"
