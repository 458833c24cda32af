"""Adding and removing extra files and links."""

from typing import Annotated

from fastapi import Form, Response

from app.challenges.stored_sets import test_set_names
from app.core.errors import Invalid
from app.datasets import extras
from app.labels.extra_files import refuse_labels_in
from app.web.http import bodies
from app.web.http.access import Access, accepts, routes
from app.web.http.context import Context
from app.web.http.fields import Files, uploads_of

organiser = routes(Access.ORGANISER, "/admin/c/{slug}/extras")


@organiser.get("")
def list_extras(context: Context) -> Response:
    db, challenge = context.db, context.challenge
    releases = {name: f"With the test set “{name}”" for name in test_set_names(db, challenge)}
    return context.page(
        "admin/extras.html",
        challenge=challenge,
        extras=extras.offered_extras(db, context.actor, challenge),
        releases={"": "With the training data"} | releases,
    )


@organiser.post("/files")
@accepts(bodies.a_data_set)
def add_file(
    context: Context, file: Files, test_set: Annotated[extras.Release, Form()] = ""
) -> Response:
    if len(uploads := uploads_of(file)) != 1:
        raise Invalid("Choose one file.", "file")
    refuse_labels_in(context.db, context.actor, context.challenge, uploads[0])
    name, content = uploads[0].name, uploads[0].file
    extras.upload_extra(context.db, context.actor, context.challenge, name, content, test_set)
    return context.done("The file is added.")


@organiser.post("/links")
def add_link(context: Context, link: Annotated[extras.NewLink, Form()]) -> Response:
    extras.add_link(context.db, context.actor, context.challenge, link)
    return context.done("The link is added.")


@organiser.post("/{extra_id}/remove")
def remove(context: Context, extra_id: int) -> Response:
    extras.remove_extra(context.db, context.actor, context.challenge, extra_id)
    return context.done("It is removed.")
