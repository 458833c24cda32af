"""Refuses rules that are mistyped or that contradict themselves."""

import re

from scorer.metrics import find_metric
from scorer.metrics.weighted_sum import WeightedSum, raises_the_sum
from scorer.rules.keys import HIGHEST_INTENSITY, MOST_COLUMNS, Keys, is_count, require

MOST_CLASSES = 255
MOST_SUBTASKS = 10
CHOICES = {
    "unit": ("frame", "video"),
    "values": ("binary", "class", "real", "events", "text", "json"),
    "average": ("pooled", "videos"),
    "missing_drops": ("cell", "row"),
    "absent": ("skip", "zero"),
}
_KEYS_OF_EACH_SUBTASK = {
    "values": "parts",
    "metric": WeightedSum.name,
    "missing": None,
    "missing_drops": "cell",
    "absent": "skip",
    "average": "pooled",
    "range": None,
}
_NAME = re.compile(r"[^\W\d_][\w-]*( [\w-]+)*")


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= 1e9


def check_rules(rules: Keys) -> None:
    for key, choices in CHOICES.items():
        value = getattr(rules, key)
        is_of_subtasks = key == "values" and value == "parts"
        require(
            value in choices or is_of_subtasks,
            f"{key} must be {' or '.join(choices)}, not {value!r}.",
        )
    require(rules.resample in (None, "subjects", "videos"), "resample must be subjects or videos.")
    for key in ("track", "title", "outside_data", "label_column", "file_suffix"):
        require(isinstance(getattr(rules, key), str), f"Give {key} as text.")
    require(re.fullmatch(r"[\w.-]+", rules.track), f"{rules.track!r} cannot name a track.")
    for key in ("views", "exact_frames", "secret_subjects", "decoys", "other_metrics"):
        require(isinstance(getattr(rules, key), bool), f"{key} must be true or false.")
    require(rules.unit == "video" or not rules.decoys, "Only a track by video can have decoys.")
    require(
        all(isinstance(column, str) and column for column in rules.breakdowns),
        "Give breakdowns as a list of columns of subjects.csv.",
    )
    if rules.has_subtasks or rules.values == "parts":
        _check_subtasks(rules)
    elif not rules.metric_info:
        find_metric(rules.values, rules.metric)
    if rules.has_free_answers:
        require(
            rules.unit == "video" and len(rules.targets) == 1 and rules.missing is None,
            f'{rules.values} values need unit = "video" and one target, and take no `missing`.',
        )
    if rules.has_events:
        _check_events(rules)
    _check_names(rules)
    _check_levels(rules)
    _check_frames(rules)
    _check_columns(rules)
    _check_layout(rules)
    _check_missing(rules)


def _check_subtasks(rules: Keys) -> None:
    require(2 <= len(rules.parts) <= MOST_SUBTASKS, f"List between 2 and {MOST_SUBTASKS} subtasks.")
    for key, default in _KEYS_OF_EACH_SUBTASK.items():
        require(getattr(rules, key) == default, f"Give {key} for each subtask, not for the track.")
    raises = set()
    for subtask in rules.parts:
        name, own = subtask.name, subtask.rules
        require(isinstance(name, str) and _NAME.fullmatch(name), f"{name!r} cannot name a subtask.")
        require(
            _is_number(subtask.weight) and subtask.weight, f"Give {name} a weight other than 0."
        )
        require(own.unit == rules.unit, f"{name} must have the track's unit, {rules.unit}.")
        require(
            own.values in ("binary", "class", "real") and not own.columns,
            f"{name} must have binary, class or real values, without FERA's `columns`.",
        )
        require(own.average == "pooled", f"{name} cannot be averaged over videos.")
        raises.add(raises_the_sum(own.ranking_metric, subtask.weight))
    names = [subtask.name.casefold() for subtask in rules.parts]
    require(len(set(names)) == len(names), "Give each subtask a name of its own.")
    require(
        len(raises) == 1,
        "With these weights, one subtask rewards a worse system. Give an error such as mse a"
        " negative weight, and the other metrics a positive one.",
    )


def _check_events(rules: Keys) -> None:
    require(
        rules.unit == "video", 'Events need unit = "video", since each video has a list of them.'
    )
    require(not rules.targets, "Events take classes, not targets.")
    require(
        rules.missing is None, "Events take no missing. Leave out a video that is not annotated."
    )
    require(rules.absent == "skip", "absent applies to binary and class values only.")
    if find_metric(rules.values, rules.metric).needs_classes:
        require(rules.classes[1:], f"{rules.metric} needs at least 2 classes.")


def _check_names(rules: Keys) -> None:
    if rules.has_events:
        names = rules.classes
        require(len(names) <= MOST_CLASSES, f"List at most {MOST_CLASSES} classes.")
    elif rules.values == "class":
        names = rules.classes
        require(not rules.targets, "Class values take classes, not targets.")
        require(2 <= len(names) <= MOST_CLASSES, f"List between 2 and {MOST_CLASSES} classes.")
    else:
        names = rules.targets
        require(rules.classes in ((), names), f"{rules.values} values take targets, not classes.")
        require(1 <= len(names) <= MOST_COLUMNS, f"List between 1 and {MOST_COLUMNS} targets.")
    seen = set()
    for name in names:
        is_numeral = not rules.targets and re.fullmatch(r"[0-9]{1,4}", str(name))
        require(
            isinstance(name, str) and (is_numeral or _NAME.fullmatch(name)),
            f"{name!r} cannot be a name: start with a letter, and use only letters, digits, "
            "hyphens and single spaces.",
        )
        # Headers are read without punctuation and leading zeros, and FERA's words as they are.
        is_word = rules.track == "emotion" and not is_numeral
        key = name if is_word else re.sub(r"[\W_]|(?<!\d)0+(?=\d)", "", name)
        require(key.casefold() not in seen, f"{name} is listed twice.")
        is_key = rules.targets and key.casefold() in ("video", "frame")
        require(not is_key, f"A target cannot be called {name}, since that column names the row.")
        seen.add(key.casefold())


def _check_levels(rules: Keys) -> None:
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


def _check_layout(rules: Keys) -> None:
    for key in ("id_columns", "file_columns"):
        require(
            all(isinstance(column, str) and column.strip() for column in getattr(rules, key)),
            f"Give {key} as a list of the columns' names.",
        )
    require(len(set(rules.id_columns)) == len(rules.id_columns), "id_columns has a column twice.")
    if rules.label_column:
        require(rules.width == 1, "label_column applies to a class or a single target only.")
        require(rules.label_column not in rules.id_columns, "The label cannot be part of the id.")
    require(rules.file_suffix in ("", "au", "emotion"), "file_suffix must be au or emotion.")
    if rules.file_suffix == "au":
        require(rules.columns, 'file_suffix = "au" needs columns, the width of FERA\'s tables.')
    first = rules.numbered_from
    require(type(first) is int and first in (0, 1), "numbered_from must be 0 or 1.")
    if first:
        require(not rules.targets, "numbered_from applies to class values only.")
        require(not rules.has_numerals, "Classes that are named by numerals take no numbered_from.")


def _check_missing(rules: Keys) -> None:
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
            # Labels are held as indices from 0, whatever their numbers in files.
            high = max(len(rules.classes) - 1, *rules.class_numbers)
    require(
        not low <= missing <= high,
        f"missing cannot be {missing}, because the labels themselves run from {low} to {high}.",
    )


def _check_frames(rules: Keys) -> None:
    if rules.unit == "video":
        require(rules.average == "pooled", 'average = "videos" needs unit = "frame".')
        require(rules.frame_seconds is None, 'frame_seconds needs unit = "frame".')
    elif rules.frame_seconds is not None:
        require(
            _is_number(rules.frame_seconds) and rules.frame_seconds > 0,
            "frame_seconds must be a number above 0.",
        )


def _check_columns(rules: Keys) -> None:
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
