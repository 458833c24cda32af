"""Writes one file for each video, which `load_truth` reads back as it is."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scorer.data.manifest import Manifest
from scorer.data.truth import Truth
from scorer.reading.blocks import Column, Words
from scorer.reading.origins import Schema
from scorer.reading.truth import load_truth
from scorer.rules.rules import Rules
from scorer.rules.tracks import as_rules, au_rules, preset
from scorer.writing.csv_text import csv_columns, csv_rows


def label_files(truth: Truth) -> Iterator[tuple[str, str, bytes]]:
    """Yields each video with the name and bytes of its file."""
    rules, manifest = truth.rules, truth.manifest
    if has_fera_files(manifest) and rules.missing is None and rules.active_from is None:
        for video, span in manifest.spans.items():
            yield video, *fera_file(video, truth.raw[:, span].T, rules)
        return
    if rules.has_free_answers:
        for video in manifest.videos:
            yield video, f"{video}-labels.jsonl", json_line(video, truth.labels(video), rules)
        return
    schema = Schema(rules, is_truth=True)
    if rules.has_events:
        for video in manifest.videos:
            yield (
                video,
                f"{video}-labels.csv",
                csv_rows([schema.usual_header[1:], *truth.labels(video)]),
            )
        return
    if rules.unit == "video":
        # In a single column, a space would pass for the separator.
        names = schema.names if schema.names[1:] else [schema.names[0].replace(" ", "_")]
        header = csv_rows([names]) if rules.targets else b""
        lines = csv_columns(value_columns(truth.raw, rules)).splitlines(True)
        for video, line in zip(manifest.videos, lines, strict=True):
            yield video, f"{video}-labels.csv", header + line
        return
    header = csv_rows([[schema.usual_header[1], *schema.names]])
    for video, span in manifest.spans.items():
        columns = [frame_column(manifest, span), *value_columns(truth.raw[:, span], rules)]
        yield video, f"{video}-labels.csv", header + csv_columns(columns)


def label_file(
    video: str, labels: ArrayLike, *, protocol: str | Rules | None = None
) -> tuple[str, bytes]:
    """Returns the name and bytes of one video's file. Without a track, any word or width will do.

    >>> label_file("train_001", "joy")
    ('train_001-emotion.dat', b'joy\\n')
    """
    if protocol is None and isinstance(labels, str):
        return f"{video}-emotion.dat", f"{labels}\n".encode()
    rules = as_rules(protocol or "au")
    if protocol is None and (width := np.shape(labels)[-1]) != len(preset("au").aus):
        rules = au_rules((1,), columns=width)
    # Columns that are not given are written as 0, those of the masks too.
    ((_, name, text),) = label_files(load_truth(replace(rules, masks=()), {video: labels}))
    return name, text


def json_line(video: str, answer: Any, rules: Rules) -> bytes:
    return json.dumps({"video": video, rules.targets[0]: answer}).encode() + b"\n"


def has_fera_files(manifest: Manifest) -> bool:
    """Says whether the track can be written as FERA's files, which have no frame numbers."""
    return bool(manifest.rules.file_suffix) and manifest.runs is None


def fera_file(video: str, table: NDArray[Any], rules: Rules) -> tuple[str, bytes]:
    """Returns a name and bytes, for frames x all columns or for a class's index."""
    name = f"{video}-{rules.file_suffix}.dat"
    if not rules.columns:
        return name, f"{rules.classes[table.item()]}\n".encode()
    text = np.full((len(table), 2 * rules.columns), ord(","), np.uint8)
    text[:, ::2] = table + ord("0")
    text[:, -1] = ord("\n")
    return name, text.tobytes()


def frame_column(manifest: Manifest, span: slice) -> NDArray[Any]:
    numbers, seconds = manifest.frame_numbers[span], manifest.rules.frame_seconds
    return np.round(numbers * seconds, 9) if seconds else numbers


def value_columns(values: NDArray[Any], rules: Rules) -> list[Column]:
    if rules.has_subtasks:
        subtasks = zip(rules.by_subtask.values(), rules.subtask_spans, strict=True)
        return [column for own, span in subtasks for column in value_columns(values[span], own)]
    if rules.values != "class":
        return list(values)
    words = [*rules.classes, str(rules.missing)]
    numbers = values[0].astype(np.int16)
    return [Words(words, np.where(numbers == rules.missing, len(rules.classes), numbers))]
