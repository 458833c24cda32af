"""What needs attention, all submissions, unsent mail and the audit log."""

from typing import Annotated

from fastapi import Query, Response

from app.audit.search import export_audit, search_audit
from app.challenges.lookup import organised_challenges
from app.core.pending_files import failed_deletes
from app.core.site import LARGEST_ID
from app.dashboard.organisers import attention
from app.dashboard.progress import entered_challenges
from app.mail import outbox
from app.submissions.listing import list_submissions
from app.web.http.access import Access, routes
from app.web.http.context import Context
from app.web.http.files import send_bytes

organiser, admin = routes(Access.ORGANISER, "/admin"), routes(Access.ADMIN, "/admin")


@organiser.get("")
def overview(context: Context) -> Response:
    totals, tasks = attention(context.db, context.actor)
    challenges = organised_challenges(context.db, context.actor)
    return context.page(
        "admin/overview.html",
        totals=totals,
        tasks=tasks,
        challenges=challenges,
        entered=entered_challenges(context.db, context.actor),
    )


@organiser.get("/submissions")
def submissions(
    context: Context,
    q: str = "",
    duplicates: bool = False,
    page: int = 1,
    person: Annotated[int | None, Query(ge=1, le=LARGEST_ID)] = None,
) -> Response:
    rows = list_submissions(context.db, context.actor, q, duplicates, page, person)
    return context.page(
        "admin/submissions.html", rows=rows, q=q, duplicates=duplicates, person=person
    )


@admin.get("/mail")
def unsent_mail(context: Context, q: str = "", page: int = 1) -> Response:
    rows = outbox.list_unsent(context.db, context.actor, q, page)
    return context.page("admin/mail.html", rows=rows, q=q)


@admin.post("/mail/retry")
def retry_mail(context: Context) -> Response:
    outbox.retry_all(context.db, context.actor)
    return context.done("Sending again. Reload in a few seconds.")


@admin.post("/mail/delete")
def discard_all_mail(context: Context) -> Response:
    outbox.discard_all(context.db, context.actor)
    return context.done("All waiting messages are discarded.")


@admin.post("/mail/{mail_id}/discard")
def discard_mail(context: Context, mail_id: int) -> Response:
    outbox.discard(context.db, context.actor, mail_id)
    return context.done("The message is discarded.")


@admin.get("/files")
def undeleted_files(context: Context) -> Response:
    return context.page("admin/files.html", files=failed_deletes(context.db, context.actor))


@organiser.get("/audit")
def audit_log(context: Context, q: str = "", page: int = 1) -> Response:
    rows = search_audit(context.db, context.actor, q, page)
    return context.page("admin/audit.html", rows=rows, q=q)


@organiser.get("/audit.csv")
def audit_export(context: Context, q: str = "") -> Response:
    return send_bytes(export_audit(context.db, context.actor, q), "audit.csv", "text/csv")
