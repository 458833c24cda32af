"""What the methods of the two FERA 2011 papers have in common."""

import scorer
from baseline.tables.columns import Json


def is_like_fera(rules: scorer.Rules) -> bool:
    """Tell whether the track asks for AUs in FERA's tables, or for one class a video."""
    return bool(rules.columns) or (rules.unit, rules.values) == ("video", "class")


def video_choices(settings: Json) -> dict[str, str]:
    every = settings["detect_every"]
    when = "in every frame" if every == 1 else f"every {every} frames, at a cut and for a lost face"
    return {
        "Finding the eyes": f"OpenCV's Haar cascades run {when}. Optical flow carries the eyes "
        "through the other frames and through blinks.",
        "Frames without a face": "They are left out of training and of the emotion vote, and get "
        "the AUs of the nearest frame with a face.",
        "Class balance": "Positive and negative examples weigh the same in total.",
        "Tuning": f"F1 is pooled over {settings['folds']} folds that never split a subject. "
        "Ties go to the middle of the grid.",
    }


def number_list(values: tuple[float, ...]) -> str:
    return ", ".join(f"{value:g}" for value in values)
