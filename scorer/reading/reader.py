"""Yields the rows of any input, and keeps what is needed to explain a gap in them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain
from os import PathLike
from typing import Any

from scorer.names import VideoIndex, is_media_file
from scorer.problems import Fault, Findings, Unreadable, listed, quoted, shortened
from scorer.reading import faults, fera
from scorer.reading.arrays import ArrayTables
from scorer.reading.blocks import Block
from scorer.reading.data_frames import is_table, table_block
from scorer.reading.file_names import origins_of
from scorer.reading.files import Budget, InputFile
from scorer.reading.formats import kind_by_ending, unsupported
from scorer.reading.header.columns import NO_VIDEO
from scorer.reading.ids import UNKNOWN, VideoIds
from scorer.reading.memory import load_json, tables_in
from scorer.reading.origins import Origin, Schema
from scorer.reading.other_columns import OtherColumns
from scorer.reading.rows import Rows, rows_of
from scorer.reading.sources import JSON_ENDINGS, Selection, Upload, open_inner_archives, open_source
from scorer.reading.text_tables import TextTables


def is_source(given: object) -> bool:
    """Says whether this is a path, an upload or a list of them, and not values in memory."""
    items = given if isinstance(given, list | tuple) else [given]
    return all(isinstance(item, str | PathLike | Upload | Selection) for item in items)


class Reader:
    """Reads one input. `frames` has each video's number of frames, where that is known."""

    def __init__(self, ids: VideoIds, frames: Mapping[str, int], budget: Budget) -> None:
        self.ids, self._frames, self._budget = ids, frames, budget
        self.origins: list[Origin] = []
        self.files: list[InputFile] = []
        self.other_columns = OtherColumns()
        self._unpacked: set[str] = set()

    def rows(self, given: Any, schema: Schema, scores: Schema | None = None) -> Iterator[Rows]:
        """Yields rows of `schema`, and of `scores` from the files that are named so."""
        with ExitStack() as stack:
            if is_source(given):
                self.files = stack.enter_context(open_source(given, self._budget))
                blocks = self._in_first_form(list(self.files), schema, scores, stack)
            else:
                blocks = self._in_memory(given, Origin("", schema, is_video_certain=False))
            for block in chain(blocks, self._without_events() if schema.rules.has_events else ()):
                self.other_columns.add(block)
                yield rows_of(block, self.ids)

    def _without_events(self) -> Iterator[Block]:
        """Gives a row with empty ends for each video whose own file or list holds no rows."""
        arrays = ArrayTables(self._frames)
        for origin in self.origins:
            if [one.fault.code for one in origin.faults] != ["empty_file"]:
                continue
            # A label file without even a header may have been cut off.
            may_be_cut = origin.schema.is_truth and origin.is_text and not origin.faults[0].detail
            if origin.video is None and self.origins[1:]:
                origin.faults.clear()
            elif origin.video is not None and not may_be_cut:
                origin.faults.clear()
                yield from arrays.add(origin, [math.nan] * len(origin.schema.names))
        yield from arrays.flush()

    def _in_first_form(
        self, files: list[InputFile], schema: Schema, scores: Schema | None, stack: ExitStack | None
    ) -> Iterator[Block]:
        """Reads text files or, if none of them holds a video, the other formats in turn."""
        is_free = schema.rules.has_free_answers  # these come only as JSON, whatever its name
        texts = [file for file in files if file.is_text and not is_free]
        tables = TextTables(self.ids, self._frames, self._budget, sum(f.size for f in texts))
        for origin, file in self._origins_of(texts, schema, scores):
            yield from tables.add(origin, file)
        yield from tables.flush()
        if self.has_data:
            return
        arrays = ArrayTables(self._frames)
        for origin, file in self._origins_of(
            [f for f in files if f.has_ending(".npy") and not is_free], schema, scores
        ):
            try:
                yield from arrays.add_file(origin, file, self._budget)
            except Unreadable as error:
                origin.report_unreadable(error)
        yield from arrays.flush()
        if not self.has_data and stack:
            inner = stack.enter_context(open_inner_archives(files, self._budget))
            self._unpacked.update(inner)
            inside = [file for archive in inner.values() for file in archive]
            self.files = self.files + inside
            yield from self._in_first_form(inside, schema, scores, None)
        if not self.has_data:
            yield from self._in_json(files, schema, scores)

    def _origins_of(
        self, files: Sequence[InputFile], schema: Schema, scores: Schema | None
    ) -> Iterator[tuple[Origin, InputFile]]:
        for origin, file in zip(origins_of(files, schema, scores, self.ids), files, strict=True):
            if origin:
                self.origins.append(origin)
                if not origin.faults:
                    yield origin, file

    def _in_json(
        self, files: list[InputFile], schema: Schema, scores: Schema | None
    ) -> Iterator[Block]:
        # Beside what looks like data, a JSON file that is no table is some configuration.
        may_be_unrelated = bool(self.origins) or any(kind_by_ending(file.path) for file in files)
        for file in files:
            is_json = file.has_ending(*JSON_ENDINGS) or (
                schema.rules.has_free_answers and len(files) == 1
            )
            if is_json and "manifest" not in file.path.rpartition("/")[2].lower():
                own = scores if scores and file.has_ending("scores.json") else schema
                whole = Origin(file.path, own, is_video_certain=False)
                try:
                    yield from self._in_memory(load_json(file, own, self._budget), whole)
                except Unreadable as error:
                    self.origins.append(whole)
                    whole.report_unreadable(error)
                if may_be_unrelated and not whole.is_used:
                    whole.faults.clear()

    def _in_memory(self, given: Any, whole: Origin) -> Iterator[Block]:
        arrays, origin = ArrayTables(self._frames), whole
        self.origins.append(whole)
        try:
            for key, values in tables_in(given, whole.schema):
                if key is not None:
                    if (number := self.ids.number(key)) == UNKNOWN:
                        continue
                    origin = Origin(
                        key, whole.schema, key if self.ids.is_open else self.ids.known[number]
                    )
                    self.origins.append(origin)
                    whole.is_used = True
                try:
                    if is_table(values) or isinstance(values, Mapping):
                        yield table_block(origin, values)
                    else:
                        yield from arrays.add(origin, values)
                except Unreadable as error:
                    origin.report_unreadable(error)
        except Unreadable as error:
            whole.report_unreadable(error)
        yield from arrays.flush()

    @property
    def has_data(self) -> bool:
        return any(origin.is_used or origin.video is not None for origin in self.origins)

    def ignored(self) -> list[str]:
        """Lists the files that nothing was read from. Among labels, media do not count."""
        used = {origin.name for origin in self.origins if origin.is_used} | self._unpacked
        paths = [file.path for file in self.files if file.path not in used]
        if self._budget.beside_media:
            paths = [path for path in paths if not is_media_file(path)]
        return sorted(paths)

    def report(self, findings: Findings) -> set[str] | None:
        """Reports the faults of the origins that are meant as data.

        Returns the videos whose gaps those faults explain, or None if they may explain any.
        """
        excused: set[str] | None = set()
        for origin in self._faulty_origins():
            is_named = origin.video is not None and (origin.is_video_certain or origin.is_used)
            for fault, detail, line in origin.faults:
                detail, line = origin.place(detail, line)
                if not is_named and origin.name and quoted(origin.name) not in detail:
                    detail = f"{detail}, in {quoted(origin.name)}".removeprefix(", in ")
                findings.add(
                    _worded_for(fault, origin), origin.video if is_named else None, detail, line
                )
            if origin.video is None and (
                origin.is_used or len(self.origins) == 1 or not origin.name
            ):
                excused = None
            elif origin.video is not None and excused is not None:
                excused.add(origin.video)
        return excused

    def _faulty_origins(self) -> list[Origin]:
        """Leaves out the files that name no video, unless nothing else was read."""
        faulty = [origin for origin in self.origins if origin.faults]
        if self.has_data:
            return [p for p in faulty if p.is_used or p.video is not None or not p.name]
        return [p for p in faulty if p.faults[0].fault is not NO_VIDEO or len(self.files) <= 1]

    def report_missing(self, videos: Sequence[str], fault: Fault, findings: Findings) -> None:
        """Reports the missing videos, with any ignored files or ids that may explain them."""
        index, explained = VideoIndex(videos), set[str]()
        for file in self.files:
            if kind := kind_by_ending(file.path):
                named = index.find(fera.split_path(file.path)[1])[0]
                if named or not self.has_data:
                    findings.add(unsupported(kind), next(iter(named), None), quoted(file.path))
                    explained.update(named if self.has_data else videos or [""])
        passed = {
            "These ids are not in the manifest": list(self.ids.unknown),
            "Read as confidences": [
                p.name for p in self.origins if p.schema.is_confidences and p.name
            ],
            "Ignored": list(map(shortened, self.ignored())),
        }
        if fault.code == "missing_confidences":
            passed = {}
        remarks = [
            f"{what}: {listed(list(map(quoted, names)), 3)}."
            for what, names in passed.items()
            if names
        ]
        fault = fault._replace(note=" ".join(remarks))
        if not self.files and fault.code == "missing_video":
            fault = fault._replace(remedy="Give values for every video.")
        for video in videos or [""]:
            if video not in explained:
                findings.add(fault, video or None)


def _worded_for(fault: Fault, origin: Origin) -> Fault:
    rules = origin.schema.rules
    is_one_word = (rules.unit, rules.values) == ("video", "class") and origin.is_video_certain
    if is_one_word and origin.is_text and fault.code == "wrong_columns":
        return faults.several_words(origin.schema)
    if origin.schema.is_confidences:
        return fault._replace(cause=f"In the confidences: {fault.cause}")
    return fault
