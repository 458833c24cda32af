"""Whether intervals and tests resample people or videos, and the sentence that says so."""

from collections.abc import Mapping
from typing import Any, Literal, get_args

import numpy as np

from scorer.data.truth import Truth
from scorer.formatting import format_score
from scorer.metrics.base import Array

Resample = Literal["subjects", "videos"]
FEWEST_SUBJECTS = 10


def count_subjects(truth: Truth, videos: Array | None = None) -> int | None:
    """Counts the people with a scored label, or gives None if unknown. `videos` is a mask."""
    if truth.subject_numbers is None:
        return None
    is_scored = truth.support.any(axis=0)
    subjects = truth.subject_numbers[is_scored if videos is None else is_scored & videos]
    return int(np.count_nonzero(np.bincount(subjects)))


def unit_for(asked: Resample | None, subjects: int | None) -> Resample:
    """Chooses what to resample. `subjects` is how many people have labels, if that is known."""
    if asked not in (None, *get_args(Resample)):
        raise ValueError(f"resample must be 'subjects' or 'videos', not {asked!r}.")
    if asked == "subjects" and subjects is None:
        raise ValueError("To resample subjects, load the truth with its subjects.")
    return asked or ("subjects" if (subjects or 0) >= FEWEST_SUBJECTS else "videos")


def resampled_people(truth: Truth, asked: Resample | None = None) -> list[int] | None:
    """Gives each video's person as a number, or None if videos are resampled."""
    if truth.subject_numbers is None or unit_for(asked, count_subjects(truth)) == "videos":
        return None
    numbers: list[int] = truth.subject_numbers.tolist()
    return numbers


def with_note(resampling: Mapping[str, Any]) -> dict[str, Any]:
    """Adds the sentence that says for whom an interval or a test holds.

    >>> print(with_note({"unit": "videos", "few_subjects": True})["note"])
    Intervals and tests resample videos, so they hold only for the few people in them.
    """
    return {**resampling, "note": resampling_note(resampling, "Intervals and tests")}


def resampling_note(resampling: Mapping[str, Any], what: str) -> str:
    """Says for whom `what` hold, such as the tests of a table that shows no intervals."""
    if resampling["unit"] == "subjects":
        note = f"{what} resample people, so they hold for new people like them."
        if resampling["few_subjects"]:
            note += " With fewer than ten people, they are rough."
        return note
    people = "the few people in them" if resampling["few_subjects"] else "the people in them"
    if resampling.get("subjects") == 1:
        people = "the one person in them"
    elif resampling["few_subjects"] and resampling.get("subjects"):
        people = f"these {resampling['subjects']} people"
        if ends := resampling.get("subject_scores"):
            people += f", whose own scores range from {' to '.join(map(format_score, ends))}"
    return f"{what} resample videos, so they hold only for {people}."
