"""What needs attention, all submissions, unsent mail and the audit log."""

from fastapi import Response

from app.challenges.catalogue import list_challenges
from app.mail import outbox
from app.organising import oversight
from app.submissions.listing import list_submissions
from app.web.access import Access, routes
from app.web.downloads import send_bytes
from app.web.visit import Visiting

organiser = routes(Access.ORGANISER, "/admin")


@organiser.get("")
def overview(visit: Visiting) -> Response:
    totals, tasks = oversight.attention(visit.db, visit.actor)
    challenges = list_challenges(visit.db, visit.actor)
    return visit.page("admin/overview.html", totals=totals, tasks=tasks, challenges=challenges)


@organiser.get("/submissions")
def submissions(visit: Visiting, q: str = "", duplicates: bool = False, page: int = 1) -> Response:
    rows = list_submissions(visit.db, visit.actor, q, duplicates, page)
    return visit.page("admin/submissions.html", rows=rows, q=q, duplicates=duplicates)


@organiser.get("/mail")
def unsent_mail(visit: Visiting, q: str = "", page: int = 1) -> Response:
    rows = outbox.list_unsent(visit.db, visit.actor, q, page)
    return visit.page("admin/mail.html", rows=rows, q=q)


@organiser.post("/mail/retry")
def retry_mail(visit: Visiting) -> Response:
    outbox.retry_all(visit.db, visit.actor)
    return visit.done("Sending again. Reload in a few seconds.")


@organiser.post("/mail/delete")
def discard_all_mail(visit: Visiting) -> Response:
    outbox.discard_all(visit.db, visit.actor)
    return visit.done("All waiting messages are discarded.")


@organiser.post("/mail/{mail_id}/discard")
def discard_mail(visit: Visiting, mail_id: int) -> Response:
    outbox.discard(visit.db, visit.actor, mail_id)
    return visit.done("The message is discarded.")


@organiser.get("/audit")
def audit_log(visit: Visiting, q: str = "", page: int = 1) -> Response:
    rows = oversight.search_audit(visit.db, visit.actor, q, page)
    return visit.page("admin/audit.html", rows=rows, q=q)


@organiser.get("/audit.csv")
def audit_export(visit: Visiting, q: str = "") -> Response:
    return send_bytes(oversight.export_audit(visit.db, visit.actor, q), "audit.csv", "text/csv")
