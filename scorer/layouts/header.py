"""Which column of a table is which, from its header or else from the number of its columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from scorer.layouts.headings import named_values, ranked_role, role_of, says_predicted
from scorer.layouts.job import Wanted
from scorer.problems import Fault, Unreadable, counted, listed, quoted
from scorer.reading.values import is_value, number_in

NAMED_TWICE = Fault("bad_header", "The header names one thing twice", "Keep one of the columns.")
CLASS_ORDER = Fault(
    "bad_header",
    "The header lists the classes in another order than the track, so their numbers are unclear",
    "Number and list them as the track does, or write words in a column named label.",
)
TWO_ANSWERS = Fault(
    "ambiguous_table",
    "It is unclear which columns hold the predictions, and some may hold the truth",
    "Keep only the predictions, under the names of the targets or as label.",
)
_IMAGE_NAME = re.compile(r"\D*\d+\.(?:jpe?g|png|bmp)", re.IGNORECASE)


@dataclass(frozen=True)
class Columns:
    """Positions count from 0. `values` gives the position of each of `Wanted.names` present."""

    width: int  # with any empty cells at the end
    filled_width: int
    values: dict[int, int] = field(default_factory=dict)
    probabilities: tuple[int, ...] = ()
    video: int | None = None
    is_key: bool = False  # whether the video's cell holds the frame too, as in video45/00001.jpg
    frame: int | None = None
    time: int | None = None
    index: int | None = None  # row numbers, which only have to be in order
    may_be_frames: bool = False  # the first value would be the frame if the last cell were filled


def named_columns(
    names: Sequence[str], row: Sequence[str], width: int, wanted: Wanted, target: int | None
) -> Columns:
    """Reads a header. `row` is the first row under it, and `width` counts its empty cells too.

    `target` is the one that the file is named after, if any.
    """
    if wanted.rules.values == "class":
        names = _classes_as_label(names, row, wanted)
    columns = _named_columns(names, row, width, wanted, target)
    if not (wanted.is_truth or wanted.is_confidences):
        _check_one_answer(names, columns, wanted)
    return columns


def _check_one_answer(names: Sequence[str], columns: Columns, wanted: Wanted) -> None:
    """Refuses to pass over predictions for columns that could be a copy of the truth."""
    read = [names[at] for at in columns.values.values()]
    if not read or any(map(says_predicted, read)):
        return
    taken = {*columns.values.values(), columns.video, columns.frame, columns.time}
    rivals = [name for at, name in enumerate(names) if at not in taken and says_predicted(name)]
    if wanted.rules.values == "class":
        classes = named_values(names, wanted)
        if len(classes) == len(wanted.rules.classes):
            rivals += [names[at] for _, at in classes]
    if rivals:
        raise Unreadable(TWO_ANSWERS, f"{quoted(read[0])} or {quoted(rivals[0])}")


def _named_columns(
    names: Sequence[str], row: Sequence[str], width: int, wanted: Wanted, target: int | None
) -> Columns:
    rules, positions = wanted.rules, _positions(names, wanted)
    has_all_classes = rules.values == "class" and len(positions) == len(rules.classes)
    roles = _roles(names, set(positions.values()))
    if positions and names[0] == "0" and 0 not in positions.values():
        roles["frame"] = 0
    columns = _with_roles(Columns(max(width, len(names)), len(names)), roles, row, wanted)
    if has_all_classes and "label" not in roles:
        return replace(columns, probabilities=tuple(at for _, at in sorted(positions.items())))
    if rules.values != "class" and positions.keys() >= set(wanted.required):
        return replace(columns, values=positions)

    required = wanted.required if target is None else [target]
    if len(required) == 1:
        others = [at for at, name in enumerate(names) if not role_of(name)]
        if rules.values != "class" and list(positions) == required:
            return replace(columns, values=positions)
        if "label" in roles:
            return replace(columns, values={required[0]: roles["label"]})
        if len(others) == 1 and not positions:
            return replace(columns, values={required[0]: others[0]})
    absent = [at for at in required if rules.values == "class" or at not in positions]
    raise Unreadable(lacks_columns(wanted), listed([wanted.names[at] for at in absent], 12))


def _positions(names: Sequence[str], wanted: Wanted) -> dict[int, int]:
    """Returns the position of each target or class that a header names."""
    positions: dict[int, int] = {}
    for number, at in named_values(names, wanted):
        if positions.setdefault(number, at) != at:
            raise Unreadable(NAMED_TWICE, quoted(names[at]))
    return positions


def _classes_as_label(names: Sequence[str], row: Sequence[str], wanted: Wanted) -> Sequence[str]:
    """Rewrites ABAW's header, which lists all classes above a column with the number of one."""
    positions, count = _positions(names, wanted), len(wanted.rules.classes)
    if len(positions) != count or len(row) != len(names) - count + 1:
        return names
    if list(positions) != sorted(positions):
        raise Unreadable(CLASS_ORDER, f"the track has {', '.join(wanted.rules.classes)}")
    others = [name for at, name in enumerate(names) if at not in positions.values()]
    others.insert(positions[0], "label")
    return others


def _roles(names: Sequence[str], taken: set[int]) -> dict[str, int]:
    """Returns the position of the column that best suits each role."""
    found = [(ranked_role(name), at) for at, name in enumerate(names) if at not in taken]
    roles: dict[str, int] = {}
    for role, at in sorted((role, at) for role, at in found if role):
        best = roles.setdefault(role.name, at)
        if best != at and role == ranked_role(names[best]) and role.name != "index":
            raise Unreadable(NAMED_TWICE, f"{quoted(names[best])} and {quoted(names[at])}")
    return roles


def _with_roles(
    columns: Columns, roles: dict[str, int], row: Sequence[str], wanted: Wanted
) -> Columns:
    def cell(at: int) -> str:
        return row[at] if at < len(row) else ""

    video, frame, time, index = map(roles.get, ("video", "frame", "time", "index"))
    if wanted.rules.unit == "video":
        return replace(columns, video=index if video is None else video)
    if video is None and index is not None and not is_value(cell(index)):
        video, index = index, None
    if frame is not None:
        return replace(columns, video=video, frame=frame)
    if time is not None and wanted.rules.frame_seconds:
        return replace(columns, video=video, time=time)
    if video is not None and re.search(r"[/\\]", cell(video)):
        return replace(columns, video=video, is_key=True)
    if video is not None and _IMAGE_NAME.fullmatch(cell(video)):
        return replace(columns, frame=video)
    return replace(columns, video=video, time=time, index=index)


def unnamed_columns(row: Sequence[str], width: int, wanted: Wanted, target: int | None) -> Columns:
    """Reads a table without a header: video and frame if there is room, then the values."""
    rules = wanted.rules
    targets = range(len(wanted.names)) if target is None else [target]
    has_fractions = any(
        is_value(cell) and number_in(cell) % 1 > 0 for cell in row[-len(rules.classes) :]
    )
    has_probabilities = rules.values == "class" and len(row) >= len(rules.classes) and has_fractions
    count = len(rules.classes) if has_probabilities else len(targets)
    keys = max(len(row), min(width, count)) - count
    if not 0 <= keys <= (2 if rules.unit == "frame" else 1):
        raise Unreadable(wrong_columns(wanted), f"{counted(len(row), 'column')} instead of {count}")

    frame_role = "time" if rules.frame_seconds else "frame"
    roles = {}
    if keys == 2:
        roles = {"video": 0, frame_role: 1}
    elif keys == 1:
        roles = {frame_role if rules.unit == "frame" and is_value(row[0]) else "video": 0}
    columns = _with_roles(Columns(max(width, keys + count), keys + count), roles, row, wanted)
    if has_probabilities:
        return replace(columns, probabilities=tuple(range(keys, keys + count)))
    values = {number: keys + at for at, number in enumerate(targets)}
    may_be_frames = rules.unit == "frame" and not keys and width > count
    return replace(columns, values=values, may_be_frames=may_be_frames)


def usual_header(wanted: Wanted) -> str:
    """Returns the header of one table of all videos."""
    keys = ["video"]
    if wanted.rules.unit == "frame":
        keys.append("timestamp" if wanted.rules.frame_seconds else "frame")
    return ",".join(keys + [wanted.names[at] for at in wanted.required])


def lacks_columns(wanted: Wanted) -> Fault:
    remedy = f"Name the columns as in {usual_header(wanted)}."
    return Fault("missing_columns", "The header lacks columns", remedy)


def wrong_columns(wanted: Wanted) -> Fault:
    remedy = f"Fill every cell of every row, under a header such as {usual_header(wanted)}."
    return Fault("wrong_columns", "The number of columns is wrong", remedy)
