"""Each point that the papers leave open, and what this run did about it."""

from baseline.cert import detector_training, gabor
from baseline.cert.regression import INVERSE_PENALTY
from baseline.faces.registration import GABOR_FACE, LBP_FACE
from baseline.lbp.models import MOST_EMOTION_FRAMES
from baseline.learning import machines
from baseline.report.columns import Json


def choices(results: Json) -> dict[str, str]:
    settings, methods = results["settings"], results["methods"]
    made: dict[str, str] = {}
    if "lbp" in methods or not settings["channels"]:
        made |= _video_choices(settings)
    if "lbp" in methods:
        made |= _lbp_choices(settings)
    if "cert" in methods:
        made |= {} if settings["channels"] else _channel_choices()
        made["Logistic regression"] = (
            f"EDVA is standardised, and the L2 penalty is fixed at C = {INVERSE_PENALTY:g}."
        )
    made["Naive emotions"] = f"One uniform draw, with seed {settings['seed']}."
    return made


def _video_choices(settings: Json) -> dict[str, str]:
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


def _lbp_choices(settings: Json) -> dict[str, str]:
    return {
        "Registered face": f"{LBP_FACE.size} pixels square, with the eyes "
        f"{LBP_FACE.eye_distance:g} apart and {LBP_FACE.eye_height:g} from the top.",
        "LBP bins": f"{settings['bins']} a block.",
        "Scaling": "One factor brings all principal components into [-1, 1]. PCA and this factor "
        "are fitted again inside each fold.",
        "RBF grid": f"Cost {_listed(machines.COSTS)}; gamma {_listed(machines.GAMMAS)}, divided by "
        "the mean squared distance between training frames.",
        "AU tuning": "The SVMs learn from the chosen frames, and are scored on all frames of the "
        "held-out subjects.",
        "Speech": "Training frames for AU25 and AU26 are chosen among the frames without speech.",
        "Emotion frames": f"Tuning takes at most {machines.MOST_TUNING_ROWS:,} evenly spaced "
        f"frames. The final SVMs take every frame, thinned only beyond {MOST_EMOTION_FRAMES:,}.",
        "Emotion vote": "The sum of margins breaks a tie. A video without any face gets the "
        "commonest training emotion.",
    }


def _channel_choices() -> dict[str, str]:
    return {
        "Gabor features": f"The face is {GABOR_FACE.size} pixels square. Each filter's magnitudes "
        f"are averaged on a {gabor.GRID} by {gabor.GRID} grid and scaled to unit length.",
        "AU detectors": "Linear SVMs on the LBP baseline's rule for training frames, from this "
        f"data set's AU track, with cost {_listed(detector_training.COSTS)}. When a subject is "
        "left out, they are trained again without that subject.",
        "Smile": "The logarithm of the votes of OpenCV's smile cascade.",
        "Head pose": "Roll is the tilt of the eyes. Yaw and pitch come from the nose's shift "
        "against the eyes; pitch is measured from each video's usual pose.",
    }


def _listed(values: tuple[float, ...]) -> str:
    return ", ".join(f"{value:g}" for value in values)
