"""Extra files and links lie behind the EULA, and wait for their release."""

import pytest

from tests.harness.data import write_tracks
from tests.harness.portal import OPENS, RELEASE, TWO_PHASES, text_of

EXTRAS, ADMIN = "/c/fera2011/extras", "/admin/c/fera2011/extras"
LINK = '[[links]]\ntitle = "Test media"\nurl = "https://example.org/hidden"\ntest_set = "main"\n'


@pytest.fixture
def folder(tmp_path):
    write_tracks(tmp_path / "set", {"va": "abaw-va"}, TWO_PHASES + LINK)
    (tmp_path / "set/extras/test").mkdir(parents=True)
    (tmp_path / "set/extras/kit.zip").write_bytes(b"kit")
    (tmp_path / "set/extras/test/features.npz").write_bytes(b"features")
    return tmp_path / "set"


def test_each_is_released_with_its_split_to_approved_people_only(empty_portal, folder):
    def available(person):
        files = [person.get(f"{EXTRAS}/{number}") for number in (1, 2)]
        link = "example.org/hidden" in person.get(EXTRAS).text
        return [file.content for file in files if file.status_code == 200], link

    person = empty_portal.load(folder=folder).person("a")
    assert available(person) == ([], False)
    empty_portal.now = OPENS
    assert available(person) == ([b"kit"], False)
    assert person.api("GET", "tracks/va/downloads/train").status_code == 200
    empty_portal.now = RELEASE
    assert available(person) == ([b"kit", b"features"], True)
    assert person.api("GET", "tracks/va/manifest").status_code == 200
    assert "host it elsewhere" in person.api("GET", "tracks/va/downloads/test").text
    assert available(empty_portal.person("b", approved=False)) == ([], False)


def test_an_import_asks_before_it_replaces_one(empty_portal, folder):
    assert empty_portal.load(folder=folder).command("import", folder).exit_code == 0
    (folder / "extras/kit.zip").write_bytes(b"newer")
    assert "Replace the extra file kit.zip" in empty_portal.command("import", folder).stderr
    assert empty_portal.load(folder=folder).organiser().get(f"{EXTRAS}/1").content == b"newer"


def test_they_are_added_and_removed_in_the_browser(portal):
    organiser, person = portal.organiser(), portal.person("a")
    page = {"file": ("../notes.html", b"<script>alert(1)</script>")}
    organiser.do(f"{ADMIN}/files", page)
    assert "offered already" in text_of(organiser.post(f"{ADMIN}/files", page))
    assert organiser.post(f"{ADMIN}/links", title="X", url="javascript:1").status_code == 422
    organiser.do(f"{ADMIN}/links", title="Mirror", url="https://example.org/m")
    headers = person.get(f"{EXTRAS}/1").headers
    assert headers["content-disposition"] == 'attachment; filename="notes.html"'
    organiser.do("/admin/new", name="Other", slug="other")
    assert organiser.get("/c/other/extras/1").status_code == 404
    assert organiser.post("/admin/c/other/extras/1/remove").status_code == 404
    organiser.do(f"{ADMIN}/1/remove")
    assert person.get(f"{EXTRAS}/1").status_code == 404
    assert "Mirror" in person.text(EXTRAS)
