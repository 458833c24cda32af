"""Copies media without their tags, which often name the person or the expression."""

import shutil
from collections.abc import Mapping
from pathlib import Path

import numpy as np

import scorer
from app.core.progress import Progress, in_threads
from app.datasets.media.decoding import decoded_lengths, hash_of
from app.datasets.media.images import CONVERTED, without_tags
from scorer import Fault, Findings

_NOT_COPIED = Fault(
    "tags_not_removed",
    "A file cannot be copied without its tags and still decode as before",
    "Convert it to a common form: MP4 for video, PNG or JPEG for images, WAV for audio.",
)
_LONGEST_SOUND_BLOCK = 4096  # In samples, as Vorbis allows.


def stripped_name(name: str) -> str:
    """Gives the name of a file's copy, which is a PNG for images in the rarer formats."""
    stem, _, ending = name.rpartition(".")
    return f"{stem}.png" if f".{ending.lower()}" in CONVERTED else name


def stripped_copies(
    sha256: Mapping[Path, str],
    lengths: Mapping[Path, int],
    folder: Path,
    scratch: Path,
    progress: Progress,
) -> dict[Path, Path]:
    """Copies each distinct file into `folder`.

    Every copy is decoded, and refused unless it is as long as its original and starts with the
    same upright picture.
    """
    copies = {
        path: folder / stripped_name(hash_ + path.suffix.lower()) for path, hash_ in sha256.items()
    }
    sources = {copy: path for path, copy in copies.items()}

    def write(copy: Path) -> str | None:
        strip_tags(sources[copy], copy)
        return hash_of(copy) if _looks_the_same(sources[copy], copy) else None

    written = in_threads(write, list(sources), "Removing tags", progress)
    hashes = {copy: hash_ for copy, hash_ in written if hash_}
    decoded = decoded_lengths(hashes, scratch, "Checking the copies", progress)
    findings = Findings()
    for path, copy in copies.items():
        if not _is_as_long(path, lengths[path], decoded.get(copy, 0)):
            findings.add(_NOT_COPIED, path.name)
    findings.refuse_if_any()
    return copies


def _is_as_long(path: Path, length: int, copied: int) -> bool:
    # A copy of sound may end on a whole block, where the original says to stop within it.
    slack = _LONGEST_SOUND_BLOCK if scorer.is_audio_file(path.name) else 0
    return copied > 0 and 0 <= copied - length <= slack


def _looks_the_same(source: Path, copy: Path) -> bool:
    """Compares the first pictures, as a player would show them."""
    from baseline.errors import BaselineError
    from baseline.video import frames

    if not (scorer.is_video_file(source.name) or scorer.is_image_file(source.name)):
        return True
    try:
        before, after = (next(frames(path)).rgb().astype(np.int16) for path in (source, copy))
    except BaselineError:
        return False
    # Converting an image's colours may round them.
    return before.shape == after.shape and bool(np.abs(before - after).mean() <= 1)


def strip_tags(source: Path, target: Path) -> None:
    """Writes a copy whose bytes depend on the source's alone. It is empty if none can be made."""
    import av

    from app.datasets.media.streams import copy_streams

    try:
        if scorer.is_image_file(source.name):
            target.write_bytes(without_tags(source))
        elif scorer.is_media_file(source.name):
            copy_streams(source, target)
        else:
            shutil.copyfile(source, target)
    except (av.FFmpegError, ValueError) as error:
        if isinstance(error, OSError):
            raise
        target.write_bytes(b"")
