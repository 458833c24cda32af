"""Reads the AU track's files: a table of labels for each video, and perhaps one of confidences."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from numpy.typing import NDArray

from scorer.data.manifest import Manifest
from scorer.layouts.fera.au_confidences import ConfidenceReader
from scorer.layouts.fera.au_labels import LabelReader
from scorer.layouts.fera.au_layout import Layout
from scorer.layouts.fera.au_together import read_together
from scorer.layouts.fera.emotion_track import FEW_FILES, tables_among
from scorer.layouts.fera.misplaced import find_misplaced
from scorer.layouts.fera.state import Contents, Reading
from scorer.problems import Fault, Findings, listed, quoted
from scorer.reading.matching import report_missing, wrong_track
from scorer.rules.rules import Mask, Rules
from scorer.rules.tracks import preset

SHORT_FILE_BYTES = 64 * 1024
SOME_CONFIDENCES = Fault(
    "missing_confidences",
    "Confidences are missing, though other videos have them",
    "Give <video>-au-scores.dat for every video, or for none.",
)


def read_aus(reading: Reading, rules: Rules, manifest: Manifest | None) -> Contents:
    """Without a manifest, a table may have any number of rows."""
    matches, budget, findings = reading.matches, reading.budget, reading.findings
    if not matches.labels and not matches.other_track:
        for stray in tables_among(matches.strays[:FEW_FILES], preset("emotion"), budget):
            if stray.emotion_columns:
                raise wrong_track("au").refusal(quoted(stray.file.path))
    report_missing(reading.videos, matches, "au", findings)
    tables, layouts = _read_labels(reading, rules, manifest.frame_counts if manifest else {})
    named = {video for video, layout in layouts.items() if layout.is_named}
    unnamed = {video: table for video, table in tables.items() if video not in named}
    suspicions = []
    for suspicion in find_misplaced(unnamed, rules):
        if suspicion.is_certain or manifest is None:
            suspicion.add_to(findings)
        else:
            suspicions.append(suspicion.sentence())
    if manifest is None:
        _report_missing_masks(layouts, rules, findings)
        return Contents(tables)
    confidences = _read_confidences(reading, rules, manifest) if matches.confidences else None
    return Contents(tables, confidences, suspicions=suspicions)


def _read_labels(
    reading: Reading, rules: Rules, frames: Mapping[str, int]
) -> tuple[dict[str, NDArray[np.bool_]], dict[str, Layout]]:
    """Returns the tables that could be read, and the layouts of those that are not clean."""
    files, budget, findings = reading.matches.labels, reading.budget, reading.findings
    if frames and files and all(file.size < SHORT_FILE_BYTES for file in files.values()):
        reader = LabelReader("", None, rules, budget, findings)
        if tables := read_together(reader, files, frames):
            return tables, {}
    tables, layouts = {}, {}
    for video, file in files.items():
        reader = LabelReader(video, frames.get(video), rules, budget, findings)
        if (table := reader.read(file)) is not None:
            tables[video], layouts[video] = table, reader.layout
    return tables, layouts


def lacks_mask(mask: Mask) -> Fault:
    return Fault(
        "missing_columns",
        f"The labels lack column {mask.when}, which says in which frames"
        f" {listed([f'AU{au}' for au in mask.drops])} are not scored",
        f"Add a column AU{mask.when} (in FERA 2011, 1 during speech and otherwise 0), or use rules"
        " without this mask.",
    )


def _report_missing_masks(layouts: Mapping[str, Layout], rules: Rules, findings: Findings) -> None:
    for mask in rules.masks:
        for video, layout in layouts.items():
            if mask.when not in layout.aus.values():
                findings.add(lacks_mask(mask), video)


def _read_confidences(reading: Reading, rules: Rules, manifest: Manifest) -> NDArray[np.float64]:
    matches, findings = reading.matches, reading.findings
    for video in matches.labels.keys() - matches.confidences.keys():
        findings.add(SOME_CONFIDENCES, video)
    files, frames = matches.confidences, manifest.frame_counts
    reader = partial(ConfidenceReader, rules=rules, budget=reading.budget, findings=findings)
    clean = read_together(reader("", None), files, frames) or {}
    confidences = np.empty((len(rules.aus), manifest.bounds[-1]))
    for video, file in files.items():
        table = clean.get(video)
        if table is None:
            table = reader(video, frames[video]).read(file)
        if table is not None:
            confidences[:, manifest.spans[video]] = table.T
    return confidences
