"""The linear models on per-frame numbers from files."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from baseline.channels import Channels
from baseline.data.corpus import Corpus
from baseline.data.dataset import Track
from baseline.data.split import reaches
from baseline.errors import BaselineError
from baseline.learning.events import frame_targets
from baseline.methods.interface import Method, RunContext
from baseline.methods.linear import inputs_of, linear_choices, run_linear
from baseline.settings import Options
from baseline.tables.columns import Json
from baseline.tools.any_channels import read_channels
from baseline.training import Outcome
from scorer import listed


class OwnChannels(Method):
    name, title, colour = "channels", "Own channels", "#c2477f"
    compared_with = ("lbp",)

    def suits(self, tracks: Sequence[Track], options: Options) -> bool:
        return bool(options.channels)

    def run(self, tracks: Sequence[Track], context: RunContext) -> dict[str, Outcome]:
        return {track.name: _run_track(track, context) for track in tracks}

    def choices(self, results: Json) -> dict[str, str]:
        return linear_choices(results["settings"]["folds"])


def _run_track(track: Track, context: RunContext) -> Outcome:
    source = context.options.channels
    assert source is not None
    channels, notes = read_channels(source, track.ids, track.name, context.options.pose_unit)
    if track.rules.unit == "frame":
        _require_whole_videos(track, channels)
    names = _training_channels(track, channels)
    _require_no_labels(track, channels, names)
    corpus = Corpus.by_id(track, channels)
    inputs = corpus.converted(partial(inputs_of, names=names, rules=track.rules))
    _, outcome = run_linear(inputs, context, "channels")
    outcome.findings["channels"] = {"used": names}
    outcome.notes += [f"{len(names)} channels are used: {listed(names)}", *notes]
    if faceless := [video for video, own in channels.items() if not own.has_face.any()]:
        outcome.notes.append(
            f"videos without any number were left out of training, or given a default answer: "
            f"{listed(faceless)}"
        )
    if not track.subjects:
        outcome.notes.append(
            "without subjects.csv, tuning folds go by video and nothing is cross-validated"
        )
    return outcome


def _training_channels(track: Track, channels: Mapping[str, Channels]) -> list[str]:
    """Name the training videos' channels, and refuse a video with a face that lacks any."""
    names = list({name: None for video in track.train.ids for name in channels[video].series})
    if not names:
        raise BaselineError(f"The files of {track.name}'s training videos hold no numbers.")
    for video, own in channels.items():
        if own.has_face.any() and (lacking := [name for name in names if name not in own.series]):
            raise BaselineError(
                f"{video} lacks {listed(lacking)}, which training videos have. "
                "Give every video the same columns."
            )
    return names


def _require_no_labels(track: Track, channels: Mapping[str, Channels], names: list[str]) -> None:
    """Refuse labels that were left in the table, as the model would read the test answers there."""
    targets = [target.casefold() for target in track.rules.targets] or ["label"]
    for name in names:
        if name.casefold() not in targets:
            continue
        if _repeats_labels(track, channels, name, targets.index(name.casefold())):
            raise BaselineError(
                f"The column {name} repeats the training labels, so the scores would say nothing. "
                "Take the labels out of the files of --channels."
            )


def _repeats_labels(track: Track, channels: Mapping[str, Channels], name: str, target: int) -> bool:
    truth, matches = track.training_truth, 0
    if track.rules.has_events:
        return _marks_events(track, channels, name)
    for video, rows in truth.manifest.spans.items():
        own, frames = channels[video], np.zeros(1, np.intp)
        if track.rules.unit == "frame":
            frames = track.train.frames_of_rows(video, int(own.frames[-1]) + 1)
        known = truth.scored[target, rows] & np.isin(frames, own.frames[own.has_face])
        labels = truth.values[target, rows][known]
        if not np.allclose(own.at(frames, [name])[0, known], labels):
            return False
        matches += int(np.count_nonzero(labels))  # Zeros alone may agree by chance.
    return matches > 0


def _marks_events(track: Track, channels: Mapping[str, Channels], name: str) -> bool:
    """Tell whether a channel is 0 in just the frames that lie in no event."""
    truth = track.training_truth
    for video in truth.manifest.videos:
        own = channels[video]
        frames = own.frames[own.has_face]
        active = frame_targets(truth.labels(video), track.rules, int(own.frames[-1]) + 1).values
        if len(frames) and not np.array_equal(own.at(frames, [name])[0] != 0, active[frames, 0]):
            return False
    return bool(truth.positive.any())


def _require_whole_videos(track: Track, channels: Mapping[str, Channels]) -> None:
    """Refuse files whose rows cannot be the frames that the labels or the manifest have."""
    wrong, step = [], "each frame"
    for split in track.splits.values():
        if not split.manifest:
            continue
        for video in split.ids:
            frames = channels[video].frames
            length, needed = int(frames[-1]) + 1, split.frames_needed(video)
            if split.lacks_rate(video):
                step = f"every {track.rules.frame_seconds:g} seconds"
            # In other tracks, the labels may cover only a stretch of the video.
            must_match = track.rules.exact_frames or split.lacks_rate(video)
            too_long = must_match and not reaches(needed, length)
            if too_long or not reaches(length + channels[video].usual_gap, needed):
                wrong.append(f"{video} ({length} for {needed})")
    if wrong:
        raise BaselineError(
            f"Files have other numbers of frames than their videos: {listed(wrong, 20)}. "
            f"Give a row for {step}, or number the rows in a column called frame."
        )
