"""Fetches one file with a progress bar, resumes it, and checks its SHA-256."""

import hashlib
from pathlib import Path

from fera.connection import Connection
from fera.display import plain
from fera.errors import PortalError
from fera.status import Extra, Offer

_PARTIAL_CONTENT = 206


def fetch(connection: Connection, path: str, offer: Offer | Extra, target: Path) -> None:
    """Saves a released file as `target`, unless that holds it already."""
    assert offer.sha256 is not None
    if target.is_file() and _sha256(target) == offer.sha256:
        return
    # Named after the hash, so that a partial download of an older file is never continued.
    part = target.with_name(f"{target.name}.{Path(offer.sha256).name[:12]}.part")
    target.parent.mkdir(parents=True, exist_ok=True)
    part.touch()
    connection.retrying(
        lambda: _continue(connection, path, part, target.name, offer.size or 0),
        progress=lambda: part.stat().st_size,
    )
    if _sha256(part) != offer.sha256:
        part.unlink()
        raise PortalError(f"{target.name} does not match its SHA-256. Run this again.")
    part.replace(target)


def _continue(connection: Connection, path: str, part: Path, name: str, size: int) -> None:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import DownloadColumn, Progress, TransferSpeedColumn

    had = part.stat().st_size
    if had >= size:
        return
    headers = {"Range": f"bytes={had}-"} if had else {}
    columns = (*Progress.get_default_columns(), DownloadColumn(), TransferSpeedColumn())
    # In a notebook Rich would ask for ipywidgets, so the bar is drawn only on a terminal.
    console = Console(stderr=True, force_jupyter=False)
    is_hidden = not console.file.isatty()
    with (
        connection.stream("GET", path, headers=headers) as response,
        part.open("ab" if response.status_code == _PARTIAL_CONTENT else "wb") as file,
        Progress(*columns, console=console, transient=True, disable=is_hidden) as progress,
    ):
        bar = progress.add_task(escape(plain(name)), total=size, completed=file.tell())
        for chunk in response.iter_bytes():
            progress.advance(bar, file.write(chunk))


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
