"""A valid submission and example scripts for any track, from nothing but what is public."""

import io
import re
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.data.manifest import Manifest
from scorer.data.predictions import Predictions
from scorer.rules.rules import Rules
from scorer.rules.tracks import as_rules
from scorer.writing.submissions import write_submission

# Each language's file ending, and how it writes a list of words.
LANGUAGES = {"Python": ("py", '"', "[%s]"), "MATLAB": ("m", "'", "{%s}"), "R": ("R", '"', "c(%s)")}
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
    if rules.parts:
        return np.vstack([_sample_values(own, videos) for own in manifest.by_part.values()])
    if rules.values == "class":
        return spell[np.newaxis] % len(rules.classes)
    levels = np.linspace(*rules.range, 3) if rules.range else np.array([True, False, False])
    return np.array([levels[(spell + target) % 3] for target in range(len(rules.targets))])


def examples(track: str | Rules = "au") -> dict[str, str]:
    """Returns short scripts that write a submission from a track's manifest, by language."""
    rules = as_rules(track)
    name = "au" if rules.columns else f"{rules.unit}s"
    allowed = rules.classes if rules.values == "class" else map(str, rules.range or (0, 1))
    if rules.ranked_by.needs_confidences:
        allowed = ("0.1", "0.4", "0.9")
    lists = {"names": rules.targets or ("label",), "choices": list(allowed)}
    scripts = {}
    for language, (ending, quote, brackets) in LANGUAGES.items():
        script = (files("scorer") / "examples" / f"{name}.{ending}").read_text("utf-8")
        script = _with_setting(script, "columns", str(rules.columns))
        for setting, words in lists.items():
            listing = ", ".join(quote + word + quote for word in words)
            script = _with_setting(script, setting, brackets % listing)
        scripts[language] = script
    return scripts


def _with_setting(script: str, name: str, value: str) -> str:
    return re.sub(rf"(?m)^({name} \S+ )[^;\n]+", lambda found: found[1] + value, script)
