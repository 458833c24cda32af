"""Fetches a zip with a progress bar, resumes it, and checks its SHA-256."""

import hashlib
import json
import time
from pathlib import Path
from typing import Any

import httpx2
from rich.console import Console
from rich.markup import escape
from rich.progress import DownloadColumn, Progress, TransferSpeedColumn

from app.client.connection import RETRY_PAUSES, ClientError, Portal


def fetch(portal: Portal, track: dict[str, Any], offer: dict[str, Any], folder: Path) -> Path:
    target = folder / Path(offer["name"]).name
    if target.exists() and _sha256(target) == offer["sha256"]:
        return target
    # Named after the content, so that a part of an older zip is never continued.
    part = target.with_name(f"{target.name}.{Path(offer['sha256']).name[:12]}.part")
    folder.mkdir(parents=True, exist_ok=True)
    part.touch()
    pauses = list(RETRY_PAUSES)
    while (had := part.stat().st_size) < offer["size"]:
        try:
            _continue(portal, track, offer, part)
            break
        except httpx2.TransportError as error:
            if part.stat().st_size > had:
                pauses = list(RETRY_PAUSES)
            if not pauses:
                raise portal.unreachable(error) from None
            time.sleep(pauses.pop(0))
    if _sha256(part) != offer["sha256"]:
        part.unlink()
        raise ClientError(f"{target.name} does not match its SHA-256. Run this again.")
    return part.replace(target)


def fetch_manifest(portal: Portal, track: dict[str, Any], folder: Path) -> Path:
    path = portal.track_path(track["track"], "manifest")
    manifest = portal.call("GET", path, params={"phase": track["phase"]})
    target = folder / Path(f"manifest-{track['track']}.json").name
    target.write_text(json.dumps(manifest, indent=1), "utf-8")
    return target


def _continue(portal: Portal, track: dict[str, Any], offer: dict[str, Any], part: Path) -> None:
    had = part.stat().st_size
    path = portal.track_path(track["track"], f"downloads/{offer['split']}")
    headers = {"Range": f"bytes={had}-"} if had else {}
    columns = (*Progress.get_default_columns(), DownloadColumn(), TransferSpeedColumn())
    with (
        portal.stream(path, params={"phase": track["phase"]}, headers=headers) as response,
        part.open("ab" if response.status_code == httpx2.codes.PARTIAL_CONTENT else "wb") as file,
        Progress(*columns, console=Console(stderr=True), transient=True) as progress,
    ):
        bar = progress.add_task(escape(offer["name"]), total=offer["size"], completed=file.tell())
        for chunk in response.iter_bytes():
            progress.advance(bar, file.write(chunk))


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
