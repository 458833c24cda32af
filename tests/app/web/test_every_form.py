"""Every form, found by following links, is sent twice and sent stale.

A route that no form on these pages reaches fails the test, so a new form cannot escape it.
"""

import re

from tests.app.web.busy_portal import fill_in
from tests.harness.data import emotions
from tests.harness.forms import form_on, forms_on
from tests.harness.portal import text_of


def send_until_accepted(form, files, typed):
    """Returns the form that was accepted, its fields and the answer, or the refusal's words."""
    answer = form.send(files, follow=False, **typed)
    if answer.status_code < 400 and "refused=" not in answer.headers.get("location", ""):
        return form, files, typed, answer
    page = form.person.get(answer.headers["location"]) if answer.is_redirect else answer
    for question in forms_on(form.person, page):
        if "_confirmed" in question.values:
            return send_until_accepted(question, None, {})
    return text_of(page)[:500]


def first_accepted(crawl, route):
    refusal = "no page has this form"
    for form, page in crawl.forms[route]:
        crawl.reset()
        outcome = send_until_accepted(form, *fill_in(crawl.portal, route, form, page))
        if not isinstance(outcome, str):
            return outcome
        refusal = outcome
    return refusal


def essence(answer):
    cookies = sorted(answer.headers.get_list("set-cookie"))
    return answer.status_code, answer.headers.get("location"), cookies, answer.content


def test_every_form_sent_twice_acts_once_and_gives_the_first_outcome(crawl):
    routes = [route.path for route in crawl.portal.app.routes if "POST" in route.methods]
    routes = [route for route in routes if not route.startswith("/api/")]
    assert len(routes) > 60
    faults = {}
    for route in routes:
        outcome = first_accepted(crawl, route)
        if isinstance(outcome, str):
            faults[route] = f"never accepted: {outcome}"
            continue
        form, files, typed, first = outcome
        rows = crawl.rows()
        # The second click may leave after the first answer's cookies have arrived, or before.
        answers = [form.send(files, follow=False, **typed)]
        crawl.reset_cookies(form.person)
        answers.append(form.send(files, follow=False, **typed))
        if crawl.rows() != rows or any(essence(each) != essence(first) for each in answers):
            faults[route] = "acted twice, or answered differently"
    assert not faults, "\n".join(f"{route}: {fault}" for route, fault in faults.items())


def another_value(field, value):
    if field["type"] == "number":
        return str(int(value or 0) + 1)
    examples = {"url": "https://example.org/other", "email": "other@example.org"}
    return examples.get(field["type"], f"{value}x")


def edited_field(crawl, form, page, files, typed):
    """Saves one changed field. Returns its name if the page then shows it, as edit forms do."""
    for field in form.typed_inputs:
        if field["type"] not in ("text", "textarea", "number", "url", "email"):
            continue
        name = field["name"]
        changed = another_value(field, form.values[name])
        crawl.reset()
        if isinstance(send_until_accepted(form, files, typed | {name: changed}), str):
            continue
        again = forms_on(form.person, str(page.url))
        if any(each.action == form.action and each.values.get(name) == changed for each in again):
            return name
    return None


def test_every_edit_form_sent_stale_is_refused_and_undoes_nothing(crawl):
    edits, faults = set(), {}
    for route, found in crawl.forms.items():
        for form, page in found[:3]:
            files, typed = fill_in(crawl.portal, route, form, page)
            if route in edits or not (name := edited_field(crawl, form, page, files, typed)):
                continue
            edits.add(route)
            rows = crawl.rows()
            answer = form.send(files, **typed | {"_once": "from another tab"})
            changed = [table for table, now in crawl.rows().items() if now != rows[table]]
            if (
                answer.status_code != 409
                or "It is now" not in answer.text
                or changed != ["tallies"]
            ):
                faults[route] = (name, answer.status_code, changed)
    assert faults == {}
    assert edits >= {
        "/account/profile",
        "/admin/c/{slug}/eula",
        "/admin/c/{slug}/phases/{phase}/edit",
        "/admin/c/{slug}/posts/{post_id}",
        "/admin/c/{slug}/texts",
        "/submissions/{submission_id}/details",
    }


# For each form that acts on a record: a change that somebody makes after its page was opened.
_PHASE = "UPDATE phases SET attempts = attempts + 1"
_ACCOUNT = "UPDATE users SET name = name || 'x'"
_LABELS = "UPDATE test_sets SET is_stripped = NOT is_stripped"
CHANGED_MEANWHILE = {
    r"/admin/accounts/.*|/account/profile": _ACCOUNT,
    r"/admin/agreements/{agreement_id}/.*": "UPDATE agreements SET reason = 'Changed'",
    r"/admin/mail/(delete|.*/discard)": "UPDATE outbox SET queued_at = '2031-01-01 00:00:00'",
    r".*/{slug}/(texts|published|remove)": "UPDATE challenges SET summary = 'Changed'",
    r".*/{copy_id}/take-back": "UPDATE paper_copies SET email = 'changed@example.org'",
    r"/admin/.*/eula": "UPDATE eula_versions SET text = 'Changed'",
    r".*/rules/.*": "UPDATE tracks SET rules = json_set(rules, '$.title', 'Changed')",
    r".*/data/.*/remove|.*/labels/.*({number}|aside)": _LABELS,
    r".*/extras/{extra_id}/.*": "UPDATE extras SET url = 'https://example.org/changed'",
    r".*/phases/{phase}/.*": _PHASE,
    r".*/posts/.*": "UPDATE posts SET body = 'Changed'",
    r".*/{user_id}/grant.*": "INSERT INTO grants (user_id, round_id) "
    "SELECT users.id, rounds.id FROM users, rounds",
    r".*/{team_id}/remove|.*/team/(?!invitations).*": "UPDATE teams SET name = name || 'x'",
    r".*/{quoted_id}/remove": "UPDATE quoted_scores SET score = 0.1",
    r"/c/{slug}/paper": "UPDATE papers SET title = 'Changed'",
    r"/submissions/.*": "UPDATE submissions SET description = 'Changed'",
}
NEVER_STALE = (
    # They add something, and ask first if that replaces anything.
    r"/admin/new|.*/(copy|new|new-track|pages|announcements|organisers|references|quoted|paper)",
    r".*/(data|data/{track_slug}|prepare|extras/files|extras/links|submit|team|team/invitations)",
    # They concern only the sender's own login or view.
    r"/(register|login|logout|verify|reset).*|/account/(?!profile).*|.*/preview",
    # Their record never changes, and its id is never given out again.
    r".*/({invitation_id}/.*|{reference_id}/remove|organisers/{user_id}/remove)",
    # They name what they rest on themselves: a version, a question, or copies that must wait still.
    r"/c/{slug}/eula|/drafts/.*|.*/jobs/.*|/admin/agreements/approve",
    # They change nothing that a page shows as settled.
    r"/admin/mail/retry|.*/{number}/score",
)


def test_every_form_is_refused_once_its_record_has_changed(crawl):
    faults = {}
    for route in crawl.forms:
        changes = [sql for rule, sql in CHANGED_MEANWHILE.items() if re.fullmatch(rule, route)]
        if not changes:
            if not any(re.fullmatch(rule, route) for rule in NEVER_STALE):
                faults[route] = "is in neither list"
            continue
        # If the form asks first, this is the answer to its question, which must be stale too.
        form, files, typed, _ = first_accepted(crawl, route)
        crawl.reset()
        crawl.change(changes[0])
        rows = crawl.rows()
        answer = form.send(files, **typed)
        changed = {table for table, now in crawl.rows().items() if now != rows[table]}
        if "was changed after you opened" not in answer.text or changed - {"tallies"}:
            faults[route] = (answer.status_code, changed)
    assert faults == {}


def test_an_old_withdraw_button_does_not_lift_a_disqualification(portal):
    first, second, entrant = portal.organiser(), portal.organiser("second"), portal.person("a")
    page = f"/submissions/{entrant.scored(emotions(1))['id']}"
    withdraw = form_on(second, page, f"{page}/status/withdrawn")
    form_on(first, page, f"{page}/status/disqualified").send(reason="Copied")
    answer = withdraw.send()
    assert answer.status_code == 409
    assert "Copied" in text_of(answer)
    assert entrant.submissions()[0]["status"] == "disqualified"


def test_a_forged_fingerprint_tells_nothing_of_anothers_record(portal):
    page = f"/submissions/{portal.person('a').scored(emotions(1), data={'method': 'Secret'})['id']}"
    answer = portal.person("b").post(f"{page}/details", _stored="method=0", method="Mine")
    assert answer.status_code == 404
    assert "Secret" not in answer.text


def test_enter_sends_no_form_that_spends_or_destroys(crawl):
    """Typing one's password is deliberate enough."""
    hasty = {
        route
        for route, found in crawl.forms.items()
        for form, _ in found
        if route == "/drafts/{draft_id}" or any("danger" in str(button) for button in form.buttons)
        if form.is_sent_by_enter and "password" not in form.values
    }
    assert hasty == set()
