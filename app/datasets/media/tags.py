"""Copies media without their tags, which often name the person or the expression."""

from collections.abc import Mapping
from pathlib import Path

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

    Every copy is decoded, and refused unless it is as long as its original.
    """
    copies = {
        path: folder / stripped_name(hash_ + path.suffix.lower()) for path, hash_ in sha256.items()
    }
    sources = {copy: path for path, copy in copies.items()}

    def write(copy: Path) -> str:
        strip_tags(sources[copy], copy)
        return hash_of(copy)

    written = dict(in_threads(write, list(sources), "Removing tags", progress))
    decoded = decoded_lengths(written, scratch, "Checking the copies", progress)
    findings = Findings()
    for path, copy in copies.items():
        if decoded[copy] != lengths[path]:
            findings.add(_NOT_COPIED, path.name)
    findings.refuse_if_any()
    return copies


def strip_tags(source: Path, target: Path) -> None:
    """Writes a copy whose bytes depend on the source's alone. It is empty if none can be made."""
    import av

    try:
        if scorer.is_image_file(source.name):
            target.write_bytes(without_tags(source))
        else:
            _copy_streams(source, target)
    except (av.FFmpegError, ValueError) as error:
        if isinstance(error, OSError):
            raise
        target.write_bytes(b"")


def _copy_streams(source: Path, target: Path) -> None:
    """Copies picture and sound packet by packet. Tags, chapters and other streams stay behind."""
    import av

    from baseline.video import open_container

    # Without this flag, muxers write their own version, the time or random ids.
    exact = {"fflags": "+bitexact"}
    with (
        open_container(source) as original,
        av.open(str(target.absolute()), "w", container_options=exact) as copy,
    ):
        # An audio file's only picture is its cover.
        pictures = original.streams.video[:1] if scorer.is_video_file(source.name) else ()
        kept = [*pictures, *original.streams.audio]
        streams = {}
        for stream in kept:
            streams[stream.index] = copy.add_stream_from_template(stream, opaque=True)
            streams[stream.index].time_base = stream.time_base
        for packet in original.demux(kept):
            if packet.size:
                packet.stream = streams[packet.stream.index]
                copy.mux(packet)
