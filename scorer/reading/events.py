"""Gathers rows of events by video, and checks them. A video may have any number, also none."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from scorer.data.manifest import Manifest
from scorer.limits import MOST_EVENT_ROWS, MOST_TRUE_EVENTS_AT_ONCE
from scorer.metrics.matching import NO_CLASS, EventTable
from scorer.names import VideoIndex
from scorer.problems import Fault, Findings, listed, quoted
from scorer.reading.formats import kind_by_ending
from scorer.reading.grid import Grid, few_of_each_video
from scorer.reading.ids import UNKNOWN
from scorer.reading.origins import Origin, Schema
from scorer.reading.reader import Reader
from scorer.reading.rows import Rows, text_of
from scorer.reading.values import MISSING_WORDS
from scorer.rules.values.base import whole_up_to

_TELL_APART = "If the rows are of different videos, name the columns that tell them apart as"
TOO_MANY = Fault(
    "too_large",
    f"There are more than {MOST_EVENT_ROWS:,} rows of events",
    "Give each event one row, and keep only the likeliest of those that overlap.",
)
BAD_END = Fault(
    "bad_frame",
    "An onset or an offset is no frame number",
    "Give both ends of an event as whole frame numbers, not as seconds. For a video without events,"
    " leave both ends and the class empty.",
)
BACKWARDS = Fault(
    "bad_event",
    "An event ends before it begins",
    "Give an event's first frame as its onset, and its last frame as its offset.",
)
TWO_FILES = Fault(
    "duplicate_video", "Two files hold events of one video", "Keep a video's events in one file."
)
GIVEN_TWICE = Fault(
    "duplicate_row",
    "A true event is given twice",
    f"Give each event one row. {_TELL_APART} `id_columns` in the rules.",
)
EMPTY_BESIDE_EVENTS = Fault(
    "duplicate_row",
    "A video has both events and a row with empty ends",
    f"Fill in that row's ends, or remove it. {_TELL_APART} `id_columns` in the rules.",
)
TOO_DEEP = Fault(
    "too_large",
    f"More than {MOST_TRUE_EVENTS_AT_ONCE} true events share one frame",
    f"Label each event once. {_TELL_APART} `id_columns` in the rules.",
)
_LABEL = 2  # its place among the columns of values


class EventGrid(Grid):
    """One cell for each video. They are filled by `report_gaps`, when all rows are there."""

    def __init__(self, schema: Schema, manifest: Manifest, findings: Findings) -> None:
        super().__init__(schema, manifest, findings)
        self._count = 0
        self._events = [np.zeros((len(EventTable._fields), 0), np.int64)]
        self._has_empty_row = np.zeros(len(manifest.videos), np.bool_)
        self._origins: dict[Origin, int] = {}
        self._origin_of = np.full(len(manifest.videos), UNKNOWN)  # by its number in `_origins`

    @property
    def is_empty(self) -> bool:
        return bool((self._origin_of == UNKNOWN).all())

    def add(self, rows: Rows) -> None:
        self._count += len(rows.videos)
        if self._count > MOST_EVENT_ROWS:
            raise TOO_MANY.refusal()
        is_asked = rows.videos != UNKNOWN
        self._note_origins(rows, is_asked)
        is_empty = _is_blank(rows, 0) & _is_blank(rows, 1)
        classes = np.full(len(is_asked), 0 if self.schema.is_truth else NO_CLASS)
        is_invalid = np.zeros(rows.values.shape, np.bool_)
        is_invalid[:_LABEL] = self.schema.invalid(rows.values[:_LABEL])
        if _LABEL in rows.targets:
            last_class = len(self.schema.rules.classes) - 1
            is_invalid[_LABEL] = ~whole_up_to(rows.values[_LABEL], last_class)
            is_empty &= is_invalid[_LABEL]  # with a class, it is an event that has lost its ends
        if _LABEL in self.schema.required:
            classes = rows.values[_LABEL]
            if rows.numbered_classes and not is_empty.all():
                self.numbered_classes.add(_LABEL)
        self._has_empty_row[rows.videos[is_asked & is_empty]] = True
        is_event = is_asked & ~is_empty
        is_sound = ~is_invalid.any(axis=0) & (rows.values[0] <= rows.values[1])
        for row in few_of_each_video(rows, np.flatnonzero(is_event & ~is_sound)):
            self._report(rows, row, *self._fault_in(rows, row, is_invalid[:, row]))
        columns = np.array([rows.videos, *rows.values[:_LABEL], classes], np.float64)
        self._events.append(columns[:, is_event & is_sound].astype(np.int64))

    def _note_origins(self, rows: Rows, is_asked: NDArray[np.bool_]) -> None:
        """Refuses one video's events from two files, since those are probably two runs."""
        numbers = [self._origins.setdefault(origin, len(self._origins)) for origin in rows.origins]
        asked = np.flatnonzero(is_asked)
        videos, origins = rows.videos[asked], np.repeat(numbers, rows.counts)[asked]
        is_new = self._origin_of[videos] == UNKNOWN
        self._origin_of[videos[is_new]] = origins[is_new]
        known = list(self._origins)
        for row in few_of_each_video(rows, asked[self._origin_of[videos] != origins]):
            both = sorted([known[self._origin_of[rows.videos[row]]].name, rows.origin(row)[0].name])
            self._report(rows, row, TWO_FILES, " and ".join(map(quoted, both)))

    def _fault_in(self, rows: Rows, row: int, is_invalid: NDArray[np.bool_]) -> tuple[Fault, str]:
        if not is_invalid.any():
            return BACKWARDS, "from {:.0f} to {:.0f}".format(*rows.values[:_LABEL, row])
        at = int(is_invalid.argmax())
        text = text_of(rows.given.get(at, rows.values[at]), row)
        detail = f"{('onset', 'offset', 'label')[at]} is {quoted(text) if text else 'empty'}"
        if at != _LABEL:
            return BAD_END, detail
        remedy = f"Give each event one of the classes {', '.join(self.schema.rules.classes)}."
        return Fault("unknown_class", "A class is unknown", remedy), detail

    def report_gaps(self, excused: Collection[str]) -> list[str]:
        """Fills the cells. Returns all videos as missing if none was given, and otherwise none."""
        self.events = EventTable(*np.hstack(self._events))
        self.values = self.events.cells(len(self.manifest.videos))
        if self.schema.is_truth:
            self._check_truth()
        return list(self.manifest.videos) if self.is_empty and not excused else []

    def _check_truth(self) -> None:
        events, videos = self.events, self.manifest.videos
        spans, counts = np.unique(np.array(events[:3]), axis=1, return_counts=True)
        for video, onset, offset in spans[:, counts > 1].T.tolist():
            self._findings.add(GIVEN_TWICE, videos[video], f"from {onset} to {offset}")
        for video in np.unique(events.videos[self._has_empty_row[events.videos]]):
            self._findings.add(EMPTY_BESIDE_EVENTS, videos[video])
        too_deep = np.flatnonzero(events.depths() > MOST_TRUE_EVENTS_AT_ONCE)
        for at in too_deep[np.unique(events.videos[too_deep], return_index=True)[1]]:
            self._findings.add(TOO_DEEP, videos[events.videos[at]], f"frame {events.onsets[at]}")

    def lost_events(self, reader: Reader) -> list[str]:
        """Warns if videos seem to have no events while some ids or files were ignored."""
        left_out = [self.manifest.videos[at] for at in np.flatnonzero(self._origin_of == UNKNOWN)]
        names = list(reader.ids.unknown)
        if left_out and (ignored := reader.ignored()):
            index = VideoIndex(left_out)
            tables = {
                origin.name
                for origin in reader.origins
                if any(found.fault.code == "missing_columns" for found in origin.faults)
            }
            names += [
                path
                for path in ignored
                if path in tables or kind_by_ending(path) or index.find(path)[0]
            ]
        if not (left_out and names):
            return []
        return [
            "Name each video as the manifest does. These were ignored:"
            f" {listed([*map(quoted, names[:3]), *names[3:]], 3)}. So these videos count as having"
            f" no events: {listed(left_out, 3)}."
        ]


def _is_blank(rows: Rows, at: int) -> NDArray[np.bool_]:
    """Marks the cells that are empty, or that say so as NaN or NA does."""
    column = rows.given.get(at, rows.values[at])
    if isinstance(column, np.ndarray):
        return np.asarray(np.isnan(column))
    is_blank = np.array([not word or word.lower() in MISSING_WORDS for word in column.words])
    return np.asarray(is_blank[column.of_row])


def grid_for(schema: Schema, manifest: Manifest, findings: Findings) -> Grid:
    return (EventGrid if schema.rules.has_events else Grid)(schema, manifest, findings)
