"""Scores predictions under a label version, on the whole test set or on each of its parts."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import scorer
from app.core.cache import Cache
from app.core.site import Db
from app.labels.hidden import require_version, truth_of, truth_under
from app.labels.parts import truth_on
from app.models.challenges import Part
from app.models.datasets import PrivatePart
from app.models.labels import Evaluation

# Turns predictions into unsaved evaluations, in the order of `Round.parts`.
Evaluator = Callable[[scorer.Predictions], list[Evaluation]]


class PartLabels(NamedTuple):
    """One part's labels, and where its rows lie among all that are asked for."""

    part: Part
    truth: scorer.Truth
    signature: str
    # None stands for all rows.
    rows: NDArray[np.intp] | None = None

    def evaluate(
        self, predictions: scorer.Predictions, number: int, resample: scorer.Resample | None
    ) -> Evaluation:
        # The sender has acknowledged any suspicion by now.
        own = self._pick(predictions)
        result = scorer.score(self.truth, own, resample=resample, accept_suspicions=True)
        result.signature = result.signature.replace(self.truth.asked.signature, self.signature)
        return Evaluation(
            label_version=number,
            part=self.part,
            score=result.score,
            result=result.to_dict(),
            per_video=result.per_video(),
            profile=result.stored_profile(),
        )

    def _pick(self, predictions: scorer.Predictions) -> scorer.Predictions:
        if self.rows is None:
            return predictions
        values, confidences = predictions.values.take(self.rows, axis=1), predictions.confidences
        if confidences is not None:
            confidences = confidences.take(self.rows, axis=1)
        return scorer.Predictions(self.truth.manifest, values, confidences)


_PARTS = Cache[list[PartLabels]](size_of=lambda parts: sum(4 * p.truth.raw.nbytes for p in parts))


def evaluator(db: Db, test_set_id: int, number: int, private_part_id: int | None) -> Evaluator:
    version = require_version(db, test_set_id, number)
    truth, resample = truth_of(db, version), version.resample

    def divide() -> list[PartLabels]:
        return divided(truth, _private_videos(db, private_part_id))

    # The ids of a transaction's rows may be rolled back, and given to others.
    is_cached = private_part_id and not db.is_writing
    parts = _PARTS.get(db.site, (version.id, private_part_id), divide) if is_cached else divide()
    return lambda predictions: [each.evaluate(predictions, number, resample) for each in parts]


def divided(truth: scorer.Truth, private_videos: Collection[str] | None) -> list[PartLabels]:
    """Gives the labels of the public and the private part or, without one, of the whole set."""
    if private_videos is None:
        return [PartLabels("whole", truth, signature_on(truth.asked, "whole"))]
    spans, labelled = truth.asked.spans, set(truth.manifest.videos)

    def labels_of(part: Part, videos: set[str]) -> PartLabels:
        own = truth_on(truth, videos)
        rows = [np.arange(spans[video].start, spans[video].stop) for video in own.manifest.videos]
        return PartLabels(part, own, signature_on(truth.asked, part), np.concatenate(rows))

    private = labelled.intersection(private_videos)
    return [labels_of("public", labelled - private), labels_of("private", private)]


def signature_on(manifest: scorer.Manifest, part: Part) -> str:
    """Adds the part's name to the whole set's signature. Its own hash would reveal its videos."""
    return manifest.signature if part == "whole" else f"{manifest.signature}|part:{part}"


def ranking_score(
    db: Db, truth: scorer.Truth, private_part_id: int | None, predictions: scorer.Predictions
) -> float | None:
    """Scores predictions on the part that ranks, under labels that need not be stored."""
    labels = divided(truth, _private_videos(db, private_part_id))[-1]
    return labels.evaluate(predictions, 0, None).score


def _private_videos(db: Db, private_part_id: int | None) -> list[str] | None:
    return db.find(PrivatePart, private_part_id).videos if private_part_id else None


def version_manifest(db: Db, test_set_id: int, number: int) -> scorer.Manifest:
    return truth_under(db, test_set_id, number).asked
