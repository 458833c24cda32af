"""Uploading data and labels, and putting a label fix in force."""

from typing import Annotated

from fastapi import Form, Response

from app.catalogue.challenges import get_track, tracks_of
from app.challenges.models import MAIN_TEST_SET
from app.core.paging import page_of_list
from app.core.text import OptionalLine, Slug
from app.importing import datasets
from app.importing.removing import remove_data
from app.label_fixes.preview import preview_fix
from app.label_fixes.rescoring import put_in_force
from app.labels.reports import track_report
from app.labels.versions import LabelFix, relabelled_videos, set_aside, waiting_fixes
from app.web.http import bodies
from app.web.http.access import Access, accepts, routes
from app.web.http.context import Context, RequestContext
from app.web.http.fields import Files, uploads_of

organiser = routes(Access.ORGANISER, "/admin/c/{slug}")


@organiser.get("/data")
def data(context: Context) -> Response:
    db, challenge = context.db, context.challenge
    reports = [track_report(db, context.actor, track) for track in tracks_of(db, challenge)]
    return context.page("admin/data.html", challenge=challenge, reports=reports)


@organiser.post("/data")
@accepts(bodies.a_data_set)
def upload_dataset(context: Context, file: Files) -> Response:
    fixes = datasets.upload_dataset(context.db, context.actor, context.challenge, uploads_of(file))
    return _loaded(context, fixes)


@organiser.post("/data/{kind}")
@accepts(bodies.a_data_set)
def upload_track(
    context: Context,
    kind: str,
    train: Files,
    test: Files,
    subjects: Files,
    test_set: Annotated[Slug, Form()] = MAIN_TEST_SET,
    note: Annotated[OptionalLine, Form()] = "",
) -> Response:
    track = get_track(context.db, context.challenge, kind)
    files = datasets.TrackFiles(
        track.slug, uploads_of(train), uploads_of(test), uploads_of(subjects), test_set
    )
    return _loaded(
        context, datasets.upload_track(context.db, context.actor, context.challenge, files, note)
    )


def _loaded(context: RequestContext, fixes: list[LabelFix]) -> Response:
    if not fixes:
        return context.done("The data is checked and loaded. Compare the counts below with yours.")
    return context.done(
        "The labels are stored, but not in force yet.", _address_of(context, fixes[0])
    )


def _address_of(context: RequestContext, fix: LabelFix) -> str:
    return f"/admin/c/{context.challenge.slug}/labels/{fix.test_set_id}/{fix.number}"


def _on_to_next_fix(context: RequestContext, notice: str) -> Response:
    if waiting := waiting_fixes(context.db, context.challenge):
        return context.done(
            f"{notice} Another label fix is waiting.", _address_of(context, waiting[0])
        )
    return context.done(notice, f"/admin/c/{context.challenge.slug}/data")


@organiser.post("/data/{kind}/remove")
def remove(context: Context, kind: str) -> Response:
    remove_data(context.db, context.actor, context.challenge, kind)
    return context.done("The track's data is removed.")


@organiser.get("/labels/{test_set_id}/{number}")
def preview(context: Context, test_set_id: int, number: int, page: int = 1) -> Response:
    fix = LabelFix(test_set_id, number)
    moves = preview_fix(context.db, context.actor, context.challenge, test_set_id, number)
    previews = [(round_, page_of_list(rows, page)) for round_, rows in moves]
    return context.page(
        "admin/label_fix.html",
        challenge=context.challenge,
        previews=previews,
        number=number,
        relabelled=relabelled_videos(context.db, context.actor, fix),
        is_waiting=fix in waiting_fixes(context.db, context.challenge),
    )


@organiser.post("/labels/{test_set_id}/{number}")
def rescore(context: Context, test_set_id: int, number: int) -> Response:
    put_in_force(context.db, context.actor, context.challenge, test_set_id, number)
    return _on_to_next_fix(context, f"Label version {number} is in force, and entrants are mailed.")


@organiser.post("/labels/{test_set_id}/{number}/aside")
def put_aside(context: Context, test_set_id: int, number: int) -> Response:
    set_aside(context.db, context.actor, context.challenge, LabelFix(test_set_id, number))
    return _on_to_next_fix(context, f"Label version {number} is set aside.")
