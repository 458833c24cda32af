"""Writes valid submissions and label files, so that nobody has to get the format right by hand."""

import io
import zipfile
from collections.abc import Iterator, Mapping
from os import PathLike
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scorer.data.manifest import Manifest
from scorer.data.predictions import Predictions
from scorer.data.truth import Truth
from scorer.inputs import make_truth, read_predictions
from scorer.layouts.fera import writing as fera
from scorer.layouts.header import usual_header
from scorer.layouts.job import Wanted
from scorer.memory import Threshold
from scorer.memory.arrays import label_tables, widened
from scorer.memory.contents import predictions_from_memory
from scorer.names import words
from scorer.reading.csv_text import Words, csv_columns, csv_rows
from scorer.rules.rules import Rules
from scorer.rules.tracks import as_rules, preset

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
) -> None:
    """Writes a zip from `Predictions`, or from arrays or words in the shapes that `score` takes.

    Name the track by its `manifest`, or else by `protocol`, a preset's name or `Rules`; without
    either it is one of FERA 2011's. Faulty values raise `Refused` before anything is written.
    The same input gives the same bytes.
    """
    if isinstance(labels, Predictions):
        predictions = read_predictions(labels.manifest, labels, confidences, threshold=threshold)
    elif manifest:
        predictions = read_predictions(manifest, labels, confidences, threshold=threshold)
    else:
        rules = as_rules(protocol or _fera_track(labels))
        predictions = predictions_from_memory(rules, labels, confidences, threshold=threshold)
    if predictions.rules.file_suffix:
        is_wide = isinstance(labels, Mapping) and threshold is None
        files = _fera_files(predictions, labels if is_wide else {})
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
        if rules.columns and video in given:
            (table,) = label_tables(rules, {video: given[video]}, [video], {}, is_truth=False)
        name, text = fera.label_file(video, widened(table, rules), rules)
        yield f"{video}/{name}", text
        if predictions.confidences is not None:
            text = fera.confidence_text(predictions.confidences[:, span], predictions)
            yield f"{video}/{video}-au-scores.dat", text


def _table_files(predictions: Predictions) -> Files:
    yield "predictions.csv", b"".join(_one_table(predictions.manifest, predictions.values))
    if predictions.confidences is not None:
        scores = _one_table(predictions.manifest, predictions.confidences)
        yield "predictions-scores.csv", b"".join(scores)


def _has_many_floats(predictions: Predictions) -> bool:
    """Says whether arrays are better than text, which takes three times the room for a float."""
    has_floats = predictions.has_confidences or predictions.rules.values == "real"
    frames = predictions.manifest.frames
    return has_floats and frames is not None and sum(frames) > max(MANY_FRAMES, 100 * len(frames))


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


def label_files(truth: Truth) -> Iterator[tuple[str, str, bytes]]:
    """Yields each video with the name and bytes of a file that `load_truth` reads back as it is."""
    rules, manifest = truth.rules, truth.manifest
    is_plain = rules.missing is None and rules.active_from is None
    if rules.file_suffix and is_plain and manifest.runs is None:
        for video, span in manifest.spans.items():
            yield video, *fera.label_file(video, truth.raw[:, span].T, rules)
        return
    names = Wanted(rules, is_truth=True).names
    if rules.unit == "video":
        header = csv_rows([names]) if rules.targets else b""
        lines = csv_columns(_value_columns(truth.raw, rules), truth.raw.size).splitlines(True)
        for video, line in zip(manifest.videos, lines, strict=True):
            yield video, f"{video}-labels.csv", header + line
        return
    header = csv_rows([["timestamp" if rules.frame_seconds else "frame", *names]])
    for video, span in manifest.spans.items():
        columns = [_frame_column(manifest, span), *_value_columns(truth.raw[:, span], rules)]
        yield video, f"{video}-labels.csv", header + csv_columns(columns, truth.raw.size)


def label_file(
    video: str, labels: ArrayLike, *, protocol: str | Rules | None = None
) -> tuple[str, bytes]:
    """Returns the name and bytes of one video's file. Without a track, any word or width will do.

    >>> label_file("train_001", "joy")
    ('train_001-emotion.dat', b'joy\\n')
    """
    if protocol is None and isinstance(labels, str):
        return f"{video}-emotion.dat", f"{labels}\n".encode()
    rules = as_rules(protocol) if protocol else fera.rules_for_width(np.shape(labels)[-1])
    if rules.columns and np.shape(labels)[-1] != rules.columns:
        (table,) = label_tables(rules, {video: labels}, [video], {}, is_truth=False)
        labels = widened(table, rules)
    ((_, name, text),) = label_files(make_truth(rules, {video: labels}))
    return name, text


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


def _one_table(manifest: Manifest, values: NDArray[Any]) -> Iterator[bytes]:
    rules = manifest.rules
    yield csv_rows([usual_header(Wanted(rules)).split(",")])
    # Ids are matched without their punctuation, and these marks would start a comment or a formula.
    ids = [video.lstrip("#%=+-@ ") for video in manifest.videos]
    videos = np.repeat(np.arange(len(ids)), np.diff(manifest.bounds))
    for start in range(0, len(videos), ROWS_AT_ONCE):
        span = slice(start, start + ROWS_AT_ONCE)
        columns: list[NDArray[Any] | Words] = [Words(ids, videos[span])]
        if rules.unit == "frame":
            columns.append(_frame_column(manifest, span))
        yield csv_columns(columns + _value_columns(values[:, span], rules), values.size)


def _frame_column(manifest: Manifest, span: slice) -> NDArray[Any]:
    numbers, seconds = manifest.frame_numbers[span], manifest.rules.frame_seconds
    return np.round(numbers * seconds, 9) if seconds else numbers


def _value_columns(values: NDArray[Any], rules: Rules) -> list[NDArray[Any] | Words]:
    if rules.values != "class":
        return list(values)
    words = [*rules.classes, str(rules.missing)]
    return [Words(words, np.where(values[0] == rules.missing, len(rules.classes), values[0]))]
