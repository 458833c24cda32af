"""What has no submissions can be removed, with all that belongs to it."""

from sqlalchemy import func, select

from app.operations.tables import METADATA
from tests.harness.data import PDF, case, emotions, zip_folder
from tests.harness.portal import text_of

ADMIN = "/admin/c/fera2011"


def stored_files(portal):
    return len(list((portal.settings.data_dir / "files").iterdir()))


def test_an_unused_test_set_is_listed_and_can_be_removed(portal):
    organiser, before = portal.organiser(), stored_files(portal)
    files = {"test": ("set.zip", zip_folder(portal.dataset / "emotion/test"))}
    organiser.do(f"{ADMIN}/data/emotion", files, test_set="main", new_test_set="Secnod")
    assert '<option value="secnod"' in organiser.get(f"{ADMIN}/data/emotion").text
    portal.person("a").scored(emotions(0))
    assert organiser.post(f"{ADMIN}/data/emotion/test-sets/main/remove").status_code == 409
    organiser.do(f"{ADMIN}/data/emotion/test-sets/secnod/remove")
    assert "secnod" not in organiser.text(f"{ADMIN}/data")
    assert stored_files(portal) == before  # a small submission is kept in the database


def test_a_track_goes_with_its_data_unless_it_has_submissions(portal):
    person, organiser = portal.person("a"), portal.organiser()
    person.scored(case("au"), "au")
    draft = person.do("/c/fera2011/tracks/emotion/submit", {"file": ("p.zip", emotions(1))})
    before = stored_files(portal)
    assert "stays on record" in text_of(organiser.post(f"{ADMIN}/rules/au/remove"))
    organiser.do(f"{ADMIN}/rules/emotion/remove")
    assert stored_files(portal) == before - 2
    assert "Emotions" not in person.text("/c/fera2011/dashboard") + person.text("/")
    assert person.submit(emotions(0)).status_code == person.post(draft.url.path).status_code == 404
    assert person.ranking("au") == [(1, "a")]


def test_a_challenge_goes_with_everything_but_its_audit_rows(portal):
    person, organiser = portal.person("a"), portal.organiser()
    applicant = portal.person("b", approved=False)
    applicant.do("/c/fera2011/eula", {"file": ("signed.pdf", PDF)}, version=1)
    person.do("/c/fera2011/team", name="Team")
    person.do("/c/fera2011/team/invitations", email=applicant.email)
    person.do("/c/fera2011/paper", {"file": ("paper.pdf", PDF)}, title="Paper")
    organiser.do(f"{ADMIN}/extras/files", {"file": ("kit.zip", b"kit")})
    assert organiser.post(f"{ADMIN}/remove", short_name="fera").status_code == 422
    organiser.do(f"{ADMIN}/remove", short_name="fera2011")
    with portal.site.session() as db:
        left = {
            table.name
            for table in METADATA.sorted_tables
            if db.scalar(select(func.count()).select_from(table))
        }
    assert not left & {"challenges", "teams", "invitations", "papers", "agreements", "files"}
    assert stored_files(portal) == 0
    assert "[fera2011] emotion, train" in organiser.text("/admin/audit")
    portal.load(folder=portal.dataset)
    assert person.submit(emotions(0)).status_code == 403


def test_a_challenge_with_submissions_stays(portal):
    portal.person("a").scored(emotions(0))
    refusal = portal.organiser().post(f"{ADMIN}/remove", short_name="fera2011")
    assert (refusal.status_code, portal.guest().ranking()) == (409, [(1, "a")])


def test_a_training_set_is_removed_alone_even_after_submissions(portal):
    person = portal.person("a")
    score = person.scored(emotions(1))["result"]["score"]
    portal.organiser().do(f"{ADMIN}/data/emotion/splits/train/remove")
    splits = ("emotion/downloads/train", "emotion/downloads/test", "au/downloads/train")
    assert [person.api("GET", f"tracks/{each}").status_code for each in splits] == [404, 200, 200]
    assert person.submissions()[0]["result"]["score"] == score
