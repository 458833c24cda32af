"""Sends files: resumable, and in a way that lets none of them run script."""

import re
from itertools import chain
from urllib.parse import quote

from fastapi import HTTPException, Response
from fastapi.responses import StreamingResponse

from app.core.errors import Forbidden
from app.core.files import Download, read_file
from app.leaderboard.exports import MEDIA_TYPES, result_as_latex
from app.models.challenges import Round
from app.submissions.receipts import Receipt
from app.web.http.context import RequestContext

_INERT = "default-src 'none'; sandbox; frame-ancestors 'self'"


def send_bytes(content: bytes | str, name: str, media_type: str) -> Response:
    return Response(content, media_type=media_type, headers=_headers(name, inline=False))


def send_latex(round_: Round, receipt: Receipt) -> Response:
    if not receipt.result:
        raise Forbidden("Scores are shown when this phase closes.")
    table = result_as_latex(round_, receipt.result, receipt.part)
    if receipt.private_result:
        table = f"{result_as_latex(round_, receipt.private_result, 'private')}\n{table}"
    return send_bytes(table, f"submission-{receipt.id}.tex", MEDIA_TYPES["tex"])


def send_file(context: RequestContext, download: Download, inline: bool = False) -> Response:
    file = download.file
    headers = _headers(download.name, inline) | {
        "Accept-Ranges": "bytes",
        "ETag": f'"{file.sha256}"',
    }
    span = _requested_span(context, file.size, headers["ETag"])
    if span:
        headers["Content-Range"] = f"bytes {span.start}-{span.stop - 1}/{file.size}"
    status, headers["Content-Length"] = (206, str(len(span))) if span else (200, str(file.size))
    if context.request.method == "HEAD":
        return Response(None, status, headers, file.media_type)
    chunks = read_file(context.site, file.key, span or range(file.size))
    # Reading ahead turns a storage fault into an error reply, not a download that stops short.
    return StreamingResponse(chain([next(chunks, b"")], chunks), status, headers, file.media_type)


def _headers(name: str, inline: bool) -> dict[str, str]:
    plain = re.sub(r"[^A-Za-z0-9._-]", "_", name)
    disposition = f'{"inline" if inline else "attachment"}; filename="{plain}"'
    if plain != name:
        disposition += f"; filename*=UTF-8''{quote(name, safe='')}"
    return {"Content-Disposition": disposition, "Content-Security-Policy": _INERT}


def _requested_span(context: RequestContext, size: int, etag: str) -> range | None:
    """Reads a request for one range of bytes. Any other is answered with the whole file."""
    headers = context.request.headers
    found = re.fullmatch(r"bytes=(\d{0,18})-(\d{0,18})", headers.get("range", ""))
    if not found or not any(found.groups()) or headers.get("if-range", etag) != etag:
        return None
    first, last = found.groups()
    start = int(first) if first else max(size - int(last), 0)
    span = range(start, min(int(last) + 1, size) if first and last else size)
    if not span:
        raise HTTPException(
            416, "The file ends before this range.", {"Content-Range": f"bytes */{size}"}
        )
    return span
