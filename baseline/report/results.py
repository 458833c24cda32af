"""A run's results as JSON: the data, the settings, and every method's scores."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import scorer
from baseline.data.dataset import SYNTHETIC_MARKER, HiddenLabels, Track
from baseline.methods.registry import METHODS
from baseline.naive import naive_answers
from baseline.report.census import census, data_notes
from baseline.settings import Options
from baseline.training import Outcome

Outcomes = dict[str, dict[str, Outcome]]  # By method, then track.


def zip_name(method: str, track: str) -> str:
    return f"{method}-{track}.zip"


def results_of(
    root: Path,
    out: Path,
    tracks: Sequence[Track],
    hidden: Mapping[str, HiddenLabels],
    outcomes: Outcomes,
    options: Options,
    main_method: str,
) -> dict[str, Any]:
    """Score the outcomes, whose zips must be in `out` already."""
    results: dict[str, Any] = {
        "dataset": {"name": root.resolve().name, "synthetic": (root / SYNTHETIC_MARKER).exists()},
        "settings": _settings(options) | {"method": main_method},
        "titles": {method: METHODS[method].title for method in outcomes},
        "tracks": {},
        "methods": {method: {} for method in outcomes},
        "naive": {},
        "notes": [],
    }
    for track in tracks:
        name, corpus = track.name, outcomes[main_method][track.name].corpus
        results["tracks"][name] = census(track, hidden[name], corpus)
        results["naive"][name] = _naive(track, hidden[name], options.seed)
        results["notes"] += data_notes(track, corpus)
        for method, by_track in outcomes.items():
            if outcome := by_track.get(name):
                scores = _scores(outcome, track, hidden[name], out / zip_name(method, name))
                results["methods"][method][name] = scores | outcome.findings
                title = f"{track.title}, {METHODS[method].title}"
                results["notes"] += [f"{title}: {note}." for note in outcome.notes]
    return results


def _scores(outcome: Outcome, track: Track, hidden: HiddenLabels, path: Path) -> dict[str, Any]:
    """Score each split that has labels. For the test set, read the very zip, as a portal will."""
    held_out = outcome.answers.get("train")
    return {
        "zip": path.name if "test" in outcome.answers else None,
        "test": scorer.score(hidden["test"], path, accept_suspicions=True).to_dict()
        if "test" in hidden
        else None,
        "val": outcome.answers["val"].score(hidden["val"]) if "val" in hidden else None,
        "cross_validation": held_out.score(track.training_truth) if held_out else None,
    }


def _naive(track: Track, hidden: HiddenLabels, seed: int) -> dict[str, Any]:
    scores: dict[str, Any] = {"test": None, "val": None}
    for kind, truth in (hidden | {"cross_validation": track.training_truth}).items():
        scores[kind] = naive_answers(truth.asked, track.training_truth, seed).score(truth)
    return scores


def _settings(options: Options) -> dict[str, Any]:
    """List the options without paths, which say nothing to whoever gets the report."""
    settings = asdict(options) | {"channels": options.channels is not None}
    del settings["cache"]
    return settings
