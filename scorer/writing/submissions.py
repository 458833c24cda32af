"""Writes valid submissions, so that nobody has to get the format right by hand."""

import io
import zipfile
from collections.abc import Iterator, Mapping
from os import PathLike
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from scorer.data.manifest import Manifest
from scorer.data.predictions import Predictions
from scorer.metrics.matching import EventTable
from scorer.names import words
from scorer.reading.arrays import as_array
from scorer.reading.blocks import Column, Words
from scorer.reading.origins import Schema
from scorer.reading.predictions import Threshold, manifest_for, read_predictions
from scorer.rules.rules import Rules
from scorer.rules.tracks import as_rules, preset
from scorer.writing.csv_text import csv_columns, csv_rows
from scorer.writing.labels import fera_file, frame_column, has_fera_files, json_line, value_columns

ROWS_AT_ONCE = 100_000
MANY_FRAMES = 100_000

Files = Iterator[tuple[str, bytes]]


def write_submission(
    path_or_file: str | PathLike[str] | IO[bytes],
    labels: Any,
    confidences: Any = None,
    *,
    protocol: str | Rules | None = None,
    manifest: Manifest | None = None,
    threshold: Threshold | None = None,
    accept_suspicions: bool = False,
) -> None:
    """Writes a zip from `Predictions`, or from arrays or words in the shapes that `score` takes.

    Name the track by its `manifest`, or else by `protocol`, a preset's name or `Rules`; without
    either it is one of FERA 2011's. Faulty values raise `Refused` before anything is written, and
    so do suspicious ones, since the zip would no longer show what was odd about them.
    The same input gives the same bytes.
    """
    if isinstance(labels, Predictions):
        manifest = labels.manifest
    elif manifest is None:
        rules = as_rules(protocol or _fera_track(labels))
        manifest = manifest_for(rules, labels, has_threshold=threshold is not None)
    predictions = read_predictions(manifest, labels, confidences, threshold=threshold)
    if not accept_suspicions:
        predictions.refuse_suspicions()
    if has_fera_files(manifest):
        is_wide = isinstance(labels, Mapping) and threshold is None
        files = _fera_files(predictions, labels if is_wide else {})
    elif manifest.rules.has_free_answers:
        files = _json_lines(predictions)
    elif _has_many_floats(predictions):
        files = _array_files(predictions)
    else:
        files = _table_files(predictions)
    with zipfile.ZipFile(path_or_file, "w") as archive:
        for name, content in files:
            _add(archive, name, content)


def _fera_files(predictions: Predictions, given: Mapping[str, Any]) -> Files:
    """Yields FERA's files. Unscored columns in `given` are kept, so that they can be labels."""
    rules = predictions.rules
    for video, span in predictions.manifest.spans.items():
        table = predictions.values[:, span].T
        if rules.columns:
            table = _widened(table, given.get(video), rules)
        name, text = fera_file(video, table, rules)
        yield f"{video}/{name}", text
        if predictions.confidences is not None and rules.columns:
            columns: list[Column] = [np.zeros(len(table), np.int8)] * rules.columns
            for at, scores in zip(rules.scored_columns, predictions.confidences, strict=True):
                columns[at] = scores[span]
            yield f"{video}/{video}-au-scores.dat", csv_columns(columns)


def _widened(scored: NDArray[Any], given: Any, rules: Rules) -> NDArray[Any]:
    wide = np.zeros((len(scored), rules.columns), np.bool_)
    if not hasattr(given, "columns") and (array := as_array(given)).shape == wide.shape:
        wide = array == 1
    wide[:, rules.scored_columns] = scored
    return wide


def _json_lines(predictions: Predictions) -> Files:
    videos, rules = predictions.manifest.videos, predictions.rules
    lines = (json_line(video, predictions.labels(video), rules) for video in videos)
    yield "predictions.jsonl", b"".join(lines)


def _table_files(predictions: Predictions) -> Files:
    manifest, values, confidences = (
        predictions.manifest,
        predictions.values,
        predictions.confidences,
    )
    if manifest.rules.values == "class":
        # Probabilities never rank, so they are not worth an upload of ten times the size.
        probabilities = None if _has_many_frames(manifest) else confidences
        yield "predictions.csv", b"".join(_one_table(manifest, values, probabilities))
        return
    if not manifest.rules.ranked_by.needs_confidences:
        yield "predictions.csv", b"".join(_one_table(manifest, values))
    if confidences is not None:
        yield "predictions-scores.csv", b"".join(_one_table(manifest, confidences))


def _has_many_floats(predictions: Predictions) -> bool:
    """Says whether arrays are better than text, which takes three times the room for a float."""
    values = predictions.rules.values
    has_floats = values == "real" or (values == "binary" and predictions.has_confidences)
    return has_floats and _has_many_frames(predictions.manifest)


def _has_many_frames(manifest: Manifest) -> bool:
    frames = manifest.frames
    return frames is not None and sum(frames) > max(MANY_FRAMES, 100 * len(frames))


def _array_files(predictions: Predictions) -> Files:
    for word, values in ("pred", predictions.values), ("scores", predictions.confidences):
        if values is None:
            continue
        if values.dtype == np.float64:
            with np.errstate(over="ignore"):
                narrow = values.astype(np.float32)
            values = narrow if np.array_equal(narrow, values) else values
        for video, span in predictions.manifest.spans.items():
            content = io.BytesIO()
            np.save(content, values[:, span].T)
            yield f"{video}-{word}.npy", content.getvalue()


def _fera_track(labels: Any) -> Rules:
    if isinstance(labels, Mapping):
        return preset("emotion" if isinstance(next(iter(labels.values()), None), str) else "au")
    has_aus = any(words(str(name))[:1] == ("au",) for name in getattr(labels, "columns", ()))
    return preset("au" if has_aus else "emotion")


def _add(archive: zipfile.ZipFile, name: str, content: bytes) -> None:
    member = zipfile.ZipInfo(name)  # dated 1980, so that the bytes do not depend on the clock
    member.external_attr = 0o100644 << 16
    # Arrays are mostly floats, which hardly compress.
    method = zipfile.ZIP_STORED if name.endswith(".npy") else zipfile.ZIP_DEFLATED
    archive.writestr(member, content, method, compresslevel=1 if len(content) > 2**20 else None)


def _one_table(
    manifest: Manifest, values: NDArray[Any], probabilities: NDArray[Any] | None = None
) -> Iterator[bytes]:
    rules = manifest.rules
    further = {} if probabilities is None else dict(zip(rules.classes, probabilities, strict=True))
    header = Schema(rules).usual_header
    if further:  # beside probabilities, a column called label could be a copy of the truth
        header = [*header[:-1], "prediction", *further]
    yield csv_rows([header])
    # Ids are matched without their punctuation, and these marks would start a comment or a formula.
    ids = [video.lstrip("#%=+-@ ") for video in manifest.videos]
    if rules.has_events:
        events = EventTable.of(values[0])
        cells: list[Column] = [Words(ids, events.videos), events.onsets, events.offsets]
        cells.append(Words(rules.classes, events.classes))
        # A table without any row would be refused.
        yield csv_columns(cells[: len(header)]) or csv_rows([[ids[0], *[""] * len(header[1:])]])
        return
    videos = np.repeat(np.arange(len(ids)), np.diff(manifest.bounds))
    for start in range(0, len(videos), ROWS_AT_ONCE):
        span = slice(start, start + ROWS_AT_ONCE)
        columns: list[Column] = [Words(ids, videos[span])]
        if rules.unit == "frame":
            columns.append(frame_column(manifest, span))
        columns += value_columns(values[:, span], rules)
        yield csv_columns(columns + [own[span] for own in further.values()])
