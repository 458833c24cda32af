"""Uploading data and labels, and putting a label fix in force."""

from typing import Annotated

from fastapi import Form, Response

from app.challenges.catalogue import tracks_of
from app.challenges.models import MAIN_TEST_SET, TrackKind
from app.core.paging import page_of_list
from app.core.text import OptionalLine, Slug
from app.evaluation.reports import track_report
from app.evaluation.versions import LabelFix, relabelled_videos, set_aside, waiting_fixes
from app.leaderboard.analysis import preview_fix
from app.organising import importing
from app.organising.challenge import remove_data
from app.submissions.rescoring import put_in_force
from app.web import bodies
from app.web.access import Access, accepts, routes
from app.web.fields import Files, uploads_of
from app.web.visit import Visit, Visiting

organiser = routes(Access.ORGANISER, "/admin/c/{slug}")


@organiser.get("/data")
def data(visit: Visiting) -> Response:
    db, challenge = visit.db, visit.challenge
    reports = [track_report(db, visit.actor, track) for track in tracks_of(db, challenge)]
    return visit.page("admin/data.html", challenge=challenge, reports=reports)


@organiser.post("/data")
@accepts(bodies.a_data_set)
def upload_dataset(visit: Visiting, file: Files) -> Response:
    fixes = importing.upload_dataset(visit.db, visit.actor, visit.challenge, uploads_of(file))
    return _loaded(visit, fixes)


@organiser.post("/data/{kind}")
@accepts(bodies.a_data_set)
def upload_track(
    visit: Visiting,
    kind: TrackKind,
    train: Files,
    test: Files,
    subjects: Files,
    test_set: Annotated[Slug, Form()] = MAIN_TEST_SET,
    note: Annotated[OptionalLine, Form()] = "",
) -> Response:
    files = importing.TrackFiles(
        kind, uploads_of(train), uploads_of(test), uploads_of(subjects), test_set
    )
    return _loaded(
        visit, importing.upload_track(visit.db, visit.actor, visit.challenge, files, note)
    )


def _loaded(visit: Visit, fixes: list[LabelFix]) -> Response:
    if not fixes:
        return visit.done("The data is checked and loaded. Compare the counts below with yours.")
    return visit.done("The labels are stored, but not in force yet.", _address_of(visit, fixes[0]))


def _address_of(visit: Visit, fix: LabelFix) -> str:
    return f"/admin/c/{visit.challenge.slug}/labels/{fix.test_set_id}/{fix.number}"


def _on_to_next_fix(visit: Visit, notice: str) -> Response:
    if waiting := waiting_fixes(visit.db, visit.challenge):
        return visit.done(f"{notice} Another label fix is waiting.", _address_of(visit, waiting[0]))
    return visit.done(notice, f"/admin/c/{visit.challenge.slug}/data")


@organiser.post("/data/{kind}/remove")
def remove(visit: Visiting, kind: TrackKind) -> Response:
    remove_data(visit.db, visit.actor, visit.challenge, kind)
    return visit.done("The track's data is removed.")


@organiser.get("/labels/{test_set_id}/{number}")
def preview(visit: Visiting, test_set_id: int, number: int, page: int = 1) -> Response:
    fix = LabelFix(test_set_id, number)
    moves = preview_fix(visit.db, visit.actor, visit.challenge, test_set_id, number)
    previews = [(round_, page_of_list(rows, page)) for round_, rows in moves]
    return visit.page(
        "admin/label_fix.html",
        challenge=visit.challenge,
        previews=previews,
        number=number,
        relabelled=relabelled_videos(visit.db, visit.actor, fix),
        is_waiting=fix in waiting_fixes(visit.db, visit.challenge),
    )


@organiser.post("/labels/{test_set_id}/{number}")
def rescore(visit: Visiting, test_set_id: int, number: int) -> Response:
    put_in_force(visit.db, visit.actor, visit.challenge, test_set_id, number)
    return _on_to_next_fix(visit, f"Label version {number} is in force, and entrants are mailed.")


@organiser.post("/labels/{test_set_id}/{number}/aside")
def put_aside(visit: Visiting, test_set_id: int, number: int) -> Response:
    set_aside(visit.db, visit.actor, visit.challenge, LabelFix(test_set_id, number))
    return _on_to_next_fix(visit, f"Label version {number} is set aside.")
