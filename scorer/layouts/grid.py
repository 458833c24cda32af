"""Fills the array of a whole set from blocks of rows, and checks their values and its gaps."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.layouts.faults import (
    FROM_ZERO,
    MISSING_FRAMES,
    MISSING_TARGETS,
    TWO_ROWS,
    WRONG_ROWS,
    value_fault,
)
from scorer.layouts.job import Rows, Wanted
from scorer.layouts.places import Move, Places, Placing, frames_in
from scorer.problems import MOST_FAULTS, Findings, counted, listed, quoted


class Grid:
    """An array of targets x rows that is being filled. `keys` are its rows', in rising order."""

    def __init__(
        self, wanted: Wanted, videos: Sequence[str], keys: NDArray[np.int64], findings: Findings
    ) -> None:
        self.wanted, self.videos, self.findings = wanted, videos, findings
        self.places = Places(keys, len(videos))
        kind = wanted.rules.kind
        dtype = kind.truth_type if wanted.is_truth else kind.prediction_type
        shape = len(wanted.names), len(keys)
        self.values: NDArray[Any] = np.zeros(shape, np.float64 if wanted.is_confidences else dtype)
        self.further_frames = 0
        self._has_further_zero = False
        self._is_filled = np.zeros(shape, np.bool_)
        self._rows_in_order: Counter[tuple[int, int]] = Counter()  # by video and first target

    def add(self, rows: Rows) -> None:
        """Takes the rows that are asked for. The others are only counted."""
        if rows.frames is None:
            placing = self._by_order(rows)
        else:
            placing = self.places.find(rows.videos, rows.frames)
        values = np.asarray(rows.values)
        is_invalid = self._invalid(values)
        if is_invalid.any():
            self._report_values(rows, is_invalid, placing)
            values = np.where(is_invalid, 0, values)
        values = values.astype(self.values.dtype, copy=False)

        repeated = [placing.repeated]
        for move in placing.moves:
            cells = _cells(rows.targets, move)
            if (was_filled := self._is_filled[cells]).any():
                repeated.append(np.arange(len(rows.lines))[move.rows][was_filled.any(axis=0)])
            self._is_filled[cells] = True
            self.values[cells] = values[:, move.rows]
        if any(map(len, repeated)):
            self._report_repeats(rows, np.concatenate(repeated))
        if len(placing.further):
            self._count_further(rows, placing.further)

    def _invalid(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        if self.wanted.is_confidences:
            return np.asarray(~np.isfinite(values))
        return self.wanted.rules.kind.invalid(values, self.wanted.is_truth)

    def _by_order(self, rows: Rows) -> Placing:
        video, bounds = int(rows.videos[0]), self.places.bounds
        start = bounds[video] + self._rows_in_order[video, rows.targets[0]]
        self._rows_in_order[video, rows.targets[0]] += len(rows.lines)
        count = max(0, min(len(rows.lines), bounds[video + 1] - start))
        return Placing([Move(slice(count), slice(start, start + count))])

    def _count_further(self, rows: Rows, further: NDArray[np.intp]) -> None:
        first = self.wanted.required[0]
        if first in rows.targets:
            self.further_frames += len(further)
        if rows.frames is not None and not rows.frames[further].all():
            self._has_further_zero = True
        if self.wanted.is_truth and rows.frames is not None:
            for row in _few_of_each_video(rows, further):
                detail = f"{self.wanted.names[first]} lacks frame {rows.frames[row]}"
                self.findings.add(MISSING_FRAMES, self.videos[rows.videos[row]], detail)

    def _report_repeats(self, rows: Rows, repeated: NDArray[np.intp]) -> None:
        for row in _few_of_each_video(rows, repeated):
            detail = f"again in {quoted(rows.path)}"
            if rows.frames is not None and self.wanted.rules.unit == "frame":
                detail = f"frame {rows.frames[row]} {detail}"
            self.findings.add(TWO_ROWS, self.videos[rows.videos[row]], detail, rows.lines[row])

    def _report_values(self, rows: Rows, is_invalid: NDArray[np.bool_], placing: Placing) -> None:
        is_asked = np.zeros(len(rows.lines), np.bool_)
        for move in placing.moves:
            is_asked[move.rows] = True
        for row in _few_of_each_video(rows, np.flatnonzero(is_invalid.any(axis=0) & is_asked)):
            for at in np.flatnonzero(is_invalid[:, row]).tolist():
                target = rows.targets[at]
                text = rows.unread.get((target, row), f"{rows.values[at][row]:.15g}")
                detail = f"{self.wanted.names[target]} is {quoted(text) if text else 'empty'}"
                video = self.videos[rows.videos[row]]
                self.findings.add(value_fault(text, self.wanted), video, detail, rows.lines[row])

    def warnings(self, unknown_videos: Iterable[str]) -> list[str]:
        """Says which rows were passed over."""
        warnings = []
        if self.further_frames:
            frames = counted(self.further_frames, "further frame")
            warnings.append(f"Ignored, since the manifest does not ask for them: {frames}.")
        if names := list(map(quoted, unknown_videos)):
            videos = f"{counted(len(names), 'video')} ({listed(names, 3)})"
            warnings.append(f"Ignored, since the manifest lacks them: {videos}.")
        return warnings

    def suspicions(self) -> list[str]:
        """Says what must be acknowledged before an attempt is spent."""
        if not self._counts_from_zero():
            return []
        return [f"{FROM_ZERO.cause}, so all would be scored one frame off. {FROM_ZERO.remedy}"]

    def _counts_from_zero(self) -> bool:
        """Says whether rows give a frame 0 that no video has. Times cannot be meant otherwise."""
        if not self._has_further_zero or self.wanted.is_truth or self.wanted.rules.frame_seconds:
            return False
        return bool(frames_in(self.places.keys[self.places.bounds[:-1]]).all())

    def report_gaps(self, excused: set[str]) -> list[str]:
        """Reports videos that were given in part, and returns those that were not given at all."""
        bounds, excused = self.places.bounds, set(excused)
        for (video, _), count in self._rows_in_order.items():
            frames = bounds[video + 1] - bounds[video]
            if count != frames and self.videos[video] not in excused:
                detail = f"{counted(count, 'row')} for {counted(frames, 'frame')}"
                first_row = self.values[:, bounds[video]]
                if count == frames + 1 and np.array_equal(first_row, range(len(first_row))):
                    detail += "; the first may be a heading that only numbers the columns"
                self.findings.add(WRONG_ROWS, self.videos[video], detail)
                excused.add(self.videos[video])
        if all(self._is_filled[target].all() for target in self.wanted.required):
            return []
        is_filled = self._is_filled[self.wanted.required]
        is_whole = np.logical_and.reduceat(is_filled.all(axis=0), bounds[:-1])
        has_any = np.logical_or.reduceat(is_filled.any(axis=0), bounds[:-1])
        absent = []
        for video in np.flatnonzero(~is_whole).tolist():
            name, span = self.videos[video], slice(bounds[video], bounds[video + 1])
            if name not in excused and has_any[video]:
                self._report_gap(name, is_filled[:, span], self.places.keys[span])
            elif name not in excused:
                absent.append(name)
        return absent

    def _report_gap(
        self, video: str, is_filled: NDArray[np.bool_], keys: NDArray[np.int64]
    ) -> None:
        names = [self.wanted.names[target] for target in self.wanted.required]
        if lacking := [names[at] for at in np.flatnonzero(~is_filled.any(axis=1))]:
            self.findings.add(MISSING_TARGETS, video, listed(lacking))
            return
        gaps = np.flatnonzero(~is_filled.all(axis=0))
        detail = f"{len(gaps)} of {len(keys)}, first frame {frames_in(keys)[gaps[0]]}"
        if is_filled[:, gaps[0]].any():
            detail += f" of {names[is_filled[:, gaps[0]].argmin()]}"
        is_one_short = gaps[0] == len(keys) - 1 and self._counts_from_zero()
        self.findings.add(FROM_ZERO if is_one_short else MISSING_FRAMES, video, detail)


def _cells(targets: list[int], move: Move) -> tuple[Any, Any]:
    """Returns the index of the targets' cells in the places of a move."""
    if targets == list(range(targets[0], targets[0] + len(targets))):
        return slice(targets[0], targets[0] + len(targets)), move.places
    return targets if isinstance(move.places, slice) else np.c_[targets], move.places


def _few_of_each_video(rows: Rows, chosen: NDArray[np.intp]) -> list[int]:
    """Picks the first few of the chosen rows, and the first of every video."""
    _, firsts = np.unique(rows.videos[chosen], return_index=True)
    picked: list[int] = np.union1d(chosen[:MOST_FAULTS], chosen[firsts]).tolist()
    return picked
