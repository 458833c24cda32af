"""Changing an address, appointing an organiser, and reviewing someone who was revoked."""

from playwright.sync_api import expect

from tests.browser.audit import PHONE, Audit
from tests.harness.data import PDF
from tests.harness.portal import PASSWORD

EULA, SETTINGS = "/c/fera2011/eula", "/admin/c/fera2011"
SCAN = {"file": ("signed.pdf", PDF)}


def test_a_revoked_person_reads_why_on_a_phone_and_the_reviewer_sees_their_history(stage):
    portal, audit = stage.portal.load(), Audit()
    person, admin = portal.person("ada", name="Ada Lovelace"), portal.organiser()
    admin.do(f"{SETTINGS}/eula", text="\n\n".join(["A long clause of the licence. " * 20] * 25))
    admin.do("/admin/agreements/1/revoked", reason="The videos were passed on.")
    visitor = stage.logged_in(person)
    visitor.page.set_viewport_size(PHONE)
    visitor.open(EULA)
    expect(visitor.page.get_by_text("The videos were passed on.")).to_be_in_viewport()
    audit.check(visitor.page, "eula-revoked")
    for each in (person, portal.person("bo", approved=False)):
        each.do(EULA, SCAN, version=2)
    person.do("/account/profile", name="A. King", institution="Engines Ltd", country="UK")
    reviewer = stage.logged_in(admin)
    reviewer.open("/admin/agreements")
    reviewer.find("button", "Tick all").click()
    reviewer.press("Approve the ticked")
    reviewer.sees("1 approved", "revoked before")
    audit.check(reviewer.page, "queue-revoked")
    reviewer.follow("Review")
    reviewer.sees("The videos were passed on.", "Engines Ltd")
    audit.check(reviewer.page, "review-revoked")
    assert audit.faults == []


def test_changing_an_address_and_becoming_an_organiser(stage):
    portal, audit, new = stage.portal.load(), Audit(), "ada@elsewhere.example"
    visitor = stage.logged_in(portal.person("ada", name="Ada Lovelace"))
    visitor.open("/account")
    audit.check(visitor.page, "account")
    typed = {"New email address": new, "Your password, to confirm the change": PASSWORD}
    visitor.send("Send a link", typed)
    link = portal.mailed_path(new)
    visitor.open(link)
    audit.check(visitor.page, "new-address")
    visitor.send("Change the address", {"Your password": PASSWORD})
    visitor.sees("Your address is changed", new)
    visitor.open(link)
    audit.check(visitor.page, "dead-link")
    admin = stage.logged_in(portal.organiser())
    admin.open(f"{SETTINGS}/organisers")
    admin.send("Add as organiser", {"Email address": new})
    admin.press("Yes, go ahead")
    assert admin.table("Organisers")[0][0] == "Ada Lovelace"
    audit.check(admin.page, "organisers")
    admin.insist("Remove")
    admin.sees("Only the site's administrators run this challenge.")
    assert audit.faults == []
