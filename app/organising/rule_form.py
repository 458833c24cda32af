"""A track's rules as the fields of a form, and back."""

import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import scorer
from app.core.errors import Invalid
from app.core.tables import Json
from app.core.text import one_line

# Where a track with rules of its own starts from, by its kind of values.
OWN_RULES: dict[str, Json] = {
    "binary": {"unit": "frame", "targets": ["AU1", "AU2"]},
    "class": {"unit": "video", "classes": ["first", "second"]},
    "real": {"unit": "video", "targets": ["rating"], "range": [0, 1]},
    "text": {"unit": "video"},
    "events": {"unit": "video"},
    "parts": {
        "parts": [
            {"name": "emotion", "preset": "emotiw"},
            {"name": "ratings", "preset": "abaw-va"},
        ],
        "unit": "video",
    },
}
OWN_TITLES = {
    "binary": "Present or absent",
    "class": "One of several classes",
    "real": "Numbers",
    "text": "Text, scored by an installed package",
    "events": "Events with an onset and an offset",
    "parts": "A weighted sum of several subtasks",
}
_KEYS_OF_EACH_SUBTASK = ("missing", "missing_drops", "average")
_KEYS_OF_EVENTS = ("outside_data", "breakdowns", "views", "decoys")
_LONGEST = 20_000


def _items(text: str) -> list[str]:
    """Reads a list. A name may hold spaces, so they separate only numbers."""
    separator = r"[\s,;]" if re.fullmatch(r"[\d\s,;]+", text) else r"[,;\n]"
    return list(filter(None, map(one_line, re.split(separator, text))))


def _targets(text: str) -> list[str]:
    """Reads a list of targets, in which action units may stand as bare numbers."""
    if re.fullmatch(r"[\s,;]*((A[UD] ?)?\d{1,4}([\s,;]+|$))+", text, re.IGNORECASE):
        return [f"AU{int(number)}" for number in re.findall(r"\d+", text)]
    return _items(text)


def _number(text: str) -> float:
    if not re.fullmatch(r"-?\d{1,9}([.,]\d{1,9})?", text.replace("\N{MINUS SIGN}", "-")):
        raise ValueError(f"“{text}” is not a number.")
    number = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    return int(number) if number.is_integer() else number


def _range(text: str) -> list[float]:
    ends = re.split(r"\s+to\s+|[,;]\s+|\s+", text.strip("[] "))
    if len(ends) != 2:
        raise ValueError("Give the lowest and the highest, as in “-1 to 1”.")
    return list(map(_number, ends))


def _masks(text: str) -> list[Json]:
    masks = []
    for line in filter(str.strip, text.splitlines()):
        numbers = list(map(int, re.findall(r"\d{1,4}", line)))
        if len(numbers) < 2 or re.search(r"\d\s*-", line):
            raise ValueError(f"“{line}” is not a mask, such as “50: 25, 26”.")
        masks.append({"when": numbers[0], "drops": numbers[1:]})
    return masks


def _masks_text(masks: tuple[scorer.Mask, ...]) -> str:
    return "\n".join(f"{mask.when}: {', '.join(map(str, mask.drops))}" for mask in masks)


def _subtasks(text: str) -> Any:
    lines = [line.strip(" ,\t") for line in text.splitlines() if line.strip()]
    try:
        return tomllib.loads(f"parts = [{', '.join(lines)}]")["parts"]
    except tomllib.TOMLDecodeError:
        raise ValueError(
            'Write each subtask on one line, as in { name = "va", preset = "abaw-va", weight = 1 }.'
        ) from None


def _subtasks_text(subtasks: list[Json]) -> str:
    return "\n".join(map(scorer.toml_value, subtasks))


@dataclass(frozen=True)
class RuleField:
    """One key of the rules. A blank field means the key's default."""

    key: str
    label: str
    hint: str = ""
    parse: Callable[[str], Any] = one_line
    show: Callable[[Any], str] = str
    choices: Mapping[str, str] | None = None
    rows: int = 0
    # Most organisers never need it.
    is_rare: bool = False


def _own_metrics(rules: scorer.Rules) -> list[str]:
    """Lists the installed packages' metrics, and the track's own even if that is missing."""
    return [*scorer.own_metric_names(), *(metric.name for metric in rules.own_metrics)]


def fields_for(rules: scorer.Rules) -> list[RuleField]:
    """Lists the fields that apply to these rules' kind of values."""
    if rules.has_subtasks:
        hint = "One a line, as in challenge.toml. Each has a name, a weight, and a preset or rules."
        subtasks = RuleField("parts", "Subtasks", hint, _subtasks, _subtasks_text, rows=8)
        of_track = [each for each in _COMMON if each.key not in _KEYS_OF_EACH_SUBTASK]
        return [RuleField("title", "Name"), subtasks, *of_track, *_FILE_LAYOUT]
    metrics = {name: each.title for name, each in scorer.metrics_for(rules.values).items()}
    if rules.has_events:
        hint = "With commas between them. With just one, files need no column for the class."
        return [
            RuleField("title", "Name"),
            RuleField("classes", "Classes", hint, _items, ", ".join, rows=2),
            RuleField("metric", "Ranked by", choices=metrics),
            *(each for each in _COMMON if each.key in _KEYS_OF_EVENTS),
            *_FILE_LAYOUT,
            _LABEL_COLUMN,
            _NUMBERED_FROM,
        ]
    metrics |= {name: f"{name}, from a package" for name in _own_metrics(rules)}
    names, parse = ("Targets", _targets) if rules.targets else ("Classes", _items)
    fields = [
        RuleField("title", "Name"),
        RuleField("classes", names, "With commas between them.", parse, ", ".join, rows=2),
        RuleField("unit", "A label for each", choices={"frame": "Frame", "video": "Clip or image"}),
        RuleField("metric", "Ranked by", choices=metrics),
    ]
    if rules.has_free_answers:
        of_track = [each for each in _COMMON if each.key in ("outside_data", "breakdowns")]
        return [each for each in fields if each.key != "unit"] + of_track + _FILE_LAYOUT[:1]
    if rules.range:
        hint = "The lowest and the highest label, as in “-1 to 1”."
        fields.append(RuleField("range", "Range", hint, _range, lambda r: f"{r[0]} to {r[1]}"))
    if rules.columns:
        hint = "One a line. “50: 25, 26” drops AU25 and AU26 in frames whose truth has column 50."
        fields.append(RuleField("masks", "Masks", hint, _masks, _masks_text, rows=2))
        fields.append(RuleField("columns", "Columns in a file", parse=_number))
    fields += _COMMON
    if not rules.range:
        fields.append(_ABSENT)
    if rules.targets and not rules.range:
        fields.append(_ACTIVE_FROM)
    fields += _FILE_LAYOUT
    if not rules.columns:
        fields.append(_LABEL_COLUMN)
    if not rules.targets:
        fields.append(_NUMBERED_FROM)
    return fields


_COMMON = [
    RuleField("outside_data", "Rule on outside training data", "Shown with the task, if any."),
    RuleField(
        "breakdowns",
        "Breakdowns",
        "Further columns of subjects.csv to give results by, such as view.",
        _items,
        ", ".join,
    ),
    RuleField("missing", "Label for “not annotated”", "Such as -1 or 9.", _number, is_rare=True),
    RuleField(
        "missing_drops",
        "That label drops",
        choices={"cell": "Only its own cell", "row": "The whole frame"},
        is_rare=True,
    ),
    RuleField(
        "average",
        "Frames are scored",
        choices={"pooled": "All together", "videos": "Video by video, then averaged"},
        is_rare=True,
    ),
    RuleField(
        "views",
        "Views",
        parse=bool,
        show=lambda views: "yes" if views else "",
        choices={"": "Each video has its own labels", "yes": "X_1, X_2 and so on share those of X"},
        is_rare=True,
    ),
    RuleField(
        "decoys",
        "Decoys",
        parse=bool,
        show=lambda decoys: "yes" if decoys else "",
        choices={"": "Every test video has a label", "yes": "Test videos without one are decoys"},
        is_rare=True,
    ),
    RuleField(
        "frame_seconds", "Seconds per row", "If rows carry timestamps.", _number, is_rare=True
    ),
]
_ABSENT = RuleField(
    "absent",
    "A class that never occurs",
    choices={"skip": "Is left out of the mean", "zero": "Counts as 0"},
    is_rare=True,
)
_ACTIVE_FROM = RuleField(
    "active_from", "Active from intensity", "If the labels are intensities.", _number, is_rare=True
)
_FILE_LAYOUT = [
    RuleField(
        "id_columns",
        "Columns that name an item",
        "If the id has an unusual heading or several columns, as in “Dialogue_ID, Utterance_ID”.",
        _items,
        ", ".join,
        is_rare=True,
    ),
    RuleField(
        "file_columns",
        "Columns of a file without a header",
        "In their order, with commas between them.",
        _items,
        ", ".join,
        is_rare=True,
    ),
]
_LABEL_COLUMN = RuleField(
    "label_column", "Column that holds the label", "If it has a heading of its own.", is_rare=True
)
_NUMBERED_FROM = RuleField(
    "numbered_from",
    "In files, the first class has the number",
    parse=_number,
    choices={"0": "0", "1": "1"},
    is_rare=True,
)


def starting_rules(name: str) -> scorer.Rules:
    """Gives a preset's rules, or plain ones for a kind of values."""
    if name in OWN_RULES:
        metrics = (
            ["sum"] if name == "parts" else [*scorer.metrics_for(name), *scorer.own_metric_names()]
        )
        if not metrics:
            raise Invalid(
                "Text needs a metric of your own. Ask the administrator to install its package."
            )
        metric = metrics[0]
        return scorer.rules_from_dict(OWN_RULES[name] | {"values": name, "metric": metric})
    if name not in scorer.presets():
        raise Invalid("Choose a preset from the list.")
    return scorer.preset(name)


def as_fields(rules: scorer.Rules) -> dict[str, str]:
    keys = vars(rules) | {"parts": rules.keys_and_values().get("parts")}
    values = [(field, keys[field.key]) for field in fields_for(rules)]
    return {f.key: "" if value is None else f.show(value) for f, value in values}


def from_fields(base: scorer.Rules, typed: Mapping[str, object]) -> scorer.Rules:
    """Changes `base` by what was typed. A key stays as it is unless its field was changed."""
    keys = base.keys_and_values() | {"track": base.track}
    shown = as_fields(base)
    for field in fields_for(base):
        if typed.get(field.key, shown[field.key]) == shown[field.key]:
            continue
        key = "targets" if field.key == "classes" and base.targets else field.key
        text = str(typed[field.key]).strip()
        keys.pop(key, None)
        if len(text) > _LONGEST:
            raise Invalid("This is too long.", field.key)
        try:
            if text:
                keys[key] = field.parse(text)
        except ValueError as error:
            raise Invalid(str(error), field.key) from None
    try:
        return scorer.rules_from_dict(keys)
    except ValueError as error:
        raise Invalid(str(error)) from None
