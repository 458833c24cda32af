"""The page of an import or a rescoring: its progress, its question or its failure."""

from fastapi import Response

from app.core.tables import Json
from app.jobs.jobs import cancel_job, get_job, go_ahead
from app.models.jobs import Job
from app.web.http.access import Access, routes
from app.web.http.context import Context, RequestContext

organiser = routes(Access.ORGANISER, "/admin/c/{slug}/jobs")


@organiser.get("/{job_id}")
def show(context: Context, job_id: int) -> Response:
    job = get_job(context.db, context.actor, context.challenge, job_id)
    if job.state == "done":
        # A Stop that came too late has led back here, and must not pass for done.
        too_late = f"{context.failure.message} " if context.failure else ""
        return lead_on(context, job.outcome | {"message": too_late + job.outcome["message"]})
    return context.page("admin/job.html", challenge=context.challenge, job=job)


@organiser.post("/{job_id}")
def agree(context: Context, job_id: int) -> Response:
    return follow(context, go_ahead(context.db, context.actor, context.challenge, job_id))


@organiser.post("/{job_id}/cancel")
def cancel(context: Context, job_id: int) -> Response:
    cancel_job(context.db, context.actor, context.challenge, job_id)
    return lead_on(
        context, {"message": "That work is discarded. This page shows what is loaded.", "fix": None}
    )


def follow(context: RequestContext, job: Job) -> Response:
    """Redirects to what a finished job has led to, or else to the job's own page."""
    if job.state == "done":
        return lead_on(context, job.outcome)
    return context.done(to=f"/admin/c/{context.challenge.slug}/jobs/{job.id}")


def lead_on(context: RequestContext, outcome: Json) -> Response:
    page = "labels/{}/{}".format(*outcome["fix"]) if outcome["fix"] else "data"
    return context.done(outcome["message"], f"/admin/c/{context.challenge.slug}/{page}")
