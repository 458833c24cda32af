"""Reading and signing the EULA."""

from typing import Annotated

from fastapi import Form, Response, UploadFile

from app.core.files import DOCUMENT_BYTES
from app.eula.gate import latest_agreement
from app.eula.signing import signed_copy, upload_signed
from app.eula.versions import get_version
from app.web import bodies
from app.web.access import Access, accepts, routes
from app.web.downloads import send_bytes, send_file
from app.web.visit import Visiting

public, signed_in = routes(Access.PUBLIC, "/c/{slug}/eula"), routes(Access.SIGNED_IN)
SIGNATURE_LINES = ("Name", "Institution", "Country", "Place and date", "Signature")


@public.get("")
def read_eula(visit: Visiting, version: int | None = None) -> Response:
    challenge, user_id = visit.challenge, visit.actor.id
    return visit.page(
        "challenge/eula.html",
        challenge=challenge,
        eula=get_version(visit.db, challenge, version),
        current_number=get_version(visit.db, challenge).number,
        agreement=latest_agreement(visit.db, user_id, challenge) if user_id else None,
        lines=SIGNATURE_LINES,
        most_bytes=DOCUMENT_BYTES,
    )


@public.get("/download")
def download_eula(visit: Visiting) -> Response:
    challenge = visit.challenge
    eula = get_version(visit.db, challenge)
    title = f"{challenge.name}: End User License Agreement, version {eula.number}"
    lines = (f"{label + ':':<16}{'_' * 44}\n" for label in SIGNATURE_LINES)
    text = "\n\n".join([title, eula.text + "\n", *lines])
    return send_bytes(text, f"{challenge.slug}-eula-{eula.number}.txt", "text/plain")


@signed_in.post("/c/{slug}/eula")
@accepts(bodies.a_document)
def upload_eula(visit: Visiting, version: Annotated[int, Form()], file: UploadFile) -> Response:
    upload_signed(visit.db, visit.actor, visit.challenge, version, file.file)
    return visit.done("Thank you. An organiser will review your signed copy.")


@signed_in.get("/agreements/{agreement_id}/file")
def signed_file(visit: Visiting, agreement_id: int) -> Response:
    return send_file(visit, signed_copy(visit.db, visit.actor, agreement_id), inline=True)
