"""Uploading, preparing and removing a challenge's data."""

from typing import Annotated

from fastapi import Form, Response

import scorer
from app.challenges.lookup import get_track, tracks_of
from app.challenges.stored_sets import test_set_names
from app.core.errors import Invalid
from app.core.tables import Json
from app.core.text import OptionalLine, OptionalParagraph, Slug
from app.datasets.name_tables import read_name_table, tracks_with_name_table
from app.importing.checks.mixed_splits import check_open_names
from app.jobs.folders import Uploads
from app.jobs.jobs import start_job, unfinished_jobs
from app.labels.reports import split_summary, track_report
from app.models.challenges import MAIN_TEST_SET
from app.models.datasets import SPLIT_TITLES, OpenSplit
from app.models.jobs import Kind
from app.organising.removing import remove_data, remove_open_split, remove_test_set
from app.preparing.dataset import Choices
from app.web.admin.jobs import follow
from app.web.http import bodies
from app.web.http.access import Access, accepts, routes
from app.web.http.context import Context, RequestContext
from app.web.http.fields import Files, uploads_of
from app.web.http.files import send_bytes
from scorer.data.split_names import folder_of_test_set

organiser = routes(Access.ORGANISER, "/admin/c/{slug}")


@organiser.get("/data")
def data(context: Context) -> Response:
    db, actor, challenge = context.db, context.actor, context.challenge
    return context.page(
        "admin/data.html",
        challenge=challenge,
        reports=[track_report(db, actor, track) for track in tracks_of(db, challenge)],
        jobs=unfinished_jobs(db, actor, challenge),
        name_tables=tracks_with_name_table(db, challenge),
        split_titles=SPLIT_TITLES,
        split_summary=split_summary,
    )


@organiser.post("/data")
@accepts(bodies.a_data_set)
def upload_dataset(context: Context, file: Files) -> Response:
    if not uploads_of(file):
        raise Invalid("Choose a file.", "file")
    return _start(context, "import", {}, {"": uploads_of(file)})


@organiser.get("/data/{track_slug}")
def upload_form(context: Context, track_slug: str) -> Response:
    return context.page(
        "admin/data_splits.html",
        challenge=context.challenge,
        track=get_track(context.db, context.challenge, track_slug),
        test_sets={name: name for name in test_set_names(context.db, context.challenge)},
    )


@organiser.post("/data/{track_slug}")
@accepts(bodies.a_data_set)
def upload_track(
    context: Context,
    track_slug: str,
    train: Files,
    val: Files,
    test: Files,
    subjects: Files,
    test_set: Annotated[Slug, Form()] = MAIN_TEST_SET,
    new_test_set: Annotated[Slug | None, Form()] = None,
    note: Annotated[OptionalLine, Form()] = "",
) -> Response:
    slug = get_track(context.db, context.challenge, track_slug).slug
    splits = {"train": train, "val": val, folder_of_test_set(new_test_set or test_set): test}
    uploads = {f"{slug}/{folder}": uploads_of(files) for folder, files in splits.items()}
    if not any(uploads.values()):
        raise Invalid("Choose training, validation or test files. Subjects go along with them.")
    findings = scorer.Findings()
    check_open_names([each.name for each in (*uploads_of(train), *uploads_of(val))], findings)
    findings.refuse_if_any()
    uploads[slug] = [scorer.Upload("subjects.csv", each.file) for each in uploads_of(subjects)]
    return _start(context, "import", {"note": note}, uploads)


@organiser.get("/prepare")
def prepare_form(context: Context) -> Response:
    tracks = [
        each
        for each in tracks_of(context.db, context.challenge)
        if each.rules.unit == "video" and not each.rules.has_events
    ]
    choices = {"": "Go by the sheet"} | {t.slug: t.name for t in tracks}
    return context.page("admin/prepare.html", challenge=context.challenge, tracks=choices)


@organiser.post("/prepare")
@accepts(bodies.a_data_set)
def prepare(
    context: Context,
    clips: Files,
    sheet: Files,
    unseen: Annotated[OptionalParagraph, Form()] = "",
    label: Annotated[OptionalLine, Form()] = "",
    seed: Annotated[int, Form(ge=0, le=10**9)] = 0,
    track: Annotated[OptionalLine, Form()] = "",
) -> Response:
    chosen = track and get_track(context.db, context.challenge, track).slug
    if not uploads_of(clips):
        raise Invalid("Choose the clips, or a zip of them.", "clips")
    if len(uploads_of(sheet)) != 1:
        raise Invalid("Choose one sheet.", "sheet")
    table = scorer.Upload("sheet.csv", uploads_of(sheet)[0].file)
    choices = Choices(unseen=unseen, label=label, seed=seed).model_dump()
    uploads = {"clips": uploads_of(clips), "sheet": [table]}
    return _start(context, "prepare", {"choices": choices, "track": chosen}, uploads)


def _start(context: RequestContext, kind: Kind, arguments: Json, uploads: Uploads) -> Response:
    job = start_job(context.db, context.actor, context.challenge, kind, arguments, uploads)
    return follow(context, job)


@organiser.get("/data/{track_slug}/names.csv")
def name_table(context: Context, track_slug: str) -> Response:
    content = read_name_table(context.db, context.actor, context.challenge, track_slug)
    return send_bytes(content, f"{context.challenge.slug}-{track_slug}-names.csv", "text/csv")


@organiser.post("/data/{track_slug}/remove")
def remove(context: Context, track_slug: str) -> Response:
    remove_data(context.db, context.actor, context.challenge, track_slug)
    return context.done("The track's data is removed.")


@organiser.post("/data/{track_slug}/splits/{split}/remove")
def remove_one_split(context: Context, track_slug: str, split: OpenSplit) -> Response:
    remove_open_split(context.db, context.actor, context.challenge, track_slug, split)
    return context.done(f"The {SPLIT_TITLES[split]} is removed.")


@organiser.post("/data/{track_slug}/test-sets/{test_set}/remove")
def remove_one_test_set(context: Context, track_slug: str, test_set: str) -> Response:
    remove_test_set(context.db, context.actor, context.challenge, track_slug, test_set)
    return context.done("The test set is removed.")
