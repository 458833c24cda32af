"""Reading and signing the EULA."""

from typing import Annotated

from fastapi import Form, Response, UploadFile

from app.core.files import DOCUMENT_BYTES
from app.eula.gate import latest_agreement
from app.eula.paper import claim_paper_copy, waiting_copy
from app.eula.signing import signed_copy, upload_signed
from app.eula.versions import get_version
from app.web.http import bodies
from app.web.http.access import Access, accepts, routes
from app.web.http.context import Context
from app.web.http.files import send_bytes, send_file

public, signed_in = routes(Access.PUBLIC, "/c/{slug}/eula"), routes(Access.SIGNED_IN)
SIGNATURE_LINES = ("Name", "Institution", "Country", "Place and date", "Signature")


@public.get("")
def read_eula(context: Context, version: int | None = None) -> Response:
    challenge, user_id = context.challenge, context.actor.id
    return context.page(
        "challenge/eula.html",
        challenge=challenge,
        eula=get_version(context.db, challenge, version),
        current_number=get_version(context.db, challenge).number,
        agreement=latest_agreement(context.db, user_id, challenge) if user_id else None,
        paper_copy=waiting_copy(context.db, context.actor, challenge) if user_id else None,
        lines=SIGNATURE_LINES,
        most_bytes=DOCUMENT_BYTES,
    )


@public.get("/download")
def download_eula(context: Context) -> Response:
    challenge = context.challenge
    eula = get_version(context.db, challenge)
    title = f"{challenge.name}: End User License Agreement, version {eula.number}"
    lines = (f"{label + ':':<16}{'_' * 44}\n" for label in SIGNATURE_LINES)
    text = "\n\n".join([title, eula.text + "\n", *lines])
    return send_bytes(text, f"{challenge.slug}-eula-{eula.number}.txt", "text/plain")


@signed_in.post("/c/{slug}/eula")
@accepts(bodies.a_document)
def upload_eula(context: Context, version: Annotated[int, Form()], file: UploadFile) -> Response:
    upload_signed(context.db, context.actor, context.challenge, version, file.file)
    return context.done("Thank you. An organiser will review your signed copy.")


@signed_in.post("/account/paper-eulas/{slug}")
def claim_copy(context: Context) -> Response:
    claim_paper_copy(context.db, context.actor, context.challenge)
    return context.done(
        "Thank you. An organiser will compare your name with the copy.",
        f"/c/{context.challenge.slug}/dashboard",
    )


@signed_in.get("/agreements/{agreement_id}/file")
def signed_file(context: Context, agreement_id: int) -> Response:
    return send_file(context, signed_copy(context.db, context.actor, agreement_id), inline=True)
