"""What the words of a header mean: the name of a target or class, or a column's role."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from scorer.layouts.job import Wanted
from scorer.names import Key, words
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
_PREDICTED = re.compile(r"y?preds?|predict.*")


class Role(NamedTuple):
    rank: int
    name: str


class Named(NamedTuple):
    """A column that holds one target, or the probability of one class."""

    number: int  # of the target or class
    position: int


@lru_cache(maxsize=4096)
def name_key(name: str) -> Key:
    """Returns what is equal for the spellings of one heading.

    >>> name_key("AU06") == name_key("au_6")
    True
    """
    return tuple(re.sub(r"^0+(?=\d)", "", word) for word in words(name))


@lru_cache(maxsize=4096)
def ranked_role(name: str) -> Role | None:
    text = "".join(words(name)) or name
    for rank, (role, pattern) in enumerate(_ROLES):
        if re.fullmatch(pattern, text):
            return Role(rank, role)
    return None


def role_of(name: str) -> str | None:
    """Returns what a heading says that its column is, such as "video" or "frame"."""
    role = ranked_role(name)
    return role.name if role else None


def says_predicted(name: str) -> bool:
    """Says whether a heading calls its column a prediction, as y_pred and AU1_predicted do."""
    return any(map(_PREDICTED.fullmatch, name_key(name)))


def is_header(cells: Sequence[str], wanted: Wanted) -> bool:
    """Says whether a line names columns: most of the values, or else mostly roles."""
    rules, filled = wanted.rules, [cell for cell in cells if cell]
    roles = sum(role_of(cell) is not None for cell in filled)
    if roles and not any(is_value(cell) or rules.index_of(cell) is not None for cell in filled):
        return True
    named = len(named_values(cells, wanted))
    if rules.values == "class" and named == 1:  # an answer, perhaps after its video
        named = 0
    names = sum(not is_value(cell) for cell in filled)
    return 2 * named > len(wanted.required) or 2 * (roles + named) > names > 0


def named_values(names: Sequence[str], wanted: Wanted) -> list[Named]:
    """Finds the columns that a header gives to targets, or in a track of classes to classes."""
    sought = wanted.rules.classes if wanted.rules.values == "class" else wanted.names
    numbers = {name_key(name): number for number, name in enumerate(sought)}
    keys = list(map(name_key, names))
    if found := [Named(numbers[key], at) for at, key in enumerate(keys) if key in numbers]:
        return found
    if any(is_value(name) and not name.isdecimal() for name in names):
        return []
    return _numbered_in_order(names, len(sought), wanted) or _numbered_aus(names, numbers, wanted)


def _numbered_in_order(names: Sequence[str], count: int, wanted: Wanted) -> list[Named]:
    """Reads the headings that programs give an array's columns: 0, 1, 2 or p0, p1 or V1, V2."""
    positions = [at for at, name in enumerate(names) if not role_of(name)]
    if len(positions) != count:
        return []
    prefix = name_key(names[positions[0]])[:-1]
    first = 1 if prefix == ("v",) else 0
    expected = [(*prefix, str(first + number)) for number in range(count)]
    could_be_a_row = not prefix and count == len(names) and not _cannot_count_up(wanted)
    if could_be_a_row or [name_key(names[at]) for at in positions] != expected:
        return []
    return list(map(Named, range(count), positions))


def _numbered_aus(names: Sequence[str], numbers: dict[Key, int], wanted: Wanted) -> list[Named]:
    """Reads BP4D's header, in which 0 heads the frame numbers and k heads AU k."""
    keys = [("au", *name_key(name)) for name in names]
    starts_right = names[0] == "0" or (names[0] and role_of(names[0]))
    if not (wanted.rules.aus and starts_right) or len(set(keys)) < len(keys):
        return []
    found = [Named(numbers[key], at) for at, key in enumerate(keys) if key in numbers]
    # In a row of values, only the frame number can be larger than an intensity.
    is_no_row = _cannot_count_up(wanted) or any(
        name.isdecimal() and len(name) > 1 for name in names[2:]
    )
    has_all = {named.number for named in found} >= set(wanted.required)
    return found if has_all and is_no_row else []


def _cannot_count_up(wanted: Wanted) -> bool:
    """Says whether a row of values cannot read 0, 1, 2."""
    rules = wanted.rules
    is_binary = rules.values == "binary" and not (rules.active_from or wanted.is_confidences)
    return is_binary and len(wanted.names) > 2
