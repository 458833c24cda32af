"""`fera baseline subjects`: each track's subjects.csv, and a contact sheet to check it by."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from baseline.arrays import Array
from baseline.data.dataset import load_split, require_tracks
from baseline.errors import BaselineError
from baseline.faces.extraction import sightings
from baseline.files import write
from baseline.settings import Extraction
from baseline.subjects.clustering import guess_subjects
from baseline.subjects.looks import HEAD, first_heads, look_of
from baseline.video import Clip, Image
from baseline.workers import Workers
from scorer.datasets.layout import scan_track
from scorer.datasets.splits import SplitFolder

SHEET_COLUMNS, CAPTION = 12, 20


@dataclass(frozen=True)
class Proposal:
    subject: str
    head: Image


def propose(videos: Sequence[Path], workers: Workers, count: int | None = None) -> list[Proposal]:
    looks, heads = zip(*workers.map(_look_at, videos, "Telling subjects apart"), strict=True)
    return list(map(Proposal, guess_subjects(looks, count), heads))


def write_proposal(root: Path, out: Path, workers: Workers, count: int | None) -> list[str]:
    """Write `<track>/subjects.csv` and a contact sheet. All tracks get the same names."""
    tracks = require_tracks(root)
    tables = {path.name: out / path.relative_to(root) / "subjects.csv" for path in tracks}
    if taken := [path for path in tables.values() if path.exists()]:
        raise BaselineError(f"{taken[0]} exists already. Move it away, or choose another --out.")
    rows = []
    for folder, rules in tracks.items():
        found = scan_track(folder)
        for split in sorted(found.splits, key=lambda name: (name.startswith("test"), name)):
            clips = load_split(SplitFolder(found.splits[split], rules, found.shared))[0].clips
            rows += [(folder.name, split, video, clip.path) for video, clip in clips.items()]
    if not rows:
        raise BaselineError(f"{root} holds no video. Unzip the downloads into it.")
    proposals = propose([path for *_, path in rows], workers, count)
    for track, path in tables.items():
        text = io.StringIO()
        table = csv.writer(text, lineterminator="\n")
        table.writerow(["video", "subject", "split"])
        for (own_track, split, video, _), proposal in zip(rows, proposals, strict=True):
            if own_track == track:
                table.writerow([video, proposal.subject, split])
        write(path, text.getvalue())
    captions = [f"{track} {video}" for track, _, video, _ in rows]
    write(out / "subjects.png", cv2.imencode(".png", _sheet(proposals, captions))[1].tobytes())
    return [proposal.subject for proposal in proposals]


def _look_at(video: Path) -> tuple[Array, Image]:
    heads = first_heads(sightings(Clip(video), Extraction.detect_every))
    return look_of(heads), heads[0] if heads else HEAD.blank()


def _sheet(proposals: Sequence[Proposal], captions: Sequence[str]) -> Image:
    width = SHEET_COLUMNS * HEAD.size
    bands = []
    for subject in sorted({proposal.subject for proposal in proposals}):
        tiles = [
            np.vstack([proposal.head, _text(caption, HEAD.size, 0.35)])
            for proposal, caption in zip(proposals, captions, strict=True)
            if proposal.subject == subject
        ]
        bands.append(_text(f"{subject} (videos: {len(tiles)})", width, 0.6))
        for start in range(0, len(tiles), SHEET_COLUMNS):
            row = np.hstack(tiles[start : start + SHEET_COLUMNS])
            bands.append(np.pad(row, ((0, 0), (0, width - row.shape[1])), constant_values=255))
    return np.vstack(bands)


def _text(text: str, width: int, scale: float) -> Image:
    band = np.full((CAPTION, width), 255, np.uint8)
    cv2.putText(band, text, (2, CAPTION - 6), cv2.FONT_HERSHEY_SIMPLEX, scale, 0, 1, cv2.LINE_AA)
    return band
