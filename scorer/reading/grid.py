"""Puts rows where the manifest asks for them, and checks their values and the gaps between them."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.data.manifest import Manifest
from scorer.problems import MOST_FAULTS, Fault, Findings, listed, quoted
from scorer.reading.faults import two_rows
from scorer.reading.ids import UNKNOWN
from scorer.reading.origins import Schema
from scorer.reading.row_index import RowCopy, RowIndex
from scorer.reading.rows import Rows

MISSING_FRAMES = Fault(
    "missing_frames",
    "Frames are missing",
    "Write a row for each frame in the manifest, also where no face was found. Rows are matched by"
    " their frame numbers, which count from 1 unless the manifest lists others.",
)
FROM_ZERO = Fault(
    "missing_frames",
    "The frames seem to count from 0",
    "Add 1 to the frame numbers: in this track they count from 1.",
)
MISSING_TARGETS = Fault(
    "missing_columns", "Targets are missing", "Give every video a column or a file for each target."
)
ALL_TARGETS = -1


class Grid:
    """An array of `schema.names` x the manifest's rows that is being filled."""

    def __init__(self, schema: Schema, manifest: Manifest, findings: Findings) -> None:
        self.schema, self.manifest, self._findings = schema, manifest, findings
        kind = schema.rules.kind
        dtype = kind.truth_type if schema.is_truth else kind.prediction_type
        shape = len(schema.names), manifest.bounds[-1]
        self.values: NDArray[Any] = np.zeros(shape, np.float64 if schema.is_confidences else dtype)
        self.probabilities: NDArray[np.float64] | None = None  # of classes, NaN where not given
        self.further_frames = 0
        self.numbered_classes: set[int] = set()  # the columns that give a class as a number
        self.unnamed: set[int] = set()  # the videos whose columns were taken by their order
        self._has_further_zero = False
        # The rows that have been given, for all targets at once or for a single one.
        self._is_filled: dict[int, NDArray[np.bool_]] = {}

    @cached_property
    def _by_number(self) -> RowIndex:
        return RowIndex(self.manifest.bounds, self.manifest.run_table, first=1)

    @cached_property
    def _by_order(self) -> RowIndex:
        return RowIndex(self.manifest.bounds, None, first=0)

    @property
    def is_empty(self) -> bool:
        return not self._is_filled

    def add(self, rows: Rows) -> None:
        """Takes the rows that are asked for. The others are only counted."""
        index = self._by_number if rows.is_numbered else self._by_order
        copies, values = index.copies(rows.videos, rows.frames), rows.values
        if (is_invalid := self._invalid(rows)) is not None:
            self._report_values(rows, is_invalid, copies)
            values = np.where(is_invalid, 0, values)
        values = values.astype(self.values.dtype, copy=False)
        for copy in copies:
            self._mark_filled(rows, copy)
            if isinstance(copy.places, slice) and len(rows.targets) == len(self.values):
                self.values[:, copy.places] = values[:, copy.rows]
            else:
                for target, own in zip(rows.targets, values, strict=True):
                    self.values[target][copy.places] = own[copy.rows]
        if rows.probabilities is not None and not self.schema.is_truth:
            self._keep_probabilities(rows.probabilities, copies)
        if rows.is_numbered and not isinstance(copies[0].rows, slice):
            self._count_further(rows, np.delete(np.arange(len(rows.videos)), copies[0].rows))
        self.numbered_classes.update(rows.numbered_classes)
        if len(rows.targets) == self.schema.rules.columns and not rows.columns.is_named:
            self.unnamed.update(np.flatnonzero(np.bincount(rows.videos + 1)[1:]).tolist())

    def _keep_probabilities(self, probabilities: NDArray[Any], copies: list[RowCopy]) -> None:
        if self.probabilities is None:
            self.probabilities = np.full((len(probabilities), self.values.shape[1]), np.nan)
        for copy in copies:
            self.probabilities[:, copy.places] = probabilities[:, copy.rows]

    def _invalid(self, rows: Rows) -> NDArray[np.bool_] | None:
        if self.schema.rules.has_subtasks:
            columns = zip(rows.targets, rows.values, strict=True)
            is_invalid = np.array([self.schema.by_column[at].invalid(own) for at, own in columns])
        elif not self.schema.is_confidences and self.schema.rules.kind.is_evidently_valid(
            rows.values
        ):
            return None
        else:
            is_invalid = self.schema.invalid(rows.values)
        return is_invalid if is_invalid.any() else None

    def _mark_filled(self, rows: Rows, copy: RowCopy) -> None:
        """Marks the copied rows as filled, and reports those that were filled before."""
        is_single = len(rows.targets) < len(set(self.schema.required))
        target = rows.targets[0] if is_single else ALL_TARGETS
        if target not in self._is_filled:
            self._is_filled[target] = np.zeros(self.values.shape[1], np.bool_)
        is_filled = self._is_filled[target]
        was_filled = is_filled[copy.places].copy()
        for other, own in self._is_filled.items():
            if other != target and ALL_TARGETS in (other, target):
                was_filled |= own[copy.places]
        if isinstance(copy.places, slice):
            is_filled[copy.places] = True
        else:
            before = np.count_nonzero(is_filled)
            is_filled[copy.places] = True
            if np.count_nonzero(is_filled) - before < len(copy.places):
                firsts = np.unique(copy.places, return_index=True)[1]
                was_filled[np.delete(np.arange(len(was_filled)), firsts)] = True
        if was_filled.any():
            self._report_repeats(rows, np.arange(len(rows.videos))[copy.rows][was_filled])

    def _count_further(self, rows: Rows, further: NDArray[np.intp]) -> None:
        further = further[rows.videos[further] != UNKNOWN]
        if self.schema.required[0] in rows.targets:
            self.further_frames += len(further)
        self._has_further_zero |= not rows.frames[further].all()

    def _report(self, rows: Rows, row: int, fault: Fault, detail: str) -> None:
        origin, line = rows.origin(row)
        self._findings.add(
            fault, self.manifest.videos[rows.videos[row]], *origin.place(detail, line)
        )

    def _report_repeats(self, rows: Rows, repeated: NDArray[np.intp]) -> None:
        for row in few_of_each_video(rows, repeated):
            origin = rows.origin(row)[0]
            detail = f"again in {quoted(origin.name)}" if origin.is_text else "again"
            if rows.is_numbered:
                detail = f"{self._frame_name(rows.frames[row])} {detail}"
            self._report(rows, row, two_rows(self.schema), detail)

    def _report_values(
        self, rows: Rows, is_invalid: NDArray[np.bool_], copies: list[RowCopy]
    ) -> None:
        is_asked = np.zeros(len(rows.videos), np.bool_)
        for copy in copies:
            is_asked[copy.rows] = True
        for row in few_of_each_video(rows, np.flatnonzero(is_invalid.any(axis=0) & is_asked)):
            # Cells with the same value have the same fault.
            faulty = np.flatnonzero(is_invalid[:, row])[::-1].tolist()
            firsts = {float(rows.values[at, row]): at for at in faulty}
            for at in sorted(firsts.values())[:4]:
                self._report(rows, row, *rows.fault_in(at, row))

    def _frame_name(self, frame: int) -> str:
        seconds = self.schema.rules.frame_seconds
        return f"time {frame * seconds:.9g}" if seconds else f"frame {frame}"

    def counts_from_zero(self) -> bool:
        """Says whether a frame 0 was given although no video has one. A timestamp of 0 is fine."""
        if not self._has_further_zero or self.schema.rules.frame_seconds:
            return False
        return all(runs[0][0] for runs in self.manifest.runs or ())

    def report_gaps(self, excused: Collection[str]) -> list[str]:
        """Reports videos that were given in part, and returns those that were not given at all."""
        whole = self._is_filled.get(ALL_TARGETS, np.zeros(self.values.shape[1], np.bool_))
        if whole.all():
            return []
        is_filled = whole[np.newaxis]
        if self._is_filled.keys() - {ALL_TARGETS}:
            singles = (self._is_filled.get(target, False) for target in self.schema.required)
            is_filled = np.array([whole | single for single in singles])
        starts = self.manifest.bounds[:-1]
        is_whole = np.logical_and.reduceat(is_filled.all(axis=0), starts)
        has_any = np.logical_or.reduceat(is_filled.any(axis=0), starts)
        absent = []
        for number in np.flatnonzero(~is_whole).tolist():
            video = self.manifest.videos[number]
            if video not in excused and has_any[number]:
                self._report_gap(video, is_filled[:, self.manifest.spans[video]])
            elif video not in excused:
                absent.append(video)
        return absent

    def _report_gap(self, video: str, is_filled: NDArray[np.bool_]) -> None:
        names = [self.schema.names[target] for target in self.schema.required]
        if lacking := [names[at] for at in np.flatnonzero(~is_filled.any(axis=1))]:
            self._findings.add(MISSING_TARGETS, video, listed(lacking))
            return
        frames = self.manifest.frame_numbers[self.manifest.spans[video]]
        gaps = np.flatnonzero(~is_filled.all(axis=0))
        detail = f"{len(gaps)} of {len(frames)}, first {self._frame_name(frames[gaps[0]])}"
        if is_filled[:, gaps[0]].any():
            detail += f" of {names[is_filled[:, gaps[0]].argmin()]}"
        is_one_short = gaps[0] == len(frames) - 1 and self.counts_from_zero()
        self._findings.add(FROM_ZERO if is_one_short else MISSING_FRAMES, video, detail)


def few_of_each_video(rows: Rows, chosen: NDArray[np.intp]) -> list[int]:
    """Picks the first few of the chosen rows, and the first of every video."""
    _, firsts = np.unique(rows.videos[chosen], return_index=True)
    picked: list[int] = np.union1d(chosen[:MOST_FAULTS], chosen[firsts]).tolist()
    return picked
