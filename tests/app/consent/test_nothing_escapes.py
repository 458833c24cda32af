"""No organiser's form or command changes anything without passing the comparison.

Here the comparison objects to every change. Whatever still gets through has to be listed below
with its reason, so a new form or command fails until it is compared or listed.
"""

import re
from functools import partial

import pytest
from typer.main import get_command

from app.cli.admin import commands
from app.consent import asking
from app.core import site
from app.web.http.access import Access
from tests.app.web.busy_portal import fill_in
from tests.harness.data import write_tracks
from tests.harness.forms import form_on

OBJECTION = "Change something."
# A refusal or a question writes these too.
BOOKKEEPING = {"audit_events", "jobs", "loose_files", "tallies", "workers"}
# Scores under labels that are not in force yet are stored before the question.
WORK_AHEAD = {"/admin/c/{slug}/labels/{test_set_id}/{number}": {"evaluations"}}
NOT_COMPARED = {
    "It acts on the one person or entry that it names.": {
        "/admin/accounts/{user_id}/change/{change}",
        "/admin/accounts/{user_id}/reset-link",
        "/admin/accounts/{user_id}/two-step-off",
        "/admin/c/{slug}/agreements/paper/{copy_id}/take-back",
        "/admin/c/{slug}/organisers",
        "/admin/c/{slug}/organisers/{user_id}/remove",
        "/admin/c/{slug}/participants/{user_id}/grant",
        "/admin/c/{slug}/participants/{user_id}/grants/{grant_id}/take-back",
        "/admin/c/{slug}/participants/{user_id}/teams/{team_id}/remove",
        "/admin/accounts/{user_id}/delete",
        "user add",
        "user rescue",
        "token",
    },
    "A baseline takes no rank.": {
        "/admin/c/{slug}/tracks/{track}/quoted",
        "/admin/c/{slug}/tracks/{track}/quoted/{quoted_id}/remove",
        "/admin/c/{slug}/tracks/{track}/references",
        "/admin/c/{slug}/tracks/{track}/references/{reference_id}/remove",
    },
    "Participants see nothing of it.": {
        "/admin/c/{slug}/labels/{test_set_id}/{number}/aside",
        "/admin/c/{slug}/labels/{test_set_id}/{number}/score",
        "/admin/c/{slug}/jobs/{job_id}/cancel",
        "/admin/c/{slug}/preview",
        "/admin/mail/delete",
        "/admin/mail/retry",
        "/admin/mail/{mail_id}/discard",
    },
}
EXEMPT = set().union(*NOT_COMPARED.values())


@pytest.fixture
def objecting(crawl, monkeypatch):
    monkeypatch.setattr(asking, "consequences", lambda *_: [OBJECTION])
    return crawl


def changed_tables(crawl, act, *arguments):
    """Gives the tables that `act` changes, and what it returns."""
    crawl.reset()
    before, outcome = crawl.rows(), act(*arguments)
    return {
        name for name, rows in crawl.rows().items() if rows != before[name]
    } - BOOKKEEPING, outcome


def is_objected_to(form, files, typed):
    """Sends a form, and agrees to any question but the comparison's."""
    answer = form.send(files, **typed)
    while OBJECTION not in answer.text and "Yes, go ahead" in answer.text:
        answer = form_on(form.person, answer, field="_confirmed").send()
    return OBJECTION in answer.text


def ways_to_send(crawl, route):
    """Yields each form as it is, then with one of its texts changed."""
    for form, page in crawl.forms[route]:
        files, typed = fill_in(crawl.portal, route, form, page)
        yield form, files, typed
        texts = [each for each in form.typed_inputs if each["type"] in ("text", "textarea")]
        if texts:
            yield form, files, typed | {texts[0]["name"]: "Other"}


def escape_by(crawl, route):
    for sending in ways_to_send(crawl, route):
        changed, is_objected = changed_tables(crawl, is_objected_to, *sending)
        if changed or is_objected:
            return changed - WORK_AHEAD.get(route, set())
    return "it never met the comparison"


def test_no_form_escapes(objecting):
    routes = {
        route.path
        for route in objecting.portal.app.routes
        if "POST" in route.methods and route.access in (Access.ORGANISER, Access.ADMIN)
    }
    assert len(routes - EXEMPT) > 25
    escapes = {route: escape_by(objecting, route) for route in routes - EXEMPT}
    assert {route: escape for route, escape in escapes.items() if escape} == {}


def names_of(group, start=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from names_of(command, f"{start}{name} ")
        else:
            yield start + name


def test_no_command_escapes(objecting, tmp_path, monkeypatch):
    monkeypatch.setattr(site, "Site", partial(site.Site, clock=objecting.portal.site.clock))
    write_tracks(tmp_path / "set", {"va": "abaw-va"})
    (tmp_path / "sheet.csv").write_text("file,subject,label\n")
    # Each command's arguments, and how its answer shows that it ran.
    calls = {
        "import": ([tmp_path / "set"], OBJECTION),
        "approve": (["applicant@example.org", "--challenge", "fera2011"], OBJECTION),
        "backup": ([tmp_path / "backup.zip"], "Wrote"),
        "restore": ([tmp_path / "backup.zip"], "empty"),
        "prepare": (
            [tmp_path, "--labels", tmp_path / "sheet.csv", "--out", tmp_path / "out"],
            "rows",
        ),
        "export": (["--site", tmp_path / "site", "--challenge", "fera2011"], "Wrote"),
        "phase close": (["benchmark", "--challenge", "fera2011"], OBJECTION),
        "phase publish": (["challenge", "--challenge", "fera2011"], OBJECTION),
        "phase finalise": (["past", "--challenge", "other"], OBJECTION),
        "sweep": ([], "deleted|--yes"),
        "verify": ([], "in order"),
    }
    assert calls.keys() == set(names_of(get_command(commands))) - EXEMPT
    for name, (arguments, sign) in calls.items():
        changed, run = changed_tables(
            objecting, objecting.portal.command, *name.split(), *arguments
        )
        assert re.search(sign, run.output), (name, run.output)
        assert not changed, name
