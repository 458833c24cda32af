"""The LBP baseline's entry in either track."""

from collections.abc import Sequence

from baseline.cache import Features
from baseline.corpus import Corpus
from baseline.entries import Entry, Model, enter
from baseline.lbp.models import LbpAus, LbpEmotions
from baseline.learning.examples import Example
from baseline.workers import Workers
from scorer import AuProtocol, Protocol


def lbp_entry(
    protocol: Protocol, corpus: Corpus[Features], folds: int, validate: bool, workers: Workers
) -> Entry:
    def train(examples: Sequence[Example[Features]]) -> Model[Features]:
        if isinstance(protocol, AuProtocol):
            return LbpAus.train(examples, protocol, folds, workers)
        return LbpEmotions.train(examples, protocol, folds, workers)

    return enter(train, corpus, folds if validate else None, workers, f"LBP, {protocol.track}")
