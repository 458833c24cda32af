"""Proposing who is in which video, by clustering faces. The real files name no subjects."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_score

from baseline.dataset import find_videos, track_names
from baseline.errors import BaselineError
from baseline.faces.registration import Template, shrink
from baseline.faces.tracking import follow
from baseline.features import Array
from baseline.files import write
from baseline.lbp.histograms import histograms
from baseline.settings import Extraction
from baseline.video import Image, gray_frames
from baseline.workers import Workers

HEAD = Template(size=120, eye_distance=36, eye_height=56)  # Hair and outline outlast expressions.
FRAMES = 24
MOST_SUBJECTS = 200
STRANGERS = 1.0  # Descriptions this far apart are of different people.
NO_FACE = "no_face"
SHEET_COLUMNS, CAPTION = 12, 20


@dataclass(frozen=True)
class Proposal:
    subject: str
    head: Image


def propose(
    videos: Sequence[Path], workers: Workers, count: int | None = None, least: int = 2
) -> list[Proposal]:
    """Without a `count`, there are as many subjects as give the most distinct clusters."""
    looks = workers.map(_look_at, videos, "Telling subjects apart")
    seen = [look[0] for look in looks if look]
    if count and count > len(seen):
        raise BaselineError(f"Only {len(seen)} videos show a face, so --count {count} is too many.")
    clusters = iter(_cluster(np.array(seen), count, least))
    blank = np.zeros((HEAD.size, HEAD.size), np.uint8)
    return [
        Proposal(f"subject{next(clusters) + 1:02d}", look[1]) if look else Proposal(NO_FACE, blank)
        for look in looks
    ]


def write_proposal(root: Path, out: Path, workers: Workers, count: int | None) -> list[str]:
    """Write `<track>/subjects.csv` and a contact sheet. Both tracks get the same names."""
    tables = {track: out / track / "subjects.csv" for track in track_names(root)}
    if taken := [path for path in tables.values() if path.exists()]:
        raise BaselineError(f"{taken[0]} exists already. Move it away, or choose another --out.")
    rows = [
        (track, split, video, path)
        for track in tables
        for split in ("train", "test")
        for video, path in find_videos(root / track / split).items()
    ]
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


def _look_at(video: Path) -> tuple[Array, Image] | None:
    """A description of the head over its first frames, and one picture of it."""
    sightings = follow(gray_frames(video), Extraction.detect_every)
    found = (HEAD.cut(seen.frame, seen.eyes) for seen in sightings if seen.eyes is not None)
    heads = list(islice(found, FRAMES))
    if not heads:
        return None
    texture = np.sqrt(np.mean([histograms(head, 59) for head in heads], axis=0))
    shape = np.mean([shrink(head, 20, 20) for head in heads], axis=0).ravel()
    parts = [part - part.mean() for part in (texture, shape)]
    return np.concatenate([part / (np.linalg.norm(part) or 1) for part in parts]), heads[0]


def _cluster(looks: Array, count: int | None, least: int) -> list[int]:
    if len(looks) <= (count or least):
        return list(range(len(looks)))
    distances = pdist(looks)
    tree, square = linkage(distances, "ward"), squareform(distances)
    counts = [count] if count else range(least, min(len(looks), MOST_SUBJECTS + 1))
    cuts = [cut_tree(tree, clusters).ravel() for clusters in counts]
    if not count:
        # Silhouettes alone would part dark backdrops from light ones and stop there.
        cuts = [cut for cut in cuts if _widest(square, cut) < STRANGERS] or [np.arange(len(looks))]
    if len(cuts) > 1:
        cuts.sort(key=lambda cut: -silhouette_score(square, cut, metric="precomputed"))
    return [int(cluster) for cluster in cuts[0]]


def _widest(distances: Array, cut: Array) -> float:
    """The greatest mean distance between the members of a cluster."""
    within = (distances[np.ix_(cut == cluster, cut == cluster)] for cluster in set(cut))
    return float(max(block.sum() / max(1, block.size - len(block)) for block in within))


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
