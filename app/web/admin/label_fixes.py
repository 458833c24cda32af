"""Previewing a label version, and putting it in force or setting it aside."""

from fastapi import Response

from app.consent.asking import question_about
from app.consent.data import relabelling
from app.consent.snapshots import title_of_test_set
from app.core.errors import NeedsConfirmation
from app.core.paging import page_of_list
from app.jobs.jobs import start_job
from app.jobs.work import with_next_fix
from app.label_fixes.deciding import set_aside
from app.label_fixes.preview import preview_fix
from app.labels.versions import LabelFix
from app.models.jobs import Kind
from app.web.admin.jobs import follow, lead_on
from app.web.http.access import Access, routes
from app.web.http.context import Context, RequestContext

organiser = routes(Access.ORGANISER, "/admin/c/{slug}/labels")


@organiser.get("/{test_set_id}/{number}")
def preview(context: Context, test_set_id: int, number: int, page: int = 1) -> Response:
    found = preview_fix(context.db, context.actor, context.challenge, LabelFix(test_set_id, number))
    # The page says all that the question would, so its button answers it.
    change = relabelling(title_of_test_set(found.track.slug, found.test_set), found.relabelled)
    question = NeedsConfirmation(question_about({context.challenge.name: [change]}))
    return context.page(
        "admin/label_fix.html",
        challenge=context.challenge,
        number=number,
        preview=found,
        confirmation=question.key,
        rankings=[(round_, page_of_list(moves, page)) for round_, moves in found.moves],
    )


@organiser.post("/{test_set_id}/{number}")
def put_in_force(context: Context, test_set_id: int, number: int) -> Response:
    return _start(context, "put_in_force", test_set_id, number)


@organiser.post("/{test_set_id}/{number}/score")
def score(context: Context, test_set_id: int, number: int) -> Response:
    return _start(context, "score", test_set_id, number)


@organiser.post("/{test_set_id}/{number}/aside")
def put_aside(context: Context, test_set_id: int, number: int) -> Response:
    set_aside(context.db, context.actor, context.challenge, LabelFix(test_set_id, number))
    notice = f"Label version {number} is set aside."
    return lead_on(context, with_next_fix(context.db, context.challenge, notice))


def _start(context: RequestContext, kind: Kind, test_set_id: int, number: int) -> Response:
    arguments = {"fix": [test_set_id, number]}
    return follow(
        context, start_job(context.db, context.actor, context.challenge, kind, arguments, {})
    )
