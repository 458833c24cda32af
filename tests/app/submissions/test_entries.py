"""What is said about an entry, rulings on it, and finding it."""

import html
import re

from tests.app.teams.steps import form_team
from tests.harness.data import emotions
from tests.harness.forms import form_on

ABOUT = {"method": "Net", "paper_url": "https://example.org/p", "code_url": "https://example.org/c"}


def about(entry):
    return {name: entry[name] for name in ABOUT}


def test_a_better_attempt_keeps_the_method_and_links_unless_it_names_another_method(portal):
    a, b = portal.person("a"), portal.person("b")
    for each in (a, b):
        each.scored(emotions(9), data=ABOUT)
    a.scored(emotions(1))
    b.scored(emotions(2), data={"method": "Other"})
    other = {"method": "Other", "paper_url": "", "code_url": ""}
    assert [about(entry) for entry in a.board()["entries"]] == [ABOUT, other]


def test_the_confirm_page_starts_from_the_last_description_and_can_clear_it(portal):
    person = portal.person("a")
    person.scored(emotions(9), data=ABOUT)
    upload = {"file": ("p.zip", emotions(1))}
    draft = person.do("/c/fera2011/tracks/emotion/submit", upload).url.path
    form_on(person, draft, draft).send(code_url="")
    assert about(person.board()["entries"][0]) == ABOUT | {"code_url": ""}


def test_only_lifting_it_ends_a_disqualification(portal):
    person, first, second = portal.person("a"), portal.organiser(), portal.organiser("second")
    entry = person.scored(emotions(1))["id"]
    status = f"/submissions/{entry}/status"
    first.do(f"{status}/disqualified", reason="Copied")
    for each, refused in ((second, 409), (person, 403)):
        for action in ("withdrawn", "active", "disqualified"):
            assert each.post(f"{status}/{action}", reason="Other").status_code == refused
        for call in ("withdraw", "restore"):
            reply = each.api("POST", f"tracks/emotion/submissions/{entry}/{call}")
            assert reply.status_code == refused
    assert person.post(f"{status}/reinstated").status_code == 403
    assert (person.submissions()[0]["status_reason"], person.ranking()) == ("Copied", [])
    form_on(second, f"/submissions/{entry}", f"{status}/reinstated").send()
    assert person.ranking() == [(1, "a")]


def test_a_persons_link_lists_their_submissions_and_their_teams_only(portal):
    ann, mate, joann = (portal.person(handle) for handle in ("ann", "mate", "joann"))
    form_team(ann, mate)
    own = [each.scored(emotions(wrong))["id"] for wrong, each in enumerate((ann, mate, joann))][:2]
    organiser = portal.organiser()
    page = organiser.get(f"/admin/c/fera2011/participants/{ann.id}").text
    link = html.unescape(re.search(r'<dd><a href="([^"]+)">Submissions', page)[1])
    listed = re.findall(r'href="/submissions/(\d+)"', organiser.get(link).text)
    assert sorted(map(int, listed)) == own
