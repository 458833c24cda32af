"""Which column of a table is which, from its header or else from the number of its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from scorer.layouts.job import Wanted
from scorer.names import Key, words
from scorer.problems import Fault, Unreadable, counted, listed, quoted
from scorer.reading.values import is_value

# What a column may be besides a value, and the headings that say so. Earlier ones outrank later.
_ROLES = [
    ("video", r"(?:video|clip|sequence)s?(?:id|name)?"),
    ("video", r"(?:file|image|img|sample)(?:id|name|path|location)?|path|name|key"),
    ("frame", r"frames?(?:id|idx|index|no|nr|num|number)?"),
    ("time", r"t|time|timestamp|frametime|seconds"),
    ("label", r"(?:pred|predicted)?(?:label|class|emotion|expression|value)|pred|prediction"),
    ("index", r"|#|id|idx|index|row|unnamed0"),
]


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


@lru_cache(maxsize=4096)
def name_key(name: str) -> Key:
    """Returns what is equal for the spellings of one heading.

    >>> name_key("AU06") == name_key("au_6")
    True
    """
    return tuple(word.lstrip("0") or "0" if word.isdecimal() else word for word in words(name))


@lru_cache(maxsize=4096)
def _role(name: str) -> tuple[int, str] | None:
    text = "".join(words(name)) or name
    found = ((rank, role) for rank, (role, form) in enumerate(_ROLES) if re.fullmatch(form, text))
    return next(found, None)


def role_of(name: str) -> str | None:
    """Returns what a heading says that its column is, such as "video" or "frame"."""
    found = _role(name)
    return found[1] if found else None


def is_header(names: Sequence[str], wanted: Wanted) -> bool:
    """Says whether a line names columns: most of the values, or at least their role."""
    named = len(_named_values(names, wanted))
    roles = sum(bool(name and _role(name)) for name in names)
    words_in_line = sum(bool(name) and not is_value(name) for name in names)
    has_answer = any(is_value(name) or wanted.rules.index_of(name) is not None for name in names)
    if roles and not has_answer:
        return True
    if wanted.rules.values == "class" and named == 1:  # an answer, perhaps after its video
        named = 0
    return 2 * named > len(wanted.required) or 2 * (roles + named) > words_in_line > 0


def _named_values(names: Sequence[str], wanted: Wanted) -> list[tuple[int, int]]:
    """Returns the number of each target or class that a header names, with its position."""
    rules = wanted.rules
    sought = rules.classes if rules.values == "class" else wanted.names
    numbers = {name_key(name): number for number, name in enumerate(sought)}
    keys = list(map(name_key, names))
    if found := [(numbers[key], at) for at, key in enumerate(keys) if key in numbers]:
        return found
    # Mere numbers, as pandas and R give them to the columns of an array.
    others = [at for at, name in enumerate(names) if not _role(name)]
    if len(others) == len(sought) and (prefixes := {keys[at][:-1] for at in others}):
        counts_from = 1 if prefixes == {("v",)} else 0
        is_run = [keys[at][-1] for at in others] == [str(counts_from + n) for n in numbers.values()]
        could_be_data = prefixes == {()} and len(others) == len(names) and not _is_plain(wanted)
        if is_run and len(prefixes) == 1 and not could_be_data and all(map(_is_bare, names)):
            return list(enumerate(others))
    # BP4D: 0 heads the frame numbers, and k heads AU k.
    starts_well = names[0] == "0" or bool(names[0] and _role(names[0]))
    if rules.aus and starts_well and len(set(keys)) == len(keys) and all(map(_is_bare, names)):
        found = [
            (numbers["au", *key], at) for at, key in enumerate(keys) if ("au", *key) in numbers
        ]
        has_all = {number for number, _ in found} >= set(wanted.required)
        if has_all and (len(names) > len(sought) + 1 or max(rules.aus) > 9 or _is_plain(wanted)):
            return found if max(rules.aus) > 1 else []
    return []


def _is_bare(name: str) -> bool:
    return not is_value(name) or name.isdecimal()


def _is_plain(wanted: Wanted) -> bool:
    """Says whether 0, 1, 2 cannot be a row of values."""
    rules = wanted.rules
    is_binary = rules.values == "binary" and not (rules.active_from or wanted.is_confidences)
    return is_binary and len(wanted.names) > 2


def named_columns(
    names: Sequence[str], row: Sequence[str], width: int, wanted: Wanted, target: int | None
) -> Columns:
    """Reads a header. `row` is the first row under it, and `width` counts its empty cells too."""
    rules, named = wanted.rules, _named_values(names, wanted)
    if twice := [number for number, count in Counter(n for n, _ in named).items() if count > 1]:
        raise Unreadable(NAMED_TWICE, quoted(names[dict(named)[twice[0]]]))
    positions = dict(named)
    has_classes = rules.values == "class" and len(positions) == len(rules.classes)
    if has_classes and len(row) == len(names) - len(positions) + 1:
        # ABAW: the header lists the classes, and a row holds the number of one.
        if list(positions) != sorted(positions):
            raise Unreadable(CLASS_ORDER, f"the track has {', '.join(rules.classes)}")
        others = [name for at, name in enumerate(names) if at not in positions.values()]
        others.insert(positions[0], "label")
        return named_columns(others, row, width, wanted, target)

    roles = _roles(names, set(positions.values()))
    if positions and names[0] == "0" and 0 not in positions.values():
        roles["frame"] = 0
    columns = _with_roles(Columns(max(width, len(names)), len(names)), roles, row, wanted)
    if rules.values != "class" and positions.keys() >= set(wanted.required):
        return replace(columns, values=positions)
    if target is not None and positions.keys() == {target}:
        return replace(columns, values=positions)
    if has_classes and "label" not in roles:
        return replace(columns, probabilities=tuple(at for _, at in sorted(named)))
    unnamed = [at for at, name in enumerate(names) if not _role(name) and at not in roles.values()]
    if target is not None or len(wanted.names) == 1:
        if "label" in roles:
            return replace(columns, values={target or 0: roles["label"]})
        if len(unnamed) == 1 and not positions:
            return replace(columns, values={target or 0: unnamed[0]})
    required = wanted.required if target is None else [target]
    absent = [wanted.names[at] for at in required if rules.values == "class" or at not in positions]
    raise Unreadable(lacks_columns(wanted), listed(absent, 12))


def _roles(names: Sequence[str], taken: set[int]) -> dict[str, int]:
    ranked = sorted(
        (role, at) for at, n in enumerate(names) if at not in taken and (role := _role(n))
    )
    roles: dict[str, int] = {}
    for role, at in ranked:
        first = roles.setdefault(role[1], at)
        if first != at and role == _role(names[first]) and role[1] != "index":
            raise Unreadable(NAMED_TWICE, f"{quoted(names[first])} and {quoted(names[at])}")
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
    if frame is not None or (time is not None and wanted.rules.frame_seconds):
        return replace(columns, video=video, frame=frame, time=time if frame is None else None)
    if video is not None and re.search(r"[/\\]", cell(video)):
        return replace(columns, video=video, is_key=True)
    if video is not None and re.fullmatch(r"\D*\d+\.(?:jpe?g|png|bmp)", cell(video), re.I):
        return replace(columns, frame=video)
    return replace(columns, video=video, time=time, index=index)


def unnamed_columns(row: Sequence[str], width: int, wanted: Wanted, target: int | None) -> Columns:
    """Reads a table without a header: video and frame if there is room, then the values."""
    rules = wanted.rules
    targets = range(len(wanted.names)) if target is None else [target]
    count, classes = len(targets), len(rules.classes)
    has_fractions = any(is_value(cell) and not cell.lstrip("-").isdecimal() for cell in row[1:])
    has_probabilities = rules.values == "class" and len(row) >= classes and has_fractions
    if has_probabilities:
        count = classes
    before = max(len(row), min(width, count)) - count
    if not 0 <= before <= (2 if rules.unit == "frame" else 1):
        detail = f"{counted(len(row), 'column')} instead of {count}"
        raise Unreadable(wrong_columns(wanted), detail)
    number = "time" if rules.frame_seconds else "frame"
    if before == 1:
        is_number = rules.unit == "frame" and is_value(row[0])
        roles = {number if is_number else "video": 0}
    else:
        roles = {"video": 0, number: 1} if before else {}
    columns = _with_roles(Columns(max(width, before + count), before + count), roles, row, wanted)
    if has_probabilities:
        return replace(columns, probabilities=tuple(range(before, before + count)))
    return replace(columns, values={number: before + at for at, number in enumerate(targets)})


NAMED_TWICE = Fault("bad_header", "The header names one thing twice", "Keep one of the columns.")
CLASS_ORDER = Fault(
    "bad_header",
    "The header lists the classes in another order than the track, so their numbers are unclear",
    "Number and list them as the track does, or write words in a column named label.",
)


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
