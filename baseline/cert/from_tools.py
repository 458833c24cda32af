"""The CERT method's entries when another tool has measured the channels."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from baseline.cert.convert import convert_folder
from baseline.cert.emotion import Dynamics
from baseline.cert.experiments import Experiments
from baseline.cert.tool_folder import find_tool_files, read_tool_folder
from baseline.corpus import Corpus
from baseline.dataset import Track
from baseline.entries import Answers, Entry, enter
from baseline.errors import BaselineError
from baseline.settings import Options
from baseline.video import count_frames
from baseline.workers import Workers
from scorer import Manifest
from scorer.names import words
from scorer.problems import listed


def with_test_ids(track: Track, folder: Path) -> Track:
    """Without test videos or labels to name them, the files that are not training's do."""
    trained = set(map(words, track.train.ids))
    if twice := [video for video in track.test.ids if words(video) in trained]:
        raise BaselineError(
            f"A file cannot be told to be for training or for testing: {listed(twice)}. "
            "Give the test videos ids of their own."
        )
    if track.test.ids:
        return track
    _, found, _ = find_tool_files(folder, None, track.name)
    ids = tuple(video for video in found if words(video) not in trained)
    return replace(track, test=replace(track.test, ids=ids))


def tool_entry(track: Track, folder: Path, options: Options, workers: Workers) -> Entry:
    return _aus(track, folder) if track.name == "au" else _emotions(track, folder, options, workers)


def _aus(track: Track, folder: Path) -> Entry:
    """Nothing is trained: the tool's own detectors make the submission."""
    if track.test.truth:
        manifest = track.test.truth.manifest
    elif videos := track.test.videos:
        manifest = Manifest(
            track.protocol, tuple(videos), tuple(map(count_frames, videos.values()))
        )
    else:
        raise BaselineError(
            "au/test has neither videos nor labels, so its frames cannot be counted. Add them, or "
            "use `fera baseline convert` with the portal's manifest."
        )
    done = convert_folder(folder, manifest)
    return Entry(Answers(done.labels, done.confidences), notes=done.notes)


def _emotions(track: Track, folder: Path, options: Options, workers: Workers) -> Entry:
    ids = [*track.train.ids, *track.test.ids]
    read = read_tool_folder(folder, ids, track.name, options.pose_unit)
    channels, emotions = read.channels, track.protocol.classes
    corpus = Corpus.of(track, channels, {video: channels[video] for video in track.test.ids})
    train = partial(Dynamics.train, emotions=emotions)
    folds = options.folds if options.validates(track.test.truth is not None) else None
    entry = enter(train, corpus, folds, workers, f"{read.tool.name} channels")
    # The model reads this tool's files and cannot be applied to a video, so it is not saved.
    model, entry.model = entry.model, None
    assert isinstance(model, Dynamics)
    model.require_channels(channels)
    entry.notes += [f"the channels are {read.tool.name}'s", *read.notes]
    Experiments(corpus.examples, model).add_to(entry)
    return entry
