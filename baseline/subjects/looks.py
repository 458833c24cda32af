"""What a video's head looks like, as numbers that tell one person from another."""

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from baseline.arrays import Array
from baseline.cache import Features
from baseline.faces.extraction import known_sightings
from baseline.faces.histograms import histograms
from baseline.faces.registration import Template, shrink
from baseline.faces.tracking import Sighting
from baseline.subjects.clustering import guess_subjects
from baseline.video import Image
from baseline.workers import Workers

HEAD = Template(size=120, eye_distance=36, eye_height=56)  # Hair and outline outlast expressions.
FRAMES = 24


def first_heads(sightings: Iterable[Sighting]) -> list[Image]:
    heads = (HEAD.cut(seen.frame, seen.eyes) for seen in sightings if seen.eyes is not None)
    return list(islice(heads, FRAMES))


def look_of(heads: list[Image]) -> Array:
    """Give the heads' mean texture and mean shape; empty if there is no head."""
    if not heads:
        return np.empty(0)
    texture = np.sqrt(np.mean([histograms(head, 59) for head in heads], axis=0))
    shape = np.mean([shrink(head, 20, 20) for head in heads], axis=0).ravel()
    parts = [part - part.mean() for part in (texture, shape)]
    return np.concatenate([part / (np.linalg.norm(part) or 1) for part in parts])


def subjects_by_face(videos: Sequence[Features], workers: Workers, least: int = 2) -> list[str]:
    """Name the person in each video by clustering, with `least` people or more."""
    return guess_subjects(workers.map(cached_look, videos, "Telling subjects apart"), least=least)


def cached_look(video: Features) -> Array:
    if not video.holds("look"):
        heads = first_heads(known_sightings(video.video.clip.path, video["eyes"]))
        video.store("look", look_of(heads))
    return video["look"]
