"""A portal on whose pages every form appears, and what to type into those forms."""

import re

from tests.harness.data import PDF, case, emotions, video, zip_folder, zip_of, zipped
from tests.harness.portal import BENCHMARK, PASSWORD, RELEASE, TWO_PHASES

HOME, ADMIN = "/c/fera2011", "/admin/c/fera2011"
SIGNED = {"file": ("signed.pdf", PDF)}
# By the field's name, for required fields that are blank.
TYPED = {
    "current": PASSWORD,
    "email": "plain@example.org",
    "opens_at": "2020-01-01T00:00",
    "password": PASSWORD,
    "score": "0.5",
    "short_name": "new",
    "slug": "new",
    "url": "https://example.org/kit",
}
TYPED_BY_ROUTE = {
    "/account/address": {"email": "moved@example.org"},
    "/admin/c/{slug}/remove": {"short_name": "other"},
    "/admin/agreements/approve": {"ids": "1"},
    "/admin/c/{slug}/participants/{user_id}/grant": {"round": "au/benchmark"},
    "/admin/c/{slug}/phases/new": {"closes_at": "2020-02-01T00:00"},
}


def set_up(portal):
    """Returns each person with the pages that they start from."""
    portal.load(TWO_PHASES).now = RELEASE
    admin, applicant = portal.organiser(), portal.person("applicant", approved=False)
    applicant.do(f"{HOME}/eula", SIGNED, version=1)
    entrant, founder, plain = map(portal.person, ("entrant", "founder", "plain"))
    entrant.scored(emotions(1))
    founder.do(f"{HOME}/team", name="Team")
    founder.do(f"{HOME}/team/invitations", email=entrant.email)
    for author in (founder, entrant):
        author.do(f"{HOME}/paper", SIGNED, title="Paper")
    portal.now = BENCHMARK
    entrant.scored(emotions(2), data={"code_url": "https://example.org/code"})
    draft = entrant.do(f"{HOME}/tracks/emotion/submit", {"file": ("p.zip", emotions(3))})
    _organise(portal, admin, founder)
    leaver = portal.person("leaver")
    withdrawn, disqualified = (leaver.scored(emotions(wrong))["id"] for wrong in (7, 8))
    leaver.do(f"/submissions/{withdrawn}/status/withdrawn")
    admin.do(f"/submissions/{disqualified}/status/disqualified", reason="Copied")
    people = {person: ["/dashboard"] for person in (admin, applicant, founder)}
    # It comes after the label fix, so the fix's preview has no score for it yet.
    plain.scored(emotions(6))
    people[founder] += _enter_with_parts(admin, founder)
    return people | {entrant: [draft.url.path]} | _on_their_way_in(portal, admin, plain)


def _organise(portal, admin, founder):
    admin.do(f"{ADMIN}/pages", title="Rules", body="Be fair")
    admin.do(f"{ADMIN}/participants/{founder.id}/grant", round="au/benchmark", reason="A fault")
    admin.do(f"{ADMIN}/tracks/emotion/quoted", name="Quoted", score=0.5)
    admin.do(f"{ADMIN}/tracks/emotion/references", {"file": ("b.zip", emotions(9))}, name="Base")
    admin.do(f"{ADMIN}/data/emotion", {"test": ("fix.zip", emotions(4))}, note="Fix")
    admin.do(f"{ADMIN}/extras/links", title="Kit", url="https://example.org/old")
    admin.post(f"{ADMIN}/data/emotion", {"train": ("other.zip", other_training_set())})
    admin.do("/admin/new", name="Other", slug="other", tracks=["au", "emotion"])
    splits = {"train": ("t.zip", other_training_set()), "test": ("t.zip", emotions(0))}
    admin.do("/admin/c/other/data/emotion", splits)
    past = {"opens_at": "2029-01-01T00:00", "closes_at": "2029-02-01T00:00"}
    admin.do("/admin/c/other/phases/new", name="Past", slug="past", **past)
    portal.person("posted", approved=False)
    chair = portal.organiser_of("fera2011", "chair")
    chair.do(f"{ADMIN}/agreements/paper", email="posted@example.org")


def _enter_with_parts(admin, entrant):
    """Returns the pages of an entry that is chosen for a private part, and one that can be."""
    base, opens = (
        "/admin/c/parts",
        {"opens_at": "2029-01-01T00:00", "test_release_at": "2029-01-01T00:00"},
    )
    admin.do("/admin/new", name="Parts", slug="parts", tracks=["emotion"])
    admin.do(f"{base}/data/emotion", {"test": ("t.zip", zipped({"a": "joy", "b": "fear"}))})
    admin.do(
        f"{base}/phases/new",
        name="Many",
        slug="many",
        attempts=5,
        closes_at="2031-01-01T00:00",
        **opens,
    )
    admin.do(f"{base}/published?published=true")
    admin.do(f"{base}/agreements/paper", email=entrant.email)
    entrant.do("/c/parts/paper", SIGNED, title="Paper")
    for word in ("joy", "fear"):
        receipt = entrant.scored(zipped({"a": word, "b": word}), slug="parts")
    entrant.do(f"/submissions/{receipt['id']}/choose")
    return [f"/submissions/{receipt['id'] - back}" for back in (0, 1)]


def clips_and_sheet():
    rows = [(f"{number}.avi", f"s{number % 3}", "ab"[number % 2]) for number in range(12)]
    clips = zip_of({row[0]: video(number + 1) for number, row in enumerate(rows)})
    sheet = "\n".join(map(",".join, [("file", "subject", "mood"), *rows]))
    return {"clips": ("clips.zip", clips), "sheet": ("sheet.csv", sheet)}


def other_training_set():
    return zip_of({"train_003.txt": "joy", "train_003.avi": video(7)})


def _on_their_way_in(portal, admin, plain):
    guest, halfway, posted = portal.guest(), portal.guest(), portal.guest()
    profile = {"name": "New", "institution": "I", "country": "C"}
    guest.do("/register", email="new@example.org", password=PASSWORD, **profile)
    guest.do("/reset", email=plain.email)
    plain.do("/account/address", email="moving@example.org", password=PASSWORD)
    addresses = ("new@example.org", plain.email, "moving@example.org")
    links = [portal.mailed_path(address) for address in addresses]
    halfway.do("/login", email=admin.email, password=PASSWORD)
    posted.do("/login", email="posted@example.org", password=PASSWORD)
    return {guest: ["/", *links], halfway: ["/login/code"], posted: ["/dashboard"], plain: links}


def fill_in(portal, route, form, page):
    """Returns the files and the text to send a form with."""
    blank = [each for each in form.typed_inputs if not form.values.get(each["name"])]
    typed = {each["name"]: TYPED.get(each["name"], "Text") for each in blank if "required" in each}
    if "code" in typed:
        key = re.search(r'id="key">(\w+)', page.text)
        typed["code"] = portal.code(key[1]) if key else portal.code()
    return _files_for(portal, route, form), typed | TYPED_BY_ROUTE.get(route, {})


def _files_for(portal, route, form):
    names = {each["name"] for each in form.inputs if each["type"] == "file"}
    predictions = ("p.zip", case("au") if "/au" in form.action else emotions(5))
    if "clips" in names:
        return clips_and_sheet()
    if "test" in names:
        return {"test": predictions}
    if route.endswith("/data"):
        return {"file": ("data.zip", zip_folder(portal.dataset))}
    if "/tracks/" in route and names:
        return {"file": predictions}
    return SIGNED if names else None
