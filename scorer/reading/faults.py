"""What can be wrong with a table's shape and values, worded for the track's rules.

No remedy depends on the labels.
"""

import difflib
import math

from scorer.problems import Fault, listed, quoted
from scorer.reading.origins import Schema
from scorer.reading.values import MISSING_WORDS, number_in
from scorer.rules.keys import Mask

WRONG_ROWS = Fault(
    "wrong_rows",
    "The number of rows differs from the number of frames",
    "Write exactly one row for each frame in the manifest, also where no face was found.",
)
BAD_CONFIDENCE = Fault(
    "bad_confidence",
    "A confidence is not a finite number",
    "Give every target a confidence in every row, a low one where there is no face.",
)
NO_LIKELIEST = Fault(
    "unknown_class",
    "No single class has the highest probability",
    "Give every row probabilities that favour one class, also where no face was found.",
)
TWO_ANSWERS = Fault(
    "ambiguous_table",
    "It is unclear which columns hold the predictions, and some may hold the truth",
    "Keep only the predictions, under the names of the targets or as label.",
)
_NO_LABEL = {"empty_cell": "A label's cell is empty", "nan": "A label is NaN or missing"}


def lacks_columns(schema: Schema) -> Fault:
    remedy = f"Name the columns as in {','.join(schema.usual_header)}."
    if schema.is_truth and schema.rules.width == 1:
        remedy += " Or give the heading of the labels as `label_column` in the rules."
    if schema.is_truth and schema.rules.has_events:
        remedy += " If the events have no classes, set `classes = []` there."
    return Fault("missing_columns", "The header lacks columns", remedy)


def lacks_mask(mask: Mask) -> Fault:
    dropped = listed([f"AU{au}" for au in mask.drops])
    return Fault(
        "missing_columns",
        f"The labels lack column {mask.when}, which says in which frames {dropped} are not scored",
        f"Add a column AU{mask.when} (in FERA 2011, 1 during speech and otherwise 0), or score"
        " every frame by setting `masks = []` in the rules.",
    )


def wrong_columns(schema: Schema) -> Fault:
    if schema.rules.columns:
        form = f"{schema.rules.columns} columns, where column k is AU k, or as the header names"
    else:
        form = f"under a header such as {','.join(schema.usual_header)}"
    remedy = f"Fill every cell of every row, {form}."
    if schema.is_truth and not schema.rules.columns:
        remedy += " Or name the columns of a file without a header as `file_columns` in the rules."
    return Fault("wrong_columns", "The number of columns is wrong", remedy)


def wrong_shape(schema: Schema) -> Fault:
    rules = schema.rules
    count, order = len(rules.headings), ", ".join(rules.headings)
    numbers = f"frames x {count}" if rules.unit == "frame" else f"{count} for each video"
    if rules.has_events:
        row = ", ".join(schema.usual_header[1:])
        remedy = f"Give each video a list of its events, each as ({row})."
        return Fault("wrong_columns", "An array has the wrong shape or type", remedy)
    if rules.values == "class":
        remedy = f"Give a word or a class number for each {rules.unit}, or probabilities as"
    else:
        remedy = f"Give numbers as {f'frames x {rules.columns}, or' if rules.columns else ''}"
    remedy = f"{remedy.rstrip()} {numbers} in the order {order}."
    return Fault("wrong_columns", "An array has the wrong shape or type", remedy)


def is_transposed(schema: Schema, rows: int, width: int, frames: int | None) -> bool:
    """Says whether a table that does not fit has frames in its columns."""
    counts = len(schema.columns), len(schema.rules.targets)
    if schema.rules.unit == "video" or rows not in counts or rows == frames or width in counts:
        return False
    return rows > 2 if frames is None else width - frames in (0, 1)


def transposed(schema: Schema) -> Fault:
    remedy = f"Transpose the table, to frames x {len(schema.columns)}."
    return Fault("transposed", "It has the frames in its columns", remedy)


def several_words(schema: Schema) -> Fault:
    remedy = f"Write exactly one of these words: {', '.join(schema.rules.classes)}."
    return Fault("several_words", "A video has more than one word", remedy)


def two_rows(schema: Schema) -> Fault:
    remedy = f"Give each {schema.rules.unit} one row."
    if schema.is_truth:
        remedy += (
            " If the rows are of different videos, name the columns that tell them apart as"
            " `id_columns` in the rules."
        )
    elif schema.rules.kind.takes_confidences:
        remedy += ' A file of confidences needs a name that ends in "scores".'
    return Fault("duplicate_row", f"A {schema.rules.unit} is given twice", remedy)


def missing_video(schema: Schema, example: str) -> Fault:
    if schema.is_confidences:
        remedy = "Give confidences for every video, or for none."
        return Fault("missing_confidences", "Confidences are missing", remedy)
    if schema.rules.has_free_answers:
        remedy = (
            f"Give every video a line in one file of JSON Lines, with video and {schema.names[0]}."
        )
        return Fault("missing_video", "A video is missing", remedy)
    header = ",".join(schema.usual_header)
    if schema.rules.has_events and schema.is_truth:
        remedy = (
            f"Give every video its rows in a table headed {header}. A video without events has one"
            " row with empty ends."
        )
        return Fault("missing_video", "A video is missing", remedy)
    if schema.rules.has_events:
        remedy = (
            f"Name the videos as the manifest does, such as {example}, in a table headed {header}."
        )
        return Fault("missing_video", "No row names any of the videos", remedy)
    name = f"{example}-{suffix}.dat" if (suffix := schema.rules.file_suffix) else f"{example}.csv"
    remedy = (
        f"Give every video a file, named like {name}, or its rows in one table headed {header}."
    )
    return Fault("missing_video", "A video is missing", remedy)


def bad_cell(name: str, text: str, schema: Schema) -> tuple[Fault, str]:
    """Gives the fault of an invalid cell, and the words that point to it."""
    detail = f"{name} is {quoted(text) if text else 'empty'}"
    if schema.rules.values == "class":
        classes = {word.casefold(): word for word in schema.rules.classes}
        for close in difflib.get_close_matches(text[:50].casefold(), classes, n=1):
            detail += f", perhaps {classes[close]}"
    return BAD_CONFIDENCE if schema.is_confidences else _bad_label(text, schema), detail


def _bad_label(text: str, schema: Schema) -> Fault:
    rules, number = schema.rules, number_in(text)
    remedy = f"Write {rules.kind.expected(schema.is_truth)}."
    if not schema.is_truth:
        remedy += f" Every {rules.unit} needs an answer, also where no face was found."
    elif rules.missing is None:
        remedy += ' If a label means "not annotated", give it as `missing` in the rules.'
    if not text or text.lower() in MISSING_WORDS:
        code = "nan" if text else "empty_cell"
        return Fault(code, _NO_LABEL[code], remedy)
    if rules.file_suffix == "emotion":
        return Fault("unknown_emotion", "An emotion is unknown", several_words(schema).remedy)
    if rules.values == "class":
        if schema.is_truth and number == len(rules.classes) and not rules.numbered_from:
            remedy += " If the classes count from 1, set `numbered_from = 1` in the rules."
        return Fault("unknown_class", "A class is unknown", remedy)
    if rules.values == "real" or (schema.is_truth and rules.active_from):
        if math.isnan(number):
            return Fault("bad_value", "A value is not a number", remedy)
        return Fault("out_of_range", "A value is out of range", remedy)
    # A model's raw outputs may lie below 0 and above 1, and all lack the same thing.
    if not schema.is_truth and math.isfinite(number) and not number.is_integer():
        remedy = (
            "Apply your threshold and write 0 or 1. In Python, pass a threshold, such as"
            ' threshold=0.5. Confidences may go in a second file, whose name ends in "scores".'
        )
        return Fault("probability", "A label is a probability or a score, not 0 or 1", remedy)
    if number < 0:
        return Fault("negative_label", "A label is negative", remedy)
    if number < 1:
        return Fault("probability", "A label is a probability, not 0 or 1", remedy)
    if number > 1 or text.lower() in ("a", "b", "c", "d", "e"):  # as FACS grades them
        return Fault("intensity", "A label is an intensity, not 0 or 1", remedy)
    return Fault("bad_value", "A label is not 0 or 1", remedy)
