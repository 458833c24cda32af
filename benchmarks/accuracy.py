"""The three methods on real people whom they were not trained on, as mean and spread over splits.

Usage: python -m benchmarks.accuracy SHARED CACHE
SHARED holds faces/acted, faces/portraits and tools/make_smile_set.py. CACHE keeps the features.
"""

import csv
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import scorer
from baseline.methods.registry import METHODS
from baseline.run import run
from baseline.settings import Options

SMILE_SPLITS, SMILE_TEST_PEOPLE = 20, 18

Scores = dict[str, dict[str, float]]  # By method, then column.


def actors(shared: Path) -> list[str]:
    return sorted({clip["subject"] for clip in _acted_clips(shared)})


def acted_set(shared: Path, out: Path, unseen: Sequence[str], sentences: int = 4) -> Path:
    """Lay out the acted clips of the first `sentences`, with the named actors as the test set."""
    clips = [clip for clip in _acted_clips(shared) if int(clip["sentence"]) <= sentences]
    videos = [
        (shared / "faces/acted" / clip["file"], clip["subject"], f"{clip['emotion']}\n")
        for clip in clips
    ]
    _lay_out(out / "emotion", videos, unseen)
    emotions = sorted({clip["emotion"] for clip in clips})
    (out / "emotion/protocol.json").write_text(json.dumps({"emotions": emotions}))
    return out


def smile_set(shared: Path, out: Path) -> Path:
    """Film each person's neutral and smiling portrait, with the smile as AU12."""
    builder = [sys.executable, shared / "tools/make_smile_set.py", shared / "faces/portraits"]
    subprocess.run([*builder, out], check=True)
    return out


def _acted_clips(shared: Path) -> list[dict[str, str]]:
    with (shared / "faces/acted/labels.csv").open() as file:
        return list(csv.DictReader(file))


def _lay_out(track: Path, videos: Sequence[tuple[Path, str, str]], unseen: Sequence[str]) -> None:
    """Write a track from each video's file, subject and labels."""
    rows = ["video,subject,split\n"]
    for number, (path, subject, labels) in enumerate(videos, 1):
        split = "test" if subject in unseen else "train"
        video = f"{split}_{number:03d}"
        (folder := track / split / video).mkdir(parents=True)
        (folder / f"{video}{path.suffix}").symlink_to(path.absolute())
        (folder / f"{video}-{track.name}.dat").write_text(labels)
        rows.append(f"{video},{subject},{split}\n")
    (track / "subjects.csv").write_text("".join(rows))


def _results(root: Path, cache: Path, per_person: bool = False) -> dict[str, Any]:
    """Run all methods, and return the scorer's result of each, the naive answers' too."""
    options = Options(method="landmarks", per_person=per_person, cache=cache)
    results = run(root, root / "out", options).results
    shutil.rmtree(root)
    (track,) = results["tracks"]
    by_method = {METHODS[name].title: own[track] for name, own in results["methods"].items()}
    by_method["Naive"] = results["naive"][track]
    return {title: own["test"]["partitions"]["overall"] for title, own in by_method.items()}


def _acted(shared: Path, scratch: Path, cache: Path) -> Iterator[Scores]:
    for actor in actors(shared):
        results = _results(acted_set(shared, scratch / "acted", [actor]), cache, per_person=True)
        yield {title: {"Acted emotions, rate": own["score"]} for title, own in results.items()}


def _smiles(shared: Path, scratch: Path, cache: Path) -> Iterator[Scores]:
    filmed = smile_set(shared, scratch / "filmed") / "au"
    subjects = scorer.load_subjects(filmed / "subjects.csv")
    videos = {}
    for video, person in (subjects.test | subjects.train).items():
        (path,) = filmed.glob(f"*/{video}/*.avi")
        videos[person] = (path, person, path.with_name(f"{video}-au.dat").read_text())
    for seed in range(SMILE_SPLITS):
        unseen = np.random.default_rng(seed).permutation(sorted(videos))[:SMILE_TEST_PEOPLE]
        _lay_out(scratch / "smiles/au", list(videos.values()), unseen.tolist())
        scores = {}
        for title, own in _results(scratch / "smiles", cache).items():
            smile = own["classes"]["AU12"]
            scores[title] = {"Smiles, F1": smile["score"], "Smiles, 2AFC": smile["two_afc"]}
        yield scores


def _table(splits: Sequence[Scores]) -> str:
    values: dict[str, dict[str, list[float]]] = {}
    for split in splits:
        for title, scores in split.items():
            for column, score in scores.items():
                if score is not None:
                    values.setdefault(title, {}).setdefault(column, []).append(score)
    columns = list({column: None for own in values.values() for column in own})
    rows = [
        [title, *(_mean_and_spread(own.get(column, [])) for column in columns)]
        for title, own in values.items()
    ]
    return scorer.Table("", ["Method", *columns], rows).to_markdown()


def _mean_and_spread(scores: Sequence[float]) -> str:
    return f"{np.mean(scores):.3f} ± {np.std(scores, ddof=1):.3f}" if scores else ""


if __name__ == "__main__":
    shared, cache = map(Path, sys.argv[1:])
    splits = []
    with TemporaryDirectory() as scratch:
        for measure in (_acted, _smiles):
            for scores in measure(shared, Path(scratch), cache):
                print(scores, file=sys.stderr)
                splits.append(scores)
    print(_table(splits))
