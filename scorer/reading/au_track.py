"""Reads the AU track's files: a table of labels for each video, and perhaps one of confidences."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from scorer.manifest import Manifest
from scorer.names import in_order
from scorer.problems import Fault, listed, quoted
from scorer.protocol import FERA_EMOTION, AuProtocol
from scorer.reading.au_confidences import ConfidenceReader
from scorer.reading.au_labels import LabelReader
from scorer.reading.au_layout import Layout
from scorer.reading.emotion_track import FEW_FILES, tables_among
from scorer.reading.matching import report_missing, wrong_track
from scorer.reading.misplaced import report_misplaced
from scorer.reading.state import Contents, Reading

SOME_CONFIDENCES = Fault(
    "missing_confidences",
    "Confidences are missing, though other videos have them",
    "Give <video>-au-scores.dat for every video, or for none.",
)


def read_aus(reading: Reading, protocol: AuProtocol, manifest: Manifest | None) -> Contents:
    """Without a manifest, a table may have any number of rows."""
    matches, allowance, findings = reading.matches, reading.allowance, reading.findings
    if not matches.labels and not matches.other_track:
        for stray in tables_among(matches.strays[:FEW_FILES], FERA_EMOTION, allowance):
            if stray.emotion_columns:
                raise wrong_track("au").refusal(quoted(stray.entry.path))
    report_missing(reading.videos, matches, "au", findings)
    frames = manifest.frame_counts if manifest else {}
    tables, layouts = {}, {}
    for video, entry in matches.labels.items():
        reader = LabelReader(video, frames.get(video), protocol, allowance, findings)
        if (table := reader.read(entry)) is not None:
            tables[video], layouts[video] = table, reader.layout
    if tables:
        active = np.array([table.any(axis=0) for table in tables.values()])
        report_misplaced(list(tables), active, protocol, findings)
    if manifest is None:
        return Contents(tables, notes=list(_notes_on_masks(layouts, protocol)))
    confidences = _read_confidences(reading, protocol, manifest) if matches.confidences else None
    return Contents(tables, confidences)


def _notes_on_masks(layouts: Mapping[str, Layout], protocol: AuProtocol) -> Iterator[str]:
    for mask in protocol.masks:
        if without := [v for v, layout in layouts.items() if mask.when not in layout.aus.values()]:
            yield (
                f"The labels of {listed(in_order(without))} have no column {mask.when}, so none"
                f" of their frames is dropped for {listed([f'AU{au}' for au in mask.drops])}."
            )


def _read_confidences(
    reading: Reading, protocol: AuProtocol, manifest: Manifest
) -> NDArray[np.float64]:
    matches, findings = reading.matches, reading.findings
    for video in matches.labels.keys() - matches.confidences.keys():
        findings.add(SOME_CONFIDENCES, video)
    confidences = np.empty((len(protocol.aus), manifest.bounds[-1]))
    for video, entry in matches.confidences.items():
        frames = manifest.frame_counts[video]
        table = ConfidenceReader(video, frames, protocol, reading.allowance, findings).read(entry)
        if table is not None:
            confidences[:, manifest.spans[video]] = table.T
    return confidences
