"""A whole synthetic data set on disk."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import av
import numpy as np

import scorer
from baseline.data.dataset import SYNTHETIC_MARKER
from baseline.errors import BaselineError
from baseline.synth.acting import Performance, perform
from baseline.synth.drawing import draw
from baseline.synth.people import Person
from baseline.synth.scenes import FRAME_RATE, scene
from baseline.workers import ALONE, Workers

CHALLENGE = (
    'slug = "synthetic"\nname = "Synthetic faces"\neula = "These drawings are free to use."\n'
)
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
    rules: scorer.Rules
    split: str
    video: str
    subject: int
    role: int  # Counts through an actor's videos, and so picks the class.
    seed: int


def tracks_named(names: Iterable[str]) -> dict[str, scorer.Rules]:
    """Look up presets, and read files of rules, whose stem names the track."""
    tracks = {}
    for name in names:
        if name in scorer.presets():
            tracks[name] = scorer.preset(name)
        elif Path(name).is_file():
            tracks[Path(name).stem] = scorer.load_rules(name)
        else:
            raise BaselineError(
                f"{name} is neither a preset nor a file of rules. "
                f"The presets are {', '.join(scorer.presets())}."
            )
    if free := [name for name, rules in tracks.items() if rules.has_free_answers]:
        raise BaselineError(f"Texts and JSON values cannot be acted, so leave out {free[0]}.")
    return tracks


def synthesise(
    folder: Path,
    size: Size,
    seed: int = 0,
    workers: Workers = ALONE,
    tracks: Mapping[str, scorer.Rules] | None = None,
) -> None:
    """Draw a data set with the given tracks, by default FERA's two."""
    if folder.exists() and any(folder.iterdir()):
        raise BaselineError(f"{folder} is not empty. Name a new folder for the synthetic data set.")
    tracks = tracks or tracks_named(["au", "emotion"])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / SYNTHETIC_MARKER).write_text(NOTICE)
    rng = np.random.default_rng(seed)
    people = [Person.invent(rng) for _ in range(size.actors[0] + size.actors[2])]
    takes = [take for track, rules in tracks.items() for take in _cast(track, rules, size, rng)]
    motions = workers.map(partial(_record, folder, size, people), takes, "Drawing videos")
    (folder / HEAD_MOTION).write_text("track,video,frame,yaw,pitch,roll\n" + "".join(motions))
    for track in tracks:
        rows = [
            f"{t.video},actor{t.subject + 1:02d},{t.split}\n" for t in takes if t.track == track
        ]
        (folder / track / "subjects.csv").write_text("video,subject,split\n" + "".join(rows))
    if not all(_needs_no_rules(track, rules) for track, rules in tracks.items()):
        tables = [_rules_table(track, rules) for track, rules in tracks.items()]
        (folder / "challenge.toml").write_text(CHALLENGE + "".join(tables), "utf-8")


def film(path: Path, person: Person, performance: Performance, pixels: tuple[int, int]) -> None:
    with av.open(str(path.absolute()), "w") as container:
        stream = container.add_stream("mpeg4", FRAME_RATE, {"qmin": "2", "qmax": "3"})
        encoder = stream.codec_context
        encoder.width, encoder.height = pixels
        encoder.thread_count = 1  # The encoder's output depends on it.
        planes = np.full((pixels[1] * 3 // 2, pixels[0]), 128, np.uint8)
        for expression, pose in zip(performance.expressions, performance.poses, strict=True):
            planes[: pixels[1]] = draw(person, expression, pose, pixels)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes.copy(), "yuv420p")))
        container.mux(stream.encode())


def _needs_no_rules(track: str, rules: scorer.Rules) -> bool:
    return track in ("au", "emotion") and rules == scorer.preset(track)


def _rules_table(track: str, rules: scorer.Rules) -> str:
    keys = {"preset": track}
    if scorer.presets().get(track) != rules:
        keys = {"track": rules.track, **rules.keys_and_values()}
    lines = [f"{key} = {scorer.toml_value(value)}\n" for key, value in keys.items()]
    return f"\n[tracks.{scorer.toml_value(track)}]\n" + "".join(lines)


def _cast(track: str, rules: scorer.Rules, size: Size, rng: np.random.Generator) -> list[Take]:
    """Let each actor go through the roles in turn. The order of the videos gives nothing away."""
    trained, seen, unseen = size.actors
    casts = (range(trained), range(seen), range(trained, trained + unseen))
    counts = size.videos["au" if rules.unit == "frame" else "emotion"]
    train, *tests = (
        [(cast[role * len(cast) // count], role) for role in range(count)]
        for cast, count in zip(casts, counts, strict=True)
    )
    takes = []
    for split, roles in (("train", train), ("test", tests[0] + tests[1])):
        for number, place in enumerate(rng.permutation(len(roles)), 1):
            subject, role = roles[place]
            seed = int(rng.integers(2**32))
            takes.append(Take(track, rules, split, f"{split}_{number:03d}", subject, role, seed))
    return takes


def _act(take: Take, size: Size) -> tuple[Performance, Any]:
    rng = np.random.default_rng(take.seed)
    frames = int(rng.integers(*size.frames, endpoint=True))
    if not _needs_no_rules(take.track, take.rules):
        return scene(take.rules, rng, frames, size.pixels, take.role)
    if take.track == "au":
        return perform(rng, frames, size.pixels, None)
    emotion = take.rules.classes[take.role % len(take.rules.classes)]
    return perform(rng, frames, size.pixels, emotion)[0], emotion


def _record(root: Path, size: Size, people: list[Person], take: Take) -> str:
    """Write one video and its labels, and return its rows of the head motion table."""
    performance, labels = _act(take, size)
    folder = root / take.track / take.split / take.video
    folder.mkdir(parents=True)
    film(folder / f"{take.video}.avi", people[take.subject], performance, size.pixels)
    name, content = scorer.label_file(take.video, labels, protocol=take.rules)
    (folder / name).write_bytes(content)
    return "".join(
        f"{take.track},{take.video},{frame},{pose.yaw:.2f},{pose.pitch:.2f},{pose.roll:.2f}\n"
        for frame, pose in enumerate(performance.poses)
    )
