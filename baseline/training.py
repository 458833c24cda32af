"""What every method does in a track: train, cross-validate, predict, and write the zip."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar

import numpy as np

import scorer
from baseline.cache import Features
from baseline.data.corpus import Corpus
from baseline.data.split import Split
from baseline.files import replacing
from baseline.learning.examples import Example, Source
from baseline.learning.selection import rows_by_fold
from baseline.workers import Workers

Input = TypeVar("Input", contravariant=True)


class Model(Protocol[Input]):
    def predict(self, video: Input) -> Any:
        """Give the answer for the video, or for each of its frames.

        A video's class is a word, and a frame's is a number. Real targets get their values, and
        binary ones get margins, which are above 0 where the target is active. Events are a list.
        """

    def describe(self) -> dict[str, dict[str, float]]:
        """Give, for each class, its `positives` in training and the parameters chosen."""


@dataclass(frozen=True)
class Answers:
    manifest: scorer.Manifest
    labels: Mapping[str, Any]
    confidences: Mapping[str, Any] | None = None

    @classmethod
    def of(cls, split: Split, outputs: Mapping[str, Any]) -> Self:
        """Turn a model's outputs into the rows that the split asks for."""
        counts = {}
        if split.rules.unit == "frame":
            counts = {video: len(frames) for video, frames in outputs.items()}
            outputs = {v: outputs[v][split.frames_of_rows(v, counts[v])] for v in outputs}
        manifest = split.complete_manifest(counts)
        if split.rules.values in ("class", "events"):
            return cls(manifest, outputs)
        # Six decimals keep the files small, and the labels agree with them.
        numbers = {video: np.round(values.astype(float), 6) for video, values in outputs.items()}
        if split.rules.values != "binary":
            return cls(manifest, numbers)
        return cls(manifest, {video: margins > 0 for video, margins in numbers.items()}, numbers)

    @property
    def _written(self) -> Mapping[str, Any]:
        """The labels with each class as its word, since tracks number them differently."""
        rules = self.manifest.rules
        if rules.has_subtasks:
            columns = {video: np.atleast_2d(rows).T for video, rows in self.labels.items()}
            return {video: rules.kind.of_one_video(own) for video, own in columns.items()}
        if rules.values != "class":
            return self.labels
        words = np.array(rules.classes)
        return {v: own if isinstance(own, str) else words[own] for v, own in self.labels.items()}

    def score(self, truth: scorer.Truth) -> dict[str, Any]:
        """Score the videos that have answers."""
        if len(self.labels) < len(truth.manifest.videos):
            truth = truth.subset(self.labels)
        return scorer.score(truth, self._written, self.confidences).to_dict()

    def write(self, path: Path) -> None:
        with replacing(path) as file:
            scorer.write_submission(file, self._written, self.confidences, manifest=self.manifest)


@dataclass
class Outcome:
    """What one method made of one track."""

    answers: dict[str, Answers]  # By split. Those for `train` come from cross-validation.
    model: Model[Features] | None = None  # If it can be applied to new videos.
    corpus: Corpus[Features] | None = None  # If videos were read.
    findings: dict[str, Any] = field(default_factory=dict)  # A method's further results, as JSON.
    notes: list[str] = field(default_factory=list)


Trained = TypeVar("Trained", bound=Model[Any])


def train_and_predict(
    train: Callable[[Sequence[Example[Source]]], Trained],
    corpus: Corpus[Source],
    folds: int | None,
    workers: Workers,
    title: str,
) -> tuple[Trained, Outcome]:
    """Train on all examples and predict the other splits.

    With `folds` and subjects, all of training, tuning included, is also repeated without each fold.
    """
    examples = corpus.examples
    outputs: dict[str, dict[str, Any]] = {}
    subjects = [example.subject for example in examples]
    splits = rows_by_fold(subjects, folds) if folds and corpus.knows_subjects else []
    for kept, held in workers.track(splits, f"Cross-validating {title}"):
        model = train([examples[row] for row in kept])
        for example in (examples[row] for row in held):
            outputs.setdefault("train", {})[example.video] = model.predict(example.source)
    for everyone in workers.track([examples], f"Training {title}"):  # One step, for its bar.
        model = train(everyone)
    for split, videos in corpus.unlabelled.items():
        shown = workers.track(list(videos.items()), f"Predicting {title}")
        outputs[split] = {video: model.predict(source) for video, source in shown}
    answers = {name: Answers.of(corpus.track.splits[name], outputs[name]) for name in outputs}
    training = model.describe()
    outcome = Outcome(answers, findings={"training": training})
    if untaught := [name for name, facts in training.items() if facts.get("positives") == 0]:
        outcome.notes.append(f"no training example, so predicted absent: {', '.join(untaught)}")
    return model, outcome
