"""Decodes media files, to prove them whole and to count their frames."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import scorer
from app.core.files import sha256_of
from app.core.progress import Progress, in_threads, reported
from app.datasets.media.finding import Media
from scorer import Fault, Findings

UNREADABLE = Fault("unreadable_video", "A file does not decode", "Use an intact copy.")


def decoded_length(path: Path) -> int:
    """Counts the frames that decode, or for audio the samples. A damaged file has 0.

    A companion file is not decoded, and counts as 1.
    """
    if not scorer.is_media_file(path.name):
        return 1
    import av

    from baseline.errors import BaselineError
    from baseline.video import count_frames, open_container

    try:
        if scorer.is_video_file(path.name) or scorer.is_image_file(path.name):
            return count_frames(path)
        with open_container(path) as container:
            sound = container.streams.audio[:1]
            return sum(frame.samples for stream in sound for frame in container.decode(stream))
    except (BaselineError, av.FFmpegError):
        return 0


def hash_of(path: Path) -> str:
    with path.open("rb") as file:
        return sha256_of(file)


def check_media(media: Media, scratch: Path, findings: Findings, progress: Progress) -> None:
    """Hashes and decodes every file, and notes the outcome in `media`."""
    paths = list(media.by_name.values())
    media.sha256 = {path: hash_of(path) for path in reported(paths, "Reading media", progress)}
    media.lengths = decoded_lengths(media.sha256, scratch, "Decoding media", progress)
    for video, files in media.files.items():
        hashes = [media.sha256[path] for _, path in sorted(files.items())]
        # Two clips may well have one short transcript, and still be different clips.
        if all(name.startswith("transcripts/") for name in files):
            hashes.append(video)
        joined = hashlib.sha256(" ".join(hashes).encode()).hexdigest()
        media.fingerprints[video] = hashes[0] if len(hashes) == 1 else joined
        if damaged := [path.name for path in files.values() if not media.lengths[path]]:
            findings.add(UNREADABLE, video, scorer.listed(damaged, 3))


def decoded_lengths(
    sha256: Mapping[Path, str], scratch: Path, step: str, progress: Progress
) -> dict[Path, int]:
    """Decodes each distinct file once.

    Lengths are written down as they come, so work that was interrupted, or that stopped to ask
    a question, does not start again from nothing.
    """
    journal = scratch / "tmp-decoded" / "lengths"
    journal.parent.mkdir(mode=0o700, exist_ok=True)
    journal.touch(mode=0o600)
    keys = {path: hash_ + path.suffix.lower() for path, hash_ in sha256.items()}
    with journal.open("a+", buffering=1, encoding="ascii") as file:
        file.seek(0)
        # A line that a kill cut short lacks its last word.
        lines = (line.split() for line in file)
        known = {line[0]: int(line[1]) for line in lines if line[2:] == ["whole"]}
        new = {key: path for path, key in keys.items() if key not in known}
        for path, length in in_threads(decoded_length, list(new.values()), step, progress):
            known[keys[path]] = length
            if length:
                file.write(f"{keys[path]} {length} whole\n")
    return {path: known[key] for path, key in keys.items()}
