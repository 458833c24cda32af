"""Builds the zips that participants download.

Nothing an organiser uploaded is passed on as it came. A zip is put together from the media, under
their ids, and from texts that are written afresh, so a stray file or folder name cannot leak.
"""

import hashlib
import json
import shutil
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO

import scorer
from app.core.chunks import CHUNK
from app.core.formats import csv_table
from app.core.progress import Progress, reported
from app.datasets.media.finding import Media
from app.datasets.media.tags import stripped_copies, stripped_name
from app.datasets.part_column import part_column
from app.datasets.splits import LabelledVideos


def training_texts(track: str, name: str, split: LabelledVideos) -> dict[str, bytes]:
    """Writes what a training or validation zip holds beside the media."""
    rules = split.truth.rules
    texts = {
        f"{track}/{name}/{video}/{file_name}": content
        for video, file_name, content in scorer.label_files(split.truth)
    }
    if split.subjects and not split.subjects.unsplit:
        texts[f"{track}/subjects.csv"] = _public_subjects(split.subjects)
    if rules != scorer.presets().get(track):
        texts[f"{track}/protocol.json"] = json.dumps(rules.to_dict()).encode()
    return texts


def _public_subjects(subjects: scorer.Subjects) -> bytes:
    """Leaves the test videos out. Both zips hold the same table, as they unpack into one folder."""
    # If the parts are drawn by subject, a training video's `part` would reveal that of its
    # subject's test videos.
    columns = dict(subjects.columns)
    columns.pop(part_column(subjects) or "", None)
    rows = [
        (video, subject, name, *(column.get(video, "") for column in columns.values()))
        for name, videos in (("train", subjects.train), ("val", subjects.val))
        for video, subject in videos.items()
    ]
    return csv_table(("video", "subject", "split", *columns), sorted(rows), is_data=True)


def digest_of(texts: Mapping[str, bytes]) -> str:
    """Hashes the labels and subjects. The rules' texts may change while the data stays."""
    hashes = {
        name: hashlib.sha256(content).hexdigest()
        for name, content in texts.items()
        if not name.endswith("/protocol.json")
    }
    return hashlib.sha256(json.dumps(hashes, sort_keys=True).encode()).hexdigest()


def write_training_zip(
    target: IO[bytes], track: str, name: str, split: LabelledVideos, progress: Progress
) -> None:
    media = {f"{track}/{name}/{file}": path for file, path in split.media.by_name.items()}
    _write_zip(target, training_texts(track, name, split), media, progress)


def write_test_zip(
    target: IO[bytes],
    track: str,
    manifest: scorer.Manifest,
    media: Media,
    scratch: Path,
    progress: Progress,
) -> None:
    """Packs the media without their tags, and the manifest."""
    text = json.dumps(manifest.named(track).to_dict()).encode()
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        copies = stripped_copies(media.sha256, media.lengths, Path(folder), scratch, progress)
        files = {
            f"{track}/test/{stripped_name(file)}": copies[path]
            for file, path in media.by_name.items()
        }
        _write_zip(target, {f"{track}/manifest.json": text}, files, progress)


def _write_zip(
    target: IO[bytes], texts: Mapping[str, bytes], media: Mapping[str, Path], progress: Progress
) -> None:
    """Writes the same bytes for the same input: no times, no modes, and names in order."""
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in sorted(texts.items()):
            archive.writestr(_member(name, len(content)), content, zipfile.ZIP_DEFLATED)
        for name, path in reported(sorted(media.items()), "Packing the download", progress):
            member = _member(name, path.stat().st_size)
            with path.open("rb") as source, archive.open(member, "w") as copy:
                shutil.copyfileobj(source, copy, CHUNK)


def _member(name: str, size: int) -> zipfile.ZipInfo:
    member = zipfile.ZipInfo(name)
    member.file_size, member.external_attr = size, 0o644 << 16
    return member
