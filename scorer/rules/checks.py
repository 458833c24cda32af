"""Refuses rules that are mistyped or that contradict themselves."""

import re
from typing import TYPE_CHECKING

from scorer.metrics import find_metric

if TYPE_CHECKING:
    from scorer.rules.rules import Rules

MOST_COLUMNS = 1000
MOST_CLASSES = 255
HIGHEST_INTENSITY = 5
CHOICES = {
    "unit": ("frame", "video"),
    "values": ("binary", "class", "real"),
    "average": ("pooled", "videos"),
    "missing_drops": ("cell", "row"),
    "absent": ("skip", "zero"),
}
_NAME = re.compile(r"[^\W\d_][\w-]*( [\w-]+)*")


def require(condition: object, sentence: str) -> None:
    if not condition:
        raise ValueError(sentence)


def is_count(value: object, most: int) -> bool:
    return isinstance(value, int) and not isinstance(value, bool) and 1 <= value <= most


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= 1e9


def check_rules(rules: "Rules") -> None:
    for key, choices in CHOICES.items():
        value = getattr(rules, key)
        require(value in choices, f"{key} must be {' or '.join(choices)}, not {value!r}.")
    for key in ("track", "title", "outside_data"):
        require(isinstance(getattr(rules, key), str), f"Give {key} as text.")
    require(re.fullmatch(r"[\w.-]+", rules.track), f"{rules.track!r} cannot name a track.")
    require(isinstance(rules.views, bool), "views must be true or false.")
    require(
        all(isinstance(column, str) and column for column in rules.breakdowns),
        "Give breakdowns as a list of columns of subjects.csv.",
    )
    find_metric(rules.values, rules.metric)
    _check_names(rules)
    _check_levels(rules)
    _check_missing(rules)
    _check_frames(rules)
    _check_columns(rules)


def _check_names(rules: "Rules") -> None:
    if rules.values == "class":
        names = rules.classes
        require(not rules.targets, "Class values take classes, not targets.")
        require(2 <= len(names) <= MOST_CLASSES, f"List between 2 and {MOST_CLASSES} classes.")
    else:
        names = rules.targets
        require(rules.classes in ((), names), f"{rules.values} values take targets, not classes.")
        require(1 <= len(names) <= MOST_COLUMNS, f"List between 1 and {MOST_COLUMNS} targets.")
    seen = set()
    for name in names:
        require(
            isinstance(name, str) and _NAME.fullmatch(name),
            f"{name!r} cannot be a name: start with a letter, and use only letters, digits, "
            "hyphens and single spaces.",
        )
        # Headers are read without punctuation and leading zeros, and FERA's words as they are.
        key = name if rules.track == "emotion" else re.sub(r"[\W_]|(?<!\d)0+(?=\d)", "", name)
        require(key.casefold() not in seen, f"{name} is listed twice.")
        is_key = rules.targets and key.casefold() in ("video", "frame")
        require(not is_key, f"A target cannot be called {name}, since that column names the row.")
        seen.add(key.casefold())


def _check_levels(rules: "Rules") -> None:
    if rules.values == "real":
        ends = rules.range or ()
        require(
            len(ends) == 2 and all(map(_is_number, ends)) and ends[0] < ends[1],
            "Real values need a range from the lowest to the highest, such as [-1, 1].",
        )
        require(rules.absent == "skip", "absent applies to binary and class values only.")
    else:
        require(rules.range is None, "range applies to real values only.")
    if rules.active_from is not None:
        require(rules.values == "binary", "active_from applies to binary values only.")
        require(
            is_count(rules.active_from, HIGHEST_INTENSITY),
            f"active_from must be a whole number from 1 to {HIGHEST_INTENSITY}.",
        )


def _check_missing(rules: "Rules") -> None:
    missing = rules.missing
    if missing is None:
        return
    require(_is_number(missing), "missing must be a number, such as -1 or 9.")
    if rules.range:
        low, high = rules.range
    else:
        require(missing in range(-128, 128), "missing must be a whole number from -128 to 127.")
        low, high = 0, HIGHEST_INTENSITY if rules.active_from else 1
        if rules.values == "class":
            high = len(rules.classes) - 1
    require(
        not low <= missing <= high,
        f"missing cannot be {missing}, because the labels themselves run from {low} to {high}.",
    )


def _check_frames(rules: "Rules") -> None:
    if rules.unit == "video":
        require(rules.average == "pooled", 'average = "videos" needs unit = "frame".')
        require(rules.frame_seconds is None, 'frame_seconds needs unit = "frame".')
    elif rules.frame_seconds is not None:
        require(
            _is_number(rules.frame_seconds) and rules.frame_seconds > 0,
            "frame_seconds must be a number above 0.",
        )


def _check_columns(rules: "Rules") -> None:
    if rules.columns == 0 and rules.track != "au":
        require(not rules.masks, "masks need columns, the width of FERA's tables.")
        return
    require(
        is_count(rules.columns, MOST_COLUMNS),
        f"The number of columns must be a whole number from 1 to {MOST_COLUMNS}.",
    )
    require(
        rules.aus and (rules.unit, rules.values) == ("frame", "binary"),
        "columns needs binary values by frame, and targets named like AU12.",
    )
    for au in (*rules.aus, *(mask.when for mask in rules.masks)):
        require(
            au <= rules.columns,
            f"AU{au} is not one of the columns: use a number from 1 to {rules.columns}.",
        )
    for mask in rules.masks:
        for au in mask.drops:
            require(au in rules.aus, f"A mask drops AU{au}, which is not among the scored AUs.")
