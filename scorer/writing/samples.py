"""A valid submission and example scripts for any track, from nothing but what is public."""

import io
import re
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.data.manifest import Manifest
from scorer.data.predictions import Predictions
from scorer.metrics.matching import NO_CLASS, EventTable
from scorer.rules.rules import Rules
from scorer.rules.tracks import as_rules
from scorer.rules.values import Answers
from scorer.rules.values.objects import as_cells
from scorer.writing.submissions import write_submission

# Each language's file ending, its quotes, and how it writes a list of words and one of lists.
LANGUAGES = {
    "Python": ("py", '"', "[%s]", "[%s]"),
    "MATLAB": ("m", "'", "{%s}", "{%s}"),
    "R": ("R", '"', "c(%s)", "list(%s)"),
}
FRAMES_ALIKE = 8


def sample_submission(manifest: Manifest) -> bytes:
    """Returns a valid zip of arbitrary predictions, which depend on nothing but the manifest."""
    file = io.BytesIO()
    write_submission(file, Predictions(manifest, _sample_values(manifest, len(manifest.videos))))
    return file.getvalue()


def is_sample(predictions: Predictions) -> bool:
    """Says whether these are the labels of `sample_submission`."""
    manifest, values = predictions.manifest, predictions.values
    # The first video alone settles it for nearly every real submission.
    return all(
        np.array_equal(values[:, : manifest.bounds[videos]], _sample_values(manifest, videos))
        for videos in (1, len(manifest.videos))
    )


def _sample_values(manifest: Manifest, videos: int) -> NDArray[Any]:
    """Returns targets x rows for the first videos."""
    rules, bounds = manifest.rules, np.array(manifest.bounds[: videos + 1], np.int32)
    video = np.repeat(np.arange(videos, dtype=np.int32), np.diff(bounds))
    spell = (np.arange(len(video), dtype=np.int32) - bounds[video]) // FRAMES_ALIKE + video
    if isinstance(rules.kind, Answers):
        answers = (f"An answer for {name}" for name in manifest.videos[:videos])
        return as_cells(list(map(rules.kind.cell_for, answers)))[np.newaxis]
    if rules.has_subtasks:
        return np.vstack([_sample_values(own, videos) for own in manifest.by_subtask.values()])
    if rules.has_events:
        classes = (
            spell % len(rules.classes) if rules.ranked_by.needs_classes else [NO_CLASS] * videos
        )
        onsets = 1 + FRAMES_ALIKE * (spell % 3)
        events = video.astype(np.int64), onsets, onsets + FRAMES_ALIKE, np.array(classes)
        return EventTable(*events).cells(videos)
    if rules.values == "class":
        return spell[np.newaxis] % len(rules.classes)
    levels = np.linspace(*rules.range, 3) if rules.range else np.array([True, False, False])
    return np.array([levels[(spell + target) % 3] for target in range(len(rules.targets))])


def examples(track: str | Rules = "au") -> dict[str, str]:
    """Returns short scripts that write a submission from a track's manifest, by language."""
    rules = as_rules(track)
    name = "au" if rules.columns else "answers" if rules.has_free_answers else f"{rules.unit}s"
    if rules.has_events:
        name = "events"
    subtasks = rules.by_subtask.values() or [rules]
    choices = [_choices(own) for own in subtasks for _ in own.scored_columns]
    scripts = {}
    for language, (ending, quote, of_words, of_lists) in LANGUAGES.items():
        script = (files("scorer") / "examples" / f"{name}.{ending}").read_text("utf-8")
        names, *lists = (
            of_words % ", ".join(quote + word + quote for word in words)
            for words in (rules.targets or ("label",), *choices)
        )
        settings = {
            "columns": str(rules.columns),
            "names": names,
            "classes": lists[0],
            "choices": of_lists % ", ".join(lists),
        }
        for setting, value in settings.items():
            script = _with_setting(script, setting, value)
        scripts[language] = script
    return scripts


def _choices(rules: Rules) -> Sequence[str]:
    """Gives a few values that may stand in a column."""
    if rules.ranked_by.needs_confidences:
        return "0.1", "0.4", "0.9"
    return list(map(str, rules.range or (0, 1))) if rules.targets else rules.classes


def _with_setting(script: str, name: str, value: str) -> str:
    return re.sub(rf"(?m)^({name} \S+ )[^;\n]+", lambda found: found[1] + value, script)
