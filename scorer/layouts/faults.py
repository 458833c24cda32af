"""What can be wrong with rows that were read, worded for the track's rules."""

from scorer.layouts.header import usual_header
from scorer.layouts.job import Wanted
from scorer.problems import Fault
from scorer.reading.values import BAD_CONFIDENCE, EMPTY, NOT_A_NUMBER, PROBABILITY, label_fault

TWO_ROWS = Fault(
    "duplicate_row",
    "A frame or a video is given twice",
    'Keep one of the rows. A file of confidences needs a name that ends in "scores".',
)
WRONG_ROWS = Fault(
    "wrong_rows",
    "The number of rows differs from the number of frames",
    "Write exactly one row for each frame in the manifest, or add a column named frame.",
)
MISSING_FRAMES = Fault(
    "missing_frames",
    "Frames are missing",
    "Write a row for each, also where no face was found. Rows are matched by their frame numbers,"
    " which count from 1 unless the manifest lists others.",
)
FROM_ZERO = Fault(
    "missing_frames", "The frames seem to count from 0", "Add 1: in this track they count from 1."
)
MISSING_TARGETS = Fault(
    "missing_columns", "Targets are missing", "Give every video a column or a file for each target."
)


def missing_video(wanted: Wanted, example: str, remarks: list[str]) -> Fault:
    if wanted.is_confidences:
        cause = "Confidences are missing, though other videos have them"
        return Fault("missing_confidences", cause, "Give them for every video, or for none.")
    remedy = (
        f"Send one table headed {usual_header(wanted)} with rows for every video, or a file for"
        f" each video, named like {example}.csv."
    )
    return Fault("missing_video", "A video is missing", " ".join([remedy, *remarks]))


def value_fault(text: str, wanted: Wanted) -> Fault:
    """Names the cause of an invalid cell. The remedy is the same whatever the labels are."""
    rules, fault = wanted.rules, label_fault(text)
    if wanted.is_confidences:
        return BAD_CONFIDENCE
    remedy = f"Write {rules.kind.expected(wanted.is_truth)}."
    if not wanted.is_truth:
        remedy += f" Every {rules.unit} needs an answer, also where no face was found."
    elif rules.missing is None:
        remedy += ' If it means "not annotated", give that label as `missing` in the rules.'
    if fault in (EMPTY, NOT_A_NUMBER):
        return fault._replace(remedy=remedy)
    if rules.values == "class":
        return Fault("unknown_class", "A class is unknown", remedy)
    if rules.values == "real" or (wanted.is_truth and rules.active_from):
        if fault.code == "bad_value":
            return Fault("bad_value", "A value is not a number", remedy)
        return Fault("out_of_range", "A value is out of range", remedy)
    if fault == PROBABILITY and not wanted.is_truth:
        remedy += ' Confidences may go in a second file, whose name ends in "scores".'
    return fault._replace(remedy=remedy)
