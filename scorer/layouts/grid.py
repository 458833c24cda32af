"""Puts rows where the manifest wants them, by video and frame number, and checks their values."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.layouts.faults import (
    MISSING_FRAMES,
    MISSING_TARGETS,
    TWO_ROWS,
    WRONG_ROWS,
    value_fault,
)
from scorer.layouts.job import Rows, Wanted
from scorer.problems import MOST_FAULTS, Findings, counted, listed, quoted

FRAME_BITS = 32
Selection = slice | NDArray[np.intp]


def row_keys(videos: NDArray[Any], frames: NDArray[Any]) -> NDArray[np.int64]:
    """Returns one number for each row, which sorts by video and then by frame."""
    keys = videos.astype(np.int64)
    keys <<= FRAME_BITS
    keys |= frames
    return keys


class Grid:
    """An array of targets x rows that is being filled. `keys` are its rows', in rising order."""

    def __init__(
        self, wanted: Wanted, videos: Sequence[str], keys: NDArray[np.int64], findings: Findings
    ) -> None:
        self.wanted, self.videos, self.keys, self.findings = wanted, videos, keys, findings
        self.bounds = keys.searchsorted(np.arange(len(videos) + 1, dtype=np.int64) << FRAME_BITS)
        kind = wanted.rules.kind
        dtype = kind.truth_type if wanted.is_truth else kind.prediction_type
        shape = len(wanted.names), len(keys)
        self.values: NDArray[Any] = np.zeros(shape, np.float64 if wanted.is_confidences else dtype)
        self.further_frames = 0
        self._is_filled = np.zeros(shape, np.bool_)
        self._rows_in_order: Counter[tuple[int, int]] = Counter()  # by video and first target

    def add(self, rows: Rows) -> None:
        """Takes the rows that are asked for. The others are only counted."""
        if rows.frames is None:
            taken, places = self._by_order(rows)
        else:
            taken, places = self._by_number(rows, rows.frames)
        for target, column in zip(rows.targets, rows.values, strict=True):
            values = column[taken]
            if (is_repeated := self._is_filled[target, places]).any():
                self._report_repeats(rows, np.arange(len(rows.lines))[taken][is_repeated])
            self._is_filled[target, places] = True
            if (is_invalid := self._invalid(values)).any():
                self._report_values(rows, target, np.arange(len(rows.lines))[taken][is_invalid])
            else:
                self.values[target, places] = values

    def _invalid(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        if self.wanted.is_confidences:
            return np.asarray(~np.isfinite(values))
        return self.wanted.rules.kind.invalid(values, self.wanted.is_truth)

    def _by_order(self, rows: Rows) -> tuple[Selection, Selection]:
        video = int(rows.videos[0])
        start = self.bounds[video] + self._rows_in_order[video, rows.targets[0]]
        self._rows_in_order[video, rows.targets[0]] += len(rows.lines)
        count = max(0, min(len(rows.lines), self.bounds[video + 1] - start))
        return slice(count), slice(start, start + count)

    def _by_number(self, rows: Rows, frames: NDArray[np.int32]) -> tuple[Selection, Selection]:
        keys = row_keys(rows.videos, frames)
        start = self.keys.searchsorted(keys[0])
        if np.array_equal(keys, self.keys[start : start + len(keys)]):
            return slice(None), slice(start, start + len(keys))
        # Most videos are coded without gaps, so a row's place follows from its first frame.
        firsts = self.bounds[rows.videos].clip(max=len(self.keys) - 1)
        places = (firsts + keys - self.keys[firsts]).clip(0, len(self.keys) - 1)
        if len(elsewhere := np.flatnonzero(self.keys[places] != keys)):
            places[elsewhere] = self.keys.searchsorted(keys[elsewhere]).clip(max=len(self.keys) - 1)
            is_asked = self.keys[places] == keys
            self._count_further(rows, np.flatnonzero(~is_asked & (rows.videos >= 0)))
            taken = np.flatnonzero(is_asked)
            self._check_distinct(rows, taken, places[taken])
            return taken, places[taken]
        self._check_distinct(rows, np.arange(len(keys)), places)
        return slice(None), places

    def _count_further(self, rows: Rows, further: NDArray[np.intp]) -> None:
        first = self.wanted.required[0]
        if first in rows.targets:
            self.further_frames += len(further)
        if self.wanted.is_truth and rows.frames is not None:
            for row in self._first_by_video(rows, further):
                detail = f"{self.wanted.names[first]} lacks frame {rows.frames[row]}"
                self.findings.add(MISSING_FRAMES, self.videos[rows.videos[row]], detail)

    def _check_distinct(
        self, rows: Rows, taken: NDArray[np.intp], places: NDArray[np.intp]
    ) -> None:
        is_used = np.zeros(len(self.keys), np.bool_) if 64 * len(places) > len(self.keys) else None
        if is_used is not None:
            is_used[places] = True
            if np.count_nonzero(is_used) == len(places):
                return
        _, firsts = np.unique(places, return_index=True)
        self._report_repeats(rows, np.delete(taken, firsts))

    def _first_by_video(self, rows: Rows, chosen: NDArray[np.intp]) -> list[int]:
        """Picks the first few of the chosen rows, and the first of every video."""
        _, firsts = np.unique(rows.videos[chosen], return_index=True)
        picked: list[int] = np.union1d(chosen[:MOST_FAULTS], chosen[firsts]).tolist()
        return picked

    def _report_repeats(self, rows: Rows, repeats: NDArray[np.intp]) -> None:
        for row in self._first_by_video(rows, repeats):
            detail = f"again in {quoted(rows.path)}"
            if rows.frames is not None and self.wanted.rules.unit == "frame":
                detail = f"frame {rows.frames[row]} {detail}"
            self.findings.add(TWO_ROWS, self.videos[rows.videos[row]], detail, rows.lines[row])

    def _report_values(self, rows: Rows, target: int, invalid: NDArray[np.intp]) -> None:
        column = rows.values[rows.targets.index(target)]
        for row in self._first_by_video(rows, invalid):
            text = rows.unread.get((target, row), f"{column[row]:.15g}")
            detail = f"{self.wanted.names[target]} is {quoted(text) if text else 'empty'}"
            video = self.videos[rows.videos[row]]
            self.findings.add(value_fault(text, self.wanted), video, detail, rows.lines[row])

    def absent_videos(self) -> list[str]:
        """Lists the videos for which no value was given."""
        has_any = np.logical_or.reduceat(self._is_filled.any(axis=0), self.bounds[:-1])
        return [self.videos[video] for video in np.flatnonzero(~has_any).tolist()]

    def report_gaps(self, excused: set[str]) -> list[str]:
        """Reports videos that were given in part, and returns those that were not given at all."""
        miscounted = set()
        for (video, _), count in self._rows_in_order.items():
            frames = self.bounds[video + 1] - self.bounds[video]
            if count != frames and self.videos[video] not in excused:
                detail = f"{counted(count, 'row')} for {counted(frames, 'frame')}"
                self.findings.add(WRONG_ROWS, self.videos[video], detail)
                miscounted.add(video)
        required = [self._is_filled[target] for target in self.wanted.required]
        if all(row.all() for row in required):
            return []
        is_whole = np.logical_and.reduceat(np.all(required, axis=0), self.bounds[:-1])
        absent = set(self.absent_videos())
        for video in np.flatnonzero(~is_whole).tolist():
            name = self.videos[video]
            if video not in miscounted and name not in absent and name not in excused:
                self._report_gap(video)
        return [video for video in self.videos if video in absent and video not in excused]

    def _report_gap(self, video: int) -> None:
        span = slice(self.bounds[video], self.bounds[video + 1])
        names = [self.wanted.names[target] for target in self.wanted.required]
        is_filled = self._is_filled[self.wanted.required, span]
        if lacking := [names[at] for at in np.flatnonzero(~is_filled.any(axis=1))]:
            self.findings.add(MISSING_TARGETS, self.videos[video], listed(lacking))
            return
        gaps = np.flatnonzero(~is_filled.all(axis=0))
        frame = self.keys[span][gaps[0]] - (video << FRAME_BITS)
        detail = f"{len(gaps)} of {is_filled.shape[1]}, first frame {frame}"
        if is_filled[:, gaps[0]].any():
            detail += f" of {names[is_filled[:, gaps[0]].argmin()]}"
        self.findings.add(MISSING_FRAMES, self.videos[video], detail)
