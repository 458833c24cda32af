"""The pages for setting a challenge up, held to axe-core and to a phone's width."""

import threading
from contextlib import closing

import pytest

from app.jobs import jobs, work
from tests.browser.audit import Audit
from tests.browser.stage import Stage
from tests.browser.visitor import file_of
from tests.harness.data import video, write_tracks, zip_of
from tests.harness.portal import Portal
from tests.harness.servers import free_port, serving, wait_for

ADMIN = "/admin/c/fera2011"
TOML = """
contact = "organisers@example.org"
bibtex = "@inproceedings{faces, title = {A title that is much too long for the screen of a phone}}"
links = [{ title = "Test media", url = "https://example.org/media", test_set = "main" }]
"""


def test_the_pages_of_a_set_up(stage, tmp_path, monkeypatch):
    def look(name, path):
        assert browser.open(path).status == 200
        browser.page.locator("details").evaluate_all("all => all.forEach(it => it.open = true)")
        audit.check(browser.page, f"set-up-{name}")

    tracks = write_tracks(tmp_path / "set", {"va": "abaw-va", "clips": "megc2019"}, TOML)
    (tmp_path / "set/notes.docx").write_text("x")
    portal, audit = stage.portal.load(folder=tmp_path / "set"), Audit()
    organiser = portal.organiser()
    browser = stage.logged_in(organiser)
    portal.person("a").scored(tracks["va"].predictions(0.5), "va")
    organiser.do(f"{ADMIN}/extras/files", {"file": ("starter-kit.zip", b"kit")})
    other = {"train": ("train.zip", zip_of({"a.txt": "positive", "a.avi": video()}))}
    look("question", organiser.post(f"{ADMIN}/data/clips", other).url.path)

    monkeypatch.setattr(jobs, "WAIT_SECONDS", 0)
    failing = organiser.post(f"{ADMIN}/data/clips", {"val": ("b.txt", b"glee")}).url.path
    wait_for(lambda: "glee" in organiser.text(failing), "the refusal")
    look("failure", failing)
    pages = ("", "/texts", "/copy", "/remove", "/new-track", "/rules/va", "/prepare", "/extras")
    for page in (*pages, "/data", "/data/va"):
        look(f"admin{page.replace('/', '-')}", ADMIN + page)
    look("new", "/admin/new")
    for page in ("", "/format", "/extras"):
        look(f"public{page.replace('/', '-')}", f"/c/fera2011{page}")
    assert not audit.faults, "\n".join(audit.faults)


@pytest.fixture
def ended(monkeypatch):
    """Ends an import that otherwise reports the same progress for ever."""

    def long_work(run):
        while not ended.wait(0.1):
            run.progress("Decoding media", 120, 228)
        return {"message": "It has finished.", "fix": None}

    ended = threading.Event()
    monkeypatch.setitem(work.WORK, "import", long_work)
    monkeypatch.setattr(jobs, "WAIT_SECONDS", 0)
    return ended


def start_import(stage, **options):
    browser = stage.logged_in(stage.portal.load().organiser(), **options)
    browser.open(f"{ADMIN}/data")
    browser.send("Upload the data set", {"Data set archive": file_of("set.zip", b"x")})
    browser.sees("Decoding media, 120 of 228")
    return browser


def test_progress_is_shown_without_javascript_until_the_work_ends(stage, ended):
    browser = start_import(stage, java_script_enabled=False)
    ended.set()
    browser.sees("It has finished.", "A whole data set")


def test_the_progress_page_outlasts_a_restart(browser, tmp_path, ended):
    port = free_port()
    portal = Portal(tmp_path, public_url=f"http://127.0.0.1:{port}")
    with closing(portal), Stage(browser, portal) as stage:
        with serving(portal.app, port):
            visitor, audit = start_import(stage), Audit()
            audit.check(visitor.page, "set-up-progress")
        visitor.sees("The server is not answering")
        portal.restart()
        with serving(portal.app, port):
            visitor.sees("Decoding media, 120 of 228")
            ended.set()
            visitor.sees("It has finished.", "A whole data set")
        visitor.errors = [error for error in visitor.errors if "net::ERR_" not in error]
    assert not audit.faults
