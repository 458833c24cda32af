"""The CERT method when another tool has measured the channels."""

from functools import partial
from pathlib import Path

from baseline.data.corpus import Corpus
from baseline.data.dataset import Track
from baseline.errors import BaselineError
from baseline.methods.cert.emotion import Dynamics
from baseline.methods.cert.experiments import Experiments
from baseline.methods.interface import RunContext
from baseline.tools.convert import convert_folder
from baseline.tools.folder import read_tool_folder
from baseline.training import Answers, Outcome, train_and_predict
from baseline.video import count_frames


def run_on_tool_files(track: Track, folder: Path, context: RunContext) -> Outcome:
    if track.rules.unit == "frame":
        return _aus(track, folder)
    return _emotions(track, folder, context)


def _aus(track: Track, folder: Path) -> Outcome:
    """Make the submission from the tool's own detectors. Nothing is trained."""
    if not track.predicted or not all(s.manifest or s.clips for s in track.predicted.values()):
        raise BaselineError(
            f"{track.name}/test has neither videos nor labels, so its frames cannot be counted. "
            "Add them, or use `fera baseline convert` with the portal's manifest."
        )
    outcome = Outcome({})
    for name, split in track.predicted.items():
        counts = {}
        if not split.manifest:
            counts = {video: count_frames(clip.path) for video, clip in split.clips.items()}
        manifest = split.complete_manifest(counts)
        done = convert_folder(folder, manifest, track=track.name)
        outcome.answers[name] = Answers(manifest, done.labels, done.confidences)
        outcome.notes += [note for note in done.notes if note not in outcome.notes]
    return outcome


def _emotions(track: Track, folder: Path, context: RunContext) -> Outcome:
    """Train on the tool's channels. The model cannot be applied to a video, so it is not kept."""
    read = read_tool_folder(folder, track.ids, track.name, context.options.pose_unit)
    corpus = Corpus.by_id(track, read.channels)
    train = partial(Dynamics.train, emotions=track.rules.classes)
    title = f"{read.tool.name} channels"
    model, outcome = train_and_predict(
        train, corpus, context.validation_folds(track), context.workers, title
    )
    model.require_channels(read.channels)
    outcome.notes += [f"the channels are {read.tool.name}'s", *read.notes]
    Experiments(corpus.examples, model).add_to(outcome)
    return outcome
