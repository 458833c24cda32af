"""Unpacks a downloaded zip, and keeps the unpacked files in step with it."""

import json
import zipfile
from contextlib import suppress
from pathlib import Path

from fera.errors import PortalError


def unpack(archive: Path, sha256: str, name: str) -> None:
    """Unpacks `archive` beside itself. Run again, it only restores the files that are missing.

    It replaces what was last unpacked under this `name`, so that two test sets never mix.
    """
    folder = archive.parent.resolve()
    record = folder / ".fera" / Path(f"{name}.json").name
    earlier = json.loads(record.read_text("utf-8")) if record.exists() else {}
    is_same = earlier.get("sha256") == sha256
    try:
        with zipfile.ZipFile(archive) as opened:
            files = opened.namelist()
            wanted = [file for file in files if not (is_same and (folder / file).exists())]
            if not wanted:
                return
            for file in set(earlier.get("files", ())) - set(files):
                _remove(folder, file)
            # Until unpacking ends, the record must not list a file that may be half written.
            _write(record, "", files)
            opened.extractall(folder, wanted)
    except zipfile.BadZipFile as error:
        raise PortalError(f"{archive} cannot be unpacked: {error}.") from None
    _write(record, sha256, files)


def _write(record: Path, sha256: str, files: list[str]) -> None:
    record.parent.mkdir(exist_ok=True)
    draft = record.with_suffix(".part")
    draft.write_text(json.dumps({"sha256": sha256, "files": files}), "utf-8")
    draft.replace(record)


def _remove(folder: Path, file: str) -> None:
    path = (folder / file).resolve()
    if path.is_relative_to(folder) and path.is_file():
        path.unlink()
        with suppress(OSError):  # The folder holds other files.
            path.parent.rmdir()
