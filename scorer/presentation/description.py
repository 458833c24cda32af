"""A track's rules in words, for the pages that tell participants what to send."""

import json
from dataclasses import dataclass

from scorer.limits import MOST_EVENT_ROWS
from scorer.presentation.result_tables import capital
from scorer.reading.origins import Schema
from scorer.rules.rules import Rules
from scorer.rules.tracks import as_rules

_SPEECH_COLUMN = 50


@dataclass(frozen=True)
class Description:
    """Plain sentences. `task`, `scoring` and `format` are each one paragraph."""

    title: str
    task: str
    scoring: str
    format: str
    example: str  # the first lines of a valid file
    metric_title: str
    census_heading: str  # what `Truth.census` counts
    outside_data: str  # empty unless the rules say something
    subtasks: list[str]  # a paragraph for each, in a track with subtasks


def describe(track: str | Rules) -> Description:
    """Puts a track's rules into words.

    >>> describe("abaw-va").task
    'For every frame, give a number from -1 to 1 for each of valence and arousal.'
    """
    rules = as_rules(track)
    return Description(
        title=rules.title or rules.track.capitalize(),
        task=_task(rules),
        scoring=" ".join(_scoring(rules)),
        format=_format(rules),
        example=_example(rules),
        metric_title=rules.ranked_by.title,
        census_heading=rules.kind.census_heading,
        outside_data=rules.outside_data,
        subtasks=[
            " ".join([f"{capital(name)}:", _task(own), *_scoring(own)])
            for name, own in rules.by_subtask.items()
        ],
    )


def _joined(names: tuple[str, ...], word: str = "and") -> str:
    return f"{', '.join(names[:-1])} {word} {names[-1]}" if len(names) > 1 else names[0]


def _task(rules: Rules) -> str:
    if rules.has_subtasks:
        return f"For every {rules.unit}, answer {len(rules.parts)} subtasks in one file."
    if rules.has_events:
        task = "In every video, find the first and the last frame of each event"
        if rules.ranked_by.needs_classes:
            return f"{task}, and choose one of {_joined(rules.classes, 'or')} for it."
        if rules.classes[1:]:
            return f"{task}, whether it is {_joined(rules.classes, 'or')}."
        return f"{task}."
    if not rules.targets:
        return f"For every {rules.unit}, choose one of {_joined(rules.classes, 'or')}."
    targets = f"each of {_joined(rules.targets)}" if rules.targets[1:] else rules.targets[0]
    if rules.ranked_by.needs_confidences:
        return f"For every {rules.unit}, give a confidence for {targets}: the higher, the likelier."
    return f"For every {rules.unit}, give {rules.kind.expected(is_truth=False)} for {targets}."


def _scoring_of_subtasks(rules: Rules) -> list[str]:
    terms = [
        subtask.name if subtask.weight == 1 else f"{subtask.name} times {subtask.weight:g}"
        for subtask in rules.parts
    ]
    found = [f"The score is the sum of the scores for {_joined(tuple(terms))}."]
    if not rules.ranked_by.higher_is_better:
        found.append("Lower is better.")
    return found


def _scoring(rules: Rules) -> list[str]:
    if rules.has_subtasks:
        return _scoring_of_subtasks(rules)
    metric, noun = rules.ranked_by, rules.kind.class_heading.lower()
    if rules.average == "videos":
        over = "worked out for each video and then averaged"
    elif rules.unit == "frame":
        over = "over the frames of all videos pooled"
    else:
        over = "over all videos"
    if metric.is_class_mean and len(rules.classes) > 1:
        found = [f"Metric: {metric.class_title} for each {noun}, {over}."]
        mean = "The score" if metric.title == metric.class_title else f"The score, {metric.title},"
        found.append(f"{mean} is their plain mean.")
    else:
        found = [f"Metric: {metric.title}, {over}."]
    if metric.in_full:
        found.append(f"{metric.title} is {metric.in_full}.")
    if not metric.higher_is_better:
        found.append("Lower is better.")
    if rules.has_events:
        found.append(
            "A predicted event matches a true one of the same video if their intersection over"
            " union is 0.5 or more. Matching is one to one, the largest overlap first. Predictions"
            " in a video without true events count as false alarms."
        )
    if rules.active_from:
        found.append(f"An intensity of {rules.active_from} or more in the labels counts as active.")
    for mask in rules.masks:
        dropped = _joined(tuple(f"AU{au}" for au in mask.drops))
        meaning = " (AD50, speech)" if mask.when == _SPEECH_COLUMN else ""
        found.append(
            f"Frames whose hidden labels have column {mask.when}{meaning} active are not scored "
            f"for {dropped}."
        )
    if rules.missing is not None:
        dropped = f"its whole {rules.unit}" if rules.missing_drops == "row" else "it"
        found.append(
            f"A label of {rules.missing} means not annotated, and {dropped} is not scored."
        )
    if rules.decoys:
        found.append(
            "Some test videos may be decoys, which are not scored. Which they are is secret, "
            "so each needs a prediction."
        )
    if rules.absent == "zero" and metric.is_class_mean:
        found.append(f"Any {noun} that never occurs in the labels counts as 0.")
    return found


def _format(rules: Rules) -> str:
    if rules.has_free_answers:
        return (
            "Send one file of JSON Lines. Each line is an object with the keys video and"
            f" {rules.targets[0]}, and any other key is ignored."
        )
    if rules.columns and not rules.ranked_by.needs_confidences:
        return (
            f"Send a zip with a file for each video, named <video>-au.dat: a row for each frame and"
            f" {rules.columns} columns of 0 or 1, where column k is AU k. For 2AFC, add"
            " real-valued confidences of the same shape as <video>-au-scores.dat."
        )
    if rules.file_suffix:
        return (
            "Send a zip with a file for each video, named <video>-emotion.dat, that holds one word."
            " One table of video and emotion will do as well."
        )
    if rules.has_events:
        return (
            f"Send one table with the columns {_joined(_headings(rules))}, and a row for each"
            " event. Onset and offset are its first and its last frame, numbered as in the"
            " training labels. Leave out the videos in which you find no event."
            f" The table may have up to {MOST_EVENT_ROWS:,} rows."
        )
    text = (
        f"Send one table with the columns {_joined(_headings(rules))}, or a zip with a file for"
        " each video that is named after it."
    )
    if rules.unit == "frame":
        text += " Give a row for every frame that the manifest asks for."
    if rules.ranked_by.needs_confidences:
        text += " Confidences may be probabilities or any other numbers. No threshold is needed."
    if not rules.targets:
        number = "" if rules.has_numerals else f" or its number from {rules.numbered_from}"
        text += (
            f" A class is its name{number}. A column of probabilities for each class may stand"
            " for it, or beside a column called prediction."
        )
    if any(own.values == "class" for own in rules.by_subtask.values()):
        text += " A class is its word or its number."
    return text


def _headings(rules: Rules) -> tuple[str, ...]:
    if rules.has_events:
        return tuple(Schema(rules).usual_header)
    keys = ("video", "frame") if rules.unit == "frame" else ("video",)
    return (*keys, *(rules.targets or ("label",)))


def _example(rules: Rules) -> str:
    if rules.has_free_answers:
        return json.dumps({"video": "clip_01", rules.targets[0]: "The brows are raised."})
    if rules.columns:
        return ",".join("1" if au == rules.aus[0] else "0" for au in range(1, rules.columns + 1))
    if rules.file_suffix:
        return rules.classes[0]
    keys = ["clip_01", "1"] if rules.unit == "frame" else ["clip_01"]
    return f"{','.join(_headings(rules))}\n{','.join(keys + _example_cells(rules))}"


def _example_cells(rules: Rules) -> list[str]:
    if rules.has_subtasks:
        return [cell for own in rules.by_subtask.values() for cell in _example_cells(own)]
    if rules.has_events:
        return ["120", "134", rules.classes[0]][: len(Schema(rules).required)]
    value = f"{sum(rules.range) / 2:.2f}" if rules.range else "0"
    value = "0.73" if rules.ranked_by.needs_confidences else value
    return [value] * len(rules.targets) if rules.targets else [rules.classes[0]]
