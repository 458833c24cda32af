"""A whole synthetic data set on disk."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import av
import numpy as np

import scorer
from baseline.errors import BaselineError
from baseline.synth.acting import MANNERS, Performance, perform
from baseline.synth.drawing import draw
from baseline.synth.people import Person
from baseline.workers import ALONE, Workers

MARKER = "SYNTHETIC.txt"
HEAD_MOTION = "head-motion.csv"
NOTICE = """These videos are drawings made by `fera baseline synth`, and their labels are synthetic.
Results on them say nothing about GEMEP-FERA. head-motion.csv holds each frame's true pose.
"""


@dataclass(frozen=True)
class Size:
    pixels: tuple[int, int]
    frames: tuple[int, int]  # Least and most.
    actors: tuple[int, int, int]  # In training; of those, in the test; in the test only.
    videos: dict[str, tuple[int, int, int]]  # Training, test of seen, test of unseen actors.


SIZES = {
    "small": Size((360, 288), (30, 40), (6, 2, 2), {"au": (30, 6, 8), "emotion": (30, 10, 10)}),
    "paper": Size((720, 576), (50, 125), (7, 3, 3), {"au": (87, 26, 45), "emotion": (155, 54, 80)}),
}


@dataclass(frozen=True)
class Take:
    track: str
    split: str
    video: str
    subject: int
    emotion: str | None
    seed: int


def synthesise(folder: Path, size: Size, seed: int = 0, workers: Workers = ALONE) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise BaselineError(f"{folder} is not empty. Name a new folder for the synthetic data set.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARKER).write_text(NOTICE)
    rng = np.random.default_rng(seed)
    people = [Person.invent(rng) for _ in range(size.actors[0] + size.actors[2])]
    takes = [take for track in size.videos for take in _cast(track, size, rng)]
    motions = workers.map(partial(_record, folder, size, people), takes, "Drawing videos")
    (folder / HEAD_MOTION).write_text("track,video,frame,yaw,pitch,roll\n" + "".join(motions))
    for track in size.videos:
        rows = [
            f"{t.video},actor{t.subject + 1:02d},{t.split}\n" for t in takes if t.track == track
        ]
        (folder / track / "subjects.csv").write_text("video,subject,split\n" + "".join(rows))


def film(path: Path, person: Person, performance: Performance, pixels: tuple[int, int]) -> None:
    with av.open(str(path.absolute()), "w") as container:
        stream = container.add_stream("mpeg4", 25, {"qmin": "2", "qmax": "3"})
        stream.width, stream.height = pixels
        stream.thread_count = 1  # The encoder's output depends on it.
        planes = np.full((pixels[1] * 3 // 2, pixels[0]), 128, np.uint8)
        for expression, pose in zip(performance.expressions, performance.poses, strict=True):
            planes[: pixels[1]] = draw(person, expression, pose, pixels)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes.copy(), "yuv420p")))
        container.mux(stream.encode())


def _cast(track: str, size: Size, rng: np.random.Generator) -> list[Take]:
    """Each actor goes through the emotions in turn. The order of the videos gives nothing away."""
    trained, seen, unseen = size.actors
    casts = (range(trained), range(seen), range(trained, trained + unseen))
    emotions = list(MANNERS)
    train, *tests = (
        [(cast[n * len(cast) // count], emotions[n % len(emotions)]) for n in range(count)]
        for cast, count in zip(casts, size.videos[track], strict=True)
    )
    takes = []
    for split, roles in (("train", train), ("test", tests[0] + tests[1])):
        for number, role in enumerate(rng.permutation(len(roles)), 1):
            subject, emotion = roles[role]
            shown = emotion if track == "emotion" else None
            seed = int(rng.integers(2**32))
            takes.append(Take(track, split, f"{split}_{number:03d}", subject, shown, seed))
    return takes


def _record(root: Path, size: Size, people: list[Person], take: Take) -> str:
    """Write one video and its labels, and return its rows of the head motion table."""
    rng = np.random.default_rng(take.seed)
    frames = int(rng.integers(*size.frames, endpoint=True))
    performance = perform(rng, frames, size.pixels, take.emotion)
    folder = root / take.track / take.split / take.video
    folder.mkdir(parents=True)
    film(folder / f"{take.video}.avi", people[take.subject], performance, size.pixels)
    name, content = scorer.label_file(take.video, take.emotion or performance.labels)
    (folder / name).write_bytes(content)
    return "".join(
        f"{take.track},{take.video},{frame},{pose.yaw:.2f},{pose.pitch:.2f},{pose.roll:.2f}\n"
        for frame, pose in enumerate(performance.poses)
    )
