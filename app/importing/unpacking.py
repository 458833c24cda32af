"""Lays an organiser's uploads out as a data set folder."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import scorer
from app.core.chunks import CHUNK
from app.core.errors import Invalid, TooLarge
from app.core.formats import readable_size
from app.core.progress import Progress, reported

MOST_FILES = 200_000
_ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".7z", ".rar")
_CLASHES = (FileExistsError, NotADirectoryError, IsADirectoryError)


def unpack(
    uploads: Sequence[scorer.Upload], folder: Path, most_bytes: int, progress: Progress
) -> None:
    """Opens archives and copies other files. Links and paths that climb are not followed."""
    room, count = most_bytes, 0
    for upload in uploads:
        try:
            files = _files_in(upload, most_bytes)
            room, count = room - sum(file.size for file in files), count + len(files)
            if room < 0 or count > MOST_FILES:
                raise _too_large(most_bytes)
            for file in reported(files, f"Unpacking {upload.name}", progress):
                _write(folder, file)
        except scorer.Refused as refusal:
            (problem,) = refusal.problems
            if problem.code == "too_large":
                raise _too_large(most_bytes) from None
            named = replace(problem, message=f"{upload.name}: {problem.message}")
            raise scorer.Refused([named]) from None


def _too_large(most_bytes: int) -> TooLarge:
    limit = f"{readable_size(most_bytes)} or {MOST_FILES:,} files"
    return TooLarge(f"Unpacked, this is over the limit of {limit}. Import it as a folder.")


def _files_in(upload: scorer.Upload, most_bytes: int) -> list[scorer.InputFile]:
    if upload.name.lower().endswith(_ARCHIVES):
        return scorer.read_archive(upload.file, most_files=MOST_FILES, most_bytes=most_bytes)

    def chunks() -> Iterator[bytes]:
        upload.file.seek(0)
        return iter(partial(upload.file.read, CHUNK), b"")

    return [scorer.InputFile(upload.name, upload.file.seek(0, 2), chunks, is_text=False)]


def _write(folder: Path, file: scorer.InputFile) -> None:
    name = file.path.replace("\\", "/")
    parts = [part.replace(":", "_").replace("\0", "") for part in name.split("/")]
    parts = [part for part in parts if part.strip(".")]
    if not parts or "__MACOSX" in parts or parts[-1].startswith("."):
        return
    if len(parts) > 20 or any(len(part.encode(errors="replace")) > 200 for part in parts):
        raise Invalid(f"The name {name[:80]}… is too long. Shorten it.")
    path = folder.joinpath(*parts)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as copy:
            copy.writelines(file.chunks())
    except _CLASHES:
        raise Invalid(f"{name} occurs twice in what you uploaded. Keep one.") from None
