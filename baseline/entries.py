"""A method's entry in a track: training, cross-validation, test predictions and their zip."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np

import scorer
from baseline.corpus import Corpus
from baseline.files import replacing
from baseline.learning.examples import Example, Source
from baseline.learning.selection import subject_folds
from baseline.workers import Workers

Input = TypeVar("Input", contravariant=True)


class Model(Protocol[Input]):
    def predict(self, video: Input) -> Any:
        """The margins of the scored AUs in every frame, or an emotion's word."""

    def describe(self) -> dict[str, dict[str, float]]:
        """For each class, its `positives` in training and the parameters chosen."""


@dataclass(frozen=True)
class Answers:
    labels: Mapping[str, Any]
    confidences: Mapping[str, Any] | None = None

    @classmethod
    def of(cls, predictions: Mapping[str, Any]) -> "Answers":
        if all(isinstance(value, str) for value in predictions.values()):
            return cls(predictions)
        # Six decimals keep the files small, and the labels agree with them.
        margins = {video: np.round(m.astype(float), 6) for video, m in predictions.items()}
        return cls({video: values > 0 for video, values in margins.items()}, margins)

    def score(self, truth: scorer.Truth) -> dict[str, Any]:
        predictions = scorer.make_predictions(truth.manifest, self.labels, self.confidences)
        return scorer.score(truth, predictions).to_dict()

    def write(self, path: Path, protocol: scorer.Protocol) -> None:
        with replacing(path) as file:
            scorer.write_submission(file, self.labels, self.confidences, protocol=protocol)


@dataclass
class Entry:
    answers: Answers
    model: Model[Any] | None = None
    held_out: Answers | None = None  # For the training videos, by cross-validation.
    findings: dict[str, Any] = field(default_factory=dict)  # A method's further results, as JSON.
    notes: list[str] = field(default_factory=list)


def enter(
    train: Callable[[Sequence[Example[Source]]], Model[Source]],
    corpus: Corpus[Source],
    folds: int | None,
    workers: Workers,
    title: str,
) -> Entry:
    """With `folds`, all of training, tuning included, is also repeated without each fold."""
    examples = corpus.examples
    held_out: dict[str, Any] = {}
    splits = subject_folds([example.subject for example in examples], folds) if folds else []
    for kept, held in workers.track(splits, f"Cross-validating {title}"):
        model = train([examples[row] for row in kept])
        held_out |= {examples[row].video: model.predict(examples[row].source) for row in held}
    for everyone in workers.track([examples], f"Training {title}"):
        model = train(everyone)
    tests = workers.track(list(corpus.test.items()), f"Predicting {title}")
    answers = Answers.of({video: model.predict(source) for video, source in tests})
    entry = Entry(answers, model, Answers.of(held_out) if held_out else None)
    entry.findings["training"] = training = model.describe()
    if untaught := [name for name, facts in training.items() if not facts["positives"]]:
        entry.notes.append(f"no training example, so predicted absent: {', '.join(untaught)}")
    return entry
