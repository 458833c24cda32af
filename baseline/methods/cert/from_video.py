"""The CERT method when its channels are measured from the videos."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import scorer
from baseline.cache import Extractor, Features
from baseline.channels import Channels
from baseline.data.corpus import Corpus
from baseline.data.dataset import Track
from baseline.edva import Measures, edva
from baseline.learning.examples import Example
from baseline.methods.cert.detector_training import DetectorTraining
from baseline.methods.cert.detectors import Detectors, channels_by
from baseline.methods.cert.direct import compare_inputs
from baseline.methods.cert.emotion import CertEmotions, Dynamics
from baseline.methods.cert.experiments import Experiments
from baseline.methods.cert.unseen import SharedPeople, shared_people
from baseline.methods.interface import RunContext
from baseline.training import Outcome, train_and_predict
from baseline.workers import Workers

AU_TRACK = "au"  # Its training videos teach the detectors that measure the emotions' channels.


def run_on_videos(
    tracks: Sequence[Track], extractor: Extractor, context: RunContext
) -> dict[str, Outcome]:
    needed = {track.name: track for track in tracks}
    if AU_TRACK not in needed and any(track.rules.unit == "video" for track in tracks):
        au_track = context.training_track(AU_TRACK)
        if au_track and au_track.rules.columns:
            needed = {AU_TRACK: au_track, **needed}
    prepared = context.preparation.corpora(list(needed.values()), extractor)
    corpora, folds = dict(zip(needed, prepared, strict=True)), context.options.folds
    detectors = {
        name: DetectorTraining(corpus.examples, corpus.track.rules, folds)
        for name, corpus in corpora.items()
        if corpus.track.rules.unit == "frame"
    }
    for_emotions = detectors.get(AU_TRACK) or DetectorTraining([], scorer.preset("au"), folds)
    return {
        track.name: _run_track(
            corpora[track.name], detectors.get(track.name, for_emotions), context
        )
        for track in tracks
    }


def _run_track(corpus: Corpus[Features], aus: DetectorTraining, context: RunContext) -> Outcome:
    """Run one track. An actor who is held out is also held out of the AU detectors' training."""
    track, workers = corpus.track, context.workers
    everyone = {example.subject for example in corpus.examples}
    by_frame = track.rules.unit == "frame"
    people = SharedPeople() if by_frame else shared_people(aus.examples, corpus, workers)

    def train(examples: Sequence[Example[Features]]) -> Detectors | CertEmotions:
        held_out = everyone - {example.subject for example in examples}
        detectors = aus.without(*people.to_leave_out(*held_out))
        if by_frame:
            return detectors
        dynamics = Dynamics.train(_measured(examples, detectors), track.rules.classes)
        return CertEmotions(detectors, dynamics)

    model, outcome = train_and_predict(
        train, corpus, context.validation_folds(track), workers, f"CERT, {track.name}"
    )
    if isinstance(model, CertEmotions) and corpus.knows_subjects:
        _experiment(outcome, model, corpus.examples, aus, people, workers)
    if people.aliases:
        pairs = [f"{name} as {'/'.join(sorted(own))}" for name, own in people.aliases.items()]
        outcome.notes.append(
            "people with another name in the AU track were recognised by face, and are left out "
            f"of both tracks together: {scorer.listed(pairs)}"
        )
    if unseen := people.unseen:
        outcome.notes.append(
            f"the AU detectors were trained without {scorer.listed(sorted(unseen))}, whom the "
            "person-independent partition may count as unseen"
        )
    return replace(outcome, model=model, corpus=corpus)


def _experiment(
    outcome: Outcome,
    model: CertEmotions,
    examples: Sequence[Example[Features]],
    aus: DetectorTraining,
    people: SharedPeople,
    workers: Workers,
) -> None:
    """Add the paper's experiments, which leave one subject out, to the outcome."""
    subjects = sorted({example.subject for example in examples})
    shown = workers.track(subjects, "Leaving each subject out")
    detectors = {subject: aus.without(*people.to_leave_out(subject)) for subject in shown}
    without: dict[str, list[Measures]] = {subject: [] for subject in subjects}
    for example in examples:
        versions = channels_by(detectors.values(), example.source)
        for videos, channels in zip(without.values(), versions, strict=True):
            videos.append(edva(channels))
    Experiments(_measured(examples, model.detectors), model.dynamics, without).add_to(outcome)
    if aus.subjects:
        direct = compare_inputs(examples, model.dynamics.emotions, detectors, aus.folds)
        outcome.findings["direct_training"] = direct


def _measured(examples: Sequence[Example[Any]], detectors: Detectors) -> list[Example[Channels]]:
    return [replace(example, source=detectors.channels(example.source)) for example in examples]
