"""Turns what the readers find in files into a `Truth` or `Predictions`."""

from collections.abc import Sequence

import numpy as np

from scorer.manifest import Manifest
from scorer.names import in_order
from scorer.predictions import Predictions
from scorer.reading.sources import Source
from scorer.reading.submission import read_labels, read_submission
from scorer.rules import Rules
from scorer.truth import Truth


def truth_from_files(rules: Rules, source: Source, videos: Sequence[str] | None) -> Truth:
    contents = read_labels(rules, source, videos)
    ids = in_order(contents.labels)
    tables = [np.atleast_2d(contents.labels[video]) for video in ids]
    manifest = Manifest(rules, ids, tuple(map(len, tables)))
    return Truth(manifest, np.concatenate(tables).T, contents.notes, contents.ignored)


def predictions_from_files(manifest: Manifest, source: Source) -> Predictions:
    contents = read_submission(manifest, source)
    ordered = [contents.labels[video] for video in manifest.videos]
    if manifest.rules.columns:
        columns = np.array(manifest.rules.scored_columns)
        values = np.concatenate([table.T[columns] for table in ordered], axis=1)
    else:
        values = np.array([ordered])
    return Predictions(
        manifest, values, contents.confidences, contents.ignored, suspicions=contents.suspicions
    )
