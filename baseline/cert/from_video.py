"""The CERT method's entries when its channels are measured from the videos."""

from collections.abc import Sequence
from dataclasses import replace

from baseline.cache import Features
from baseline.cert.detectors import Detectors
from baseline.cert.direct import compare_inputs
from baseline.cert.emotion import Training
from baseline.cert.findings import add_findings
from baseline.cert.models import CertEmotions, training_of
from baseline.entries import Entry, enter
from baseline.learning.examples import Example
from baseline.preparation import Corpus
from baseline.workers import Workers
from scorer import AuProtocol, Protocol


class CertMethod:
    """The AU track's training set, if there is one, teaches the detectors of both tracks."""

    def __init__(
        self, aus: tuple[Protocol, Corpus[Features]] | None, folds: int, workers: Workers
    ) -> None:
        self.aus, self.folds, self.workers = aus, folds, workers
        self._detectors: dict[frozenset[str], Detectors] = {}

    def entry(self, protocol: Protocol, corpus: Corpus[Features], validate: bool) -> Entry:
        everyone = {example.subject for example in corpus.examples}

        def train(examples: Sequence[Example[Features]]) -> Detectors | CertEmotions:
            detectors = self.detectors_without(*everyone - {e.subject for e in examples})
            if isinstance(protocol, AuProtocol):
                return detectors
            return CertEmotions(detectors, _training(detectors, examples, protocol).model())

        folds = self.folds if validate else None
        entry = enter(train, corpus, folds, self.workers, f"CERT, {protocol.track}")
        if not isinstance(protocol, AuProtocol):
            self._experiment(entry, protocol, corpus, sorted(everyone))
        return entry

    def detectors_without(self, *subjects: str) -> Detectors:
        """Actors play in both tracks, so leaving one out means leaving them out of the AUs too."""
        if self.aus is None or not isinstance(protocol := self.aus[0], AuProtocol):
            return Detectors()
        examples = [example for example in self.aus[1].examples if example.subject not in subjects]
        key = frozenset(example.subject for example in examples)
        if key not in self._detectors:
            self._detectors[key] = Detectors.train(examples, protocol, self.folds)
        return self._detectors[key]

    def _experiment(
        self, entry: Entry, protocol: Protocol, corpus: Corpus[Features], subjects: list[str]
    ) -> None:
        examples = corpus.examples
        training = _training(self.detectors_without(), examples, protocol)
        measured_without = {
            subject: _training(self.detectors_without(subject), examples, protocol).videos
            for subject in self.workers.track(subjects, "Leaving each subject out")
        }
        add_findings(entry, replace(training, measured_without=measured_without))
        if self.aus:
            rows = compare_inputs(examples, protocol.classes, self.detectors_without, self.folds)
            entry.findings["direct_training"] = rows


def _training(
    detectors: Detectors, examples: Sequence[Example[Features]], protocol: Protocol
) -> Training:
    measured = [
        Example(e.video, e.subject, e.labels, detectors.channels(e.source)) for e in examples
    ]
    return training_of(measured, protocol.classes)
