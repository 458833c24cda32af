"""From any channels to a track's answers, for the landmarks and for a user's own channels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

import scorer
from baseline.arrays import Flags, Matrix
from baseline.channels import Channels
from baseline.data.corpus import Corpus
from baseline.data.dataset import Track
from baseline.data.split import reaches
from baseline.edva import edva, table_of
from baseline.errors import BaselineError
from baseline.learning.events import LinearEvents, frame_targets
from baseline.learning.examples import Example
from baseline.learning.linear_model import PENALTIES, WINDOWS, LinearModel, LinearSubtasks
from baseline.learning.ridge import LabelledInputs, Targets
from baseline.methods.interface import RunContext
from baseline.methods.papers import number_list
from baseline.training import Outcome, train_and_predict

Linear = LinearModel | LinearSubtasks | LinearEvents


@dataclass(frozen=True)
class Inputs:
    """What the linear model reads of one video: a row for each frame, or one for the video."""

    values: Matrix  # NaN throughout if the video has no face.
    has_face: Flags


@dataclass(frozen=True)
class _Trained:
    linear: Linear

    def predict(self, video: Inputs) -> object:
        return self.linear.predict(video.values)

    def describe(self) -> dict[str, dict[str, float]]:
        return self.linear.describe()


def inputs_of(channels: Channels, names: Sequence[str], rules: scorer.Rules) -> Inputs:
    """Give a video's EDVA, or each frame's channels and their difference from the median."""
    if rules.unit == "video" and not rules.has_events:
        return Inputs(table_of([edva(channels)], names), np.array([channels.has_face.any()]))
    frames = np.arange(channels.frames[-1] + 1)
    values, has_face = channels.at(frames, names).T.astype(np.float32), channels.face_at(frames)
    # People differ in their face at rest, and most frames of a video are close to it.
    usual = np.median(values[has_face], axis=0) if has_face.any() else 0
    return Inputs(np.hstack([values, values - usual]), has_face)


def run_linear(corpus: Corpus[Inputs], context: RunContext, title: str) -> tuple[Linear, Outcome]:
    track = corpus.track
    labelled = {
        truth: {example.video: _labelled(track, truth, example) for example in corpus.examples}
        for truth in track.training_truth.each_subtask
    }

    def train(examples: Sequence[Example[Inputs]]) -> _Trained:
        subjects, models = [example.subject or example.video for example in examples], []
        for truth, by_video in labelled.items():
            videos = [by_video[example.video] for example in examples]
            if track.rules.has_events:
                events = [example.labels for example in examples]
                return _Trained(
                    LinearEvents.train(videos, events, subjects, track.rules, context.options.folds)
                )
            models.append(LinearModel.train(videos, subjects, truth.rules, context.options.folds))
        return _Trained(
            LinearSubtasks(track.rules, tuple(models)) if track.rules.has_subtasks else models[0]
        )

    folds = context.validation_folds(track)
    model, outcome = train_and_predict(
        train, corpus, folds, context.workers, f"{title}, {track.name}"
    )
    if track.rules.has_events:
        outcome.notes.append(
            "this is a simple baseline, which takes each run of active frames for one event"
        )
    return model.linear, outcome


def linear_choices(folds: int) -> dict[str, str]:
    return {
        "Inputs of the linear model": "A track by video reads the EDVA of each channel. A track by "
        "frame reads each channel and its difference from the video's median. Frames without a "
        "face are left out of training, and bridged by a straight line.",
        "Linear model": "Ridge regression on the inverse hyperbolic sine of standardised inputs.",
        "Tuning of the linear model": f"The least squared error over {folds} folds of whole "
        f"subjects decides the penalty per row ({number_list(PENALTIES)}) and how many frames the "
        f"outputs are averaged over ({number_list(WINDOWS)}). The same folds give each binary "
        "target the threshold with the best F1. For CCC and ICC, they stretch the outputs to the "
        "labels' spread.",
    }


def _labelled(track: Track, truth: scorer.Truth, example: Example[Inputs]) -> LabelledInputs:
    inputs = example.source
    if truth.rules.has_events:
        last = max((event[1] for event in example.labels), default=0)
        if inputs.has_face.any() and not reaches(len(inputs.values), last):
            raise BaselineError(
                f"{example.video} has {len(inputs.values)} frames, but an event runs to frame"
                f" {last}. Number the events' frames as the video does, from 1."
            )
        targets = frame_targets(example.labels, truth.rules, len(inputs.values))
        return LabelledInputs(inputs.values, inputs.has_face, targets)
    rows = truth.manifest.spans[example.video]
    values, scored = truth.values[:, rows].T, truth.scored[:, rows].T
    if truth.rules.values == "class":
        values = values == np.arange(len(truth.rules.classes))
        scored = np.broadcast_to(scored, values.shape)
    frames = np.zeros(1, np.intp)
    if track.rules.unit == "frame":
        frames = track.train.frames_of_rows(example.video, len(inputs.values))
        scored = scored & track.train.rows_within(example.video, len(inputs.values))[:, None]
    targets = Targets(values.astype(np.float32), scored, frames)
    return LabelledInputs(inputs.values, inputs.has_face, targets)
