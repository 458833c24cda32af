"""Which column of a table is which. The rules' own keys come first, and then the usual headings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from scorer.problems import Fault, Unreadable, listed, quoted, with_misencoded
from scorer.reading.faults import TWO_ANSWERS, lacks_columns, lacks_mask
from scorer.reading.header.events import end_of, is_remark
from scorer.reading.header.headings import (
    AU_NAME,
    counts_columns,
    is_row_number,
    name_key,
    named_values,
    numbered_aus,
    numbering,
    usual_names,
)
from scorer.reading.header.roles import best_for, role_of
from scorer.reading.origins import Schema
from scorer.reading.values import is_fraction, is_value, number_in
from scorer.rules.keys import Subtask

NAMED_TWICE = Fault(
    "bad_header",
    "Two columns of the header mean the same",
    "Remove or rename one of the two columns.",
)
OTHER_CLASSES = Fault(
    "bad_header",
    "The header does not list the track's classes in their order, so the numbers are unclear",
    "Use rules with the same classes as the file, or write words in a column named label.",
)
NO_VIDEO = Fault(
    "missing_columns",
    "Nothing says which video the rows belong to",
    "Add a column named video, or give each video a file or key of its own name.",
)
UNCLEAR_ID = Fault(
    "ambiguous_table",
    "It is unclear which column holds the videos' ids",
    "Name the column of ids video, or give its heading as `id_columns` in the rules.",
)
MOST_OTHERS = 8
_IMAGE_NAME = re.compile(r"\D*\d+\.(?:jpe?g|png|bmp)", re.IGNORECASE)
_PREDICTED = re.compile(r"y?preds?|predict.*|y?hat")
_TRUE = re.compile(r"y?true|truth|gt|gold|target|actual")


class Known(NamedTuple):
    """What is known of a table before its header is read."""

    schema: Schema
    target: int | None = None
    has_video: bool = False  # its name may be that of the one video that it holds
    is_video_certain: bool = False
    is_array: bool = False  # so FERA's scored AUs may go unnamed


@dataclass(eq=False)
class Columns:
    """The positions of a table's columns, counting from 0."""

    schema: Schema
    names: Sequence[str]
    width: int  # with any empty cells at the end
    is_named: bool  # by a header that says more than the columns' order
    values: dict[int, int] = field(default_factory=dict)  # by their index in `schema.names`
    probabilities: list[int] = field(default_factory=list)  # one for each class
    ids: list[int] = field(default_factory=list)
    subject: int | None = None  # tells videos of the same name apart
    is_key: bool = False  # whether the id's cell holds the frame too, as in video45/00001.jpg
    frame: int | None = None
    is_timed: bool = False  # whether `frame` holds seconds
    needs_words: bool = False  # since a class's number would be unclear

    # These are read only to be checked.
    counters: list[int] = field(default_factory=list)
    clocks: list[int] = field(default_factory=list)
    unknown_numbers: list[int] = field(default_factory=list)  # which may count frames
    rivals: list[int] = field(default_factory=list)  # which may be a second set of answers
    may_lack_values: bool = False  # the first value would be the frame if the last cell were filled

    @cached_property
    def texts(self) -> list[int]:
        """The columns that are read as text."""
        return self.ids if self.subject is None else [*self.ids, self.subject]

    @cached_property
    def numbers(self) -> tuple[int, ...]:
        """The columns that are read as numbers or classes."""
        frames = [] if self.frame is None else [self.frame]
        checked = *self.counters, *self.clocks, *self.unknown_numbers, *self.rivals
        return tuple(sorted({*self.values.values(), *self.probabilities, *frames, *checked}))


def find_columns(header: Sequence[str], row: Sequence[str], width: int, known: Known) -> Columns:
    """Reads a header, which may be empty, above its first row. Raises `Unreadable`."""
    schema, rules = known.schema, known.schema.rules
    if rules.file_suffix and len(row) >= len(rules.targets) > 2:
        known = known._replace(target=None)  # a name such as test_001_au12 means twelve AUs
    names, is_named = _spelled_out(header, row, width, known)
    row = [*row, *[""] * (len(names) - len(row))]
    columns = Columns(schema, names, max(width, len(names)), is_named)
    free = dict(enumerate(names))  # the columns that have no use yet

    ids = [_take(free, name) for name in rules.id_columns if _has_all(names, rules.id_columns)]
    label = None
    if rules.has_events:
        _find_events(columns, free, has_header=names == list(header))
    else:
        label = _find_values(columns, free, known)
    if rules.unit == "frame":
        columns.frame = _take_role(free, "frame")
        if columns.frame is None and rules.frame_seconds:
            columns.frame = _take_role(free, "time")
            columns.is_timed = columns.frame is not None
    columns.ids = [at for at in ids if at is not None] or _find_id(columns, free, row, known)
    if rules.unit == "frame" and columns.frame is None:
        _find_frames(columns, free, row, known)
    if len(columns.ids) == 1 and not (known.is_video_certain or rules.id_columns):
        columns.subject = next(iter(best_for("subject", free)), None)
    if not (schema.is_truth or schema.is_confidences):
        _find_rivals(columns, free, row, label)
    has_header = bool(header) or known.is_array
    columns.needs_words = rules.file_suffix == "emotion" and not has_header
    columns.may_lack_values = not has_header and len(names) == len(columns.values) < width
    return columns


def _spelled_out(
    header: Sequence[str], row: Sequence[str], width: int, known: Known
) -> tuple[list[str], bool]:
    """Gives a name for every column, and says whether those came from the header."""
    schema, rules = known.schema, known.schema.rules
    if not header or len(header) != len(row) == len(rules.file_columns):
        is_array = known.is_array and not header
        names = usual_names(row, width, schema, known.target, is_array)
        if known.has_video and names == ["video", "label"] and is_row_number(row[0]):
            names[0] = "unused"
        return names, bool(header)
    if numbering(header) and not named_values(header, rules.headings):
        if aus := numbered_aus(header, schema):
            return aus, sum(map(bool, map(AU_NAME.match, aus))) != rules.columns
        if count := counts_columns(header):
            start = len(header) - count
            cells = [*row[start:], *[""] * count][:count]
            is_whole = count == len(rules.headings) and not rules.columns
            is_array = is_whole or (known.is_array and count == len(rules.headings))
            return [
                *header[:start],
                *usual_names(cells, count, schema, known.target, is_array),
            ], False
    if len(header) == rules.columns > 2 and not any(map(AU_NAME.search, header)):
        return list(schema.columns), False
    # ABAW's header lists all classes above one column, which holds the number of one.
    classes = named_values(header, rules.classes) if rules.values == "class" else []
    if len(classes) > 1 and len(row) == len(header) - len(classes) + 1:
        if [number for number, _ in classes] != list(range(len(rules.classes))):
            raise Unreadable(OTHER_CLASSES, f"the track has {', '.join(rules.classes)}")
        names = [name for at, name in enumerate(header) if at not in dict(classes).values()]
        names.insert(classes[0][1], "label")
        return names, True
    return list(header), True


def _has_all(names: Sequence[str], sought: Sequence[str]) -> bool:
    return set(map(name_key, names)) >= set(map(name_key, sought))


def _take(free: dict[int, str], name: str) -> int | None:
    return _take_one(free, [at for at, own in free.items() if name_key(own) == name_key(name)])


def _take_role(free: dict[int, str], role: str) -> int | None:
    return _take_one(free, best_for(role, free))


def _take_one(free: dict[int, str], positions: Sequence[int]) -> int | None:
    if positions[1:]:
        raise Unreadable(NAMED_TWICE, " and ".join(quoted(free[at]) for at in positions[:2]))
    for at in positions:
        del free[at]
    return next(iter(positions), None)


def _unknown(free: dict[int, str]) -> list[int]:
    return [at for at, name in free.items() if not (role_of(name) or AU_NAME.search(name))]


def _name_column_of(subtask: Subtask, names: list[str], free: dict[int, str]) -> None:
    """Gives a subtask's single column its usual name, if it stands under another that suits it."""
    if subtask.rules.width != 1:
        return
    (usual,), keys = subtask.columns, list(map(name_key, names))
    others = [
        at
        for at in free
        if subtask.rules.label_column and keys[at] == name_key(subtask.rules.label_column)
    ]
    if not others and name_key(usual) not in keys and subtask.rules.values == "class":
        others = [at for at in free if keys[at] == ("label",)]
    if len(others) == 1:
        names[:] = ["" if key == name_key(usual) else n for n, key in zip(names, keys, strict=True)]
        names[others[0]] = usual


def _find_values(columns: Columns, free: dict[int, str], known: Known) -> int | None:
    """Finds the values, and gives the position of the first that no key of the rules named."""
    schema, rules = known.schema, known.schema.rules
    is_class = rules.values == "class"
    said = _take(free, rules.label_column) if rules.label_column else None
    named: dict[int, int] = {}
    names = [free.get(at, "") for at in range(len(columns.names))]
    for subtask in rules.parts:
        _name_column_of(subtask, names, free)
    for number, at in named_values(names, rules.classes if is_class else schema.names):
        if named.setdefault(number, at) != at:
            raise Unreadable(NAMED_TWICE, quoted(names[at]))
        del free[at]
    required = schema.required if known.target is None else [known.target]
    has_every_class = is_class and len(named) == len(rules.classes)
    probabilities = [at for _, at in sorted(named.items())] if has_every_class else []
    columns.probabilities = [] if schema.is_truth else probabilities
    if said is not None:
        columns.values = {0: said}
        return None
    if not is_class and named.keys() >= set(required):
        columns.values = named if known.target is None else {known.target: named[known.target]}
        return columns.values[required[0]]

    label = _take_role(free, "label") if len(required) == 1 else None
    if has_every_class:
        if label is None:
            columns.probabilities = probabilities
            return None
        if list(columns.names) != list(rules.file_columns):
            free.update(dict.fromkeys(named.values(), "predicted"))
    may_guess = len(required) == 1 and not named and not rules.has_free_answers
    if label is None and may_guess and len(_unknown(free)) == 1:
        label = _take_one(free, _unknown(free))
    if label is None:
        for mask in rules.masks:
            if named.keys() >= set(rules.scored_columns) and mask.when - 1 not in named:
                raise Unreadable(lacks_mask(mask))
        absent = [schema.names[at] for at in required if is_class or at not in named]
        raise Unreadable(lacks_columns(schema), with_misencoded(listed(absent), free.values()))
    columns.values = {required[0]: label}
    return label


def _find_events(columns: Columns, free: dict[int, str], has_header: bool) -> None:
    """Finds both ends and the class. One that is not needed is only read to check its place."""
    schema, heading = columns.schema, columns.schema.rules.label_column
    found = [_take_one(free, [at for at in free if end_of(free[at]) == end]) for end in (0, 1)]
    said = _take(free, heading) if heading else None
    if len(schema.required) > len(found) or not has_header:
        found.append(_take_role(free, "label") if said is None else said)
    columns.values = {target: at for target, at in enumerate(found) if at is not None}
    if absent := [schema.names[at] for at in schema.required if at not in columns.values]:
        raise Unreadable(lacks_columns(schema), with_misencoded(listed(absent), free.values()))
    for at in [at for at, name in free.items() if is_remark(name)]:
        del free[at]


def _find_id(columns: Columns, free: dict[int, str], row: Sequence[str], known: Known) -> list[int]:
    if (video := _take_role(free, "video")) is not None:
        return [video]
    indices = [*best_for("id", free), *best_for("index", free)]
    found = [at for at in indices if row[at] and not is_value(row[at])][:1]
    if not found and not known.has_video:
        others = [at for at in _unknown(free) if row[at] and not is_fraction(row[at])]
        found = best_for("id", free) or [*indices[-1:], *others] or best_for("subject", free)
        if not found or (columns.frame is None and columns.schema.rules.unit == "frame"):
            found = [at for at in found if re.search(r"[/\\]", row[at])]
        if not found:
            raise Unreadable(NO_VIDEO)
        if found[1:]:
            raise Unreadable(
                UNCLEAR_ID, " or ".join(quoted(free[at] or "index") for at in found[:3])
            )
    # A file of events may hold many videos even if it is named like one. A video can have any
    # number of rows, so no repeated row would give that away.
    may_hold_many = columns.schema.rules.has_events and not (found or known.is_video_certain)
    if may_hold_many and (
        others := _unknown(free) + best_for("id", free) + best_for("subject", free)
    ):
        raise Unreadable(UNCLEAR_ID, " or ".join(quoted(free[at]) for at in others[:3]))
    _take_one(free, found)
    return found


def _find_frames(columns: Columns, free: dict[int, str], row: Sequence[str], known: Known) -> None:
    """Finds the frames in the ids' cells, or else the columns that show the rows' order."""
    cell = row[columns.ids[0]] if len(columns.ids) == 1 else ""
    if re.search(r"[/\\]", cell) and not (known.is_video_certain and not _ends_in_frame(cell)):
        columns.is_key = True
    elif _IMAGE_NAME.fullmatch(cell) and known.has_video:
        columns.frame = columns.ids.pop()
    elif columns.ids and not known.is_video_certain:
        raise Unreadable(lacks_columns(known.schema), "frame")
    else:
        filled = {at: name for at, name in free.items() if row[at]}
        columns.counters = [at for at, name in filled.items() if role_of(name) == "index"]
        columns.clocks = [at for at in best_for("time", filled) if is_value(row[at])]
        others = [*best_for("id", filled), *_unknown(filled)]
        columns.unknown_numbers = [at for at in others if number_in(row[at]) % 1 == 0][:MOST_OTHERS]


def _ends_in_frame(path: str) -> bool:
    return bool(re.search(r"\d(?:\.(?:jpe?g|png|bmp))?$", path, re.IGNORECASE))


def _find_rivals(
    columns: Columns, free: dict[int, str], row: Sequence[str], read: int | None
) -> None:
    """Refuses a table whose label column could be the truth, with the predictions beside it."""

    def says(pattern: re.Pattern[str], name: str) -> bool:
        return any(map(pattern.fullmatch, name_key(name)))

    rules = columns.schema.rules
    if read is None or says(_PREDICTED, columns.names[read]):
        return
    for at, name in free.items():
        if says(_PREDICTED, name):
            both = f"{quoted(columns.names[read])} or {quoted(columns.names[at])}"
            raise Unreadable(TWO_ANSWERS, both)
    if rules.width == 1 and rules.values in ("binary", "class"):
        others = [at for at in _unknown(free) if not says(_TRUE, free[at])]
        columns.rivals = [
            at
            for at in others
            if rules.index_of(row[at]) is not None or number_in(row[at]) % 1 == 0
        ][:MOST_OTHERS]
