"""The columns of a table of events: their two ends, and what may stand beside them."""

import re
from collections.abc import Sequence

from scorer.names import words
from scorer.problems import Unreadable, counted
from scorer.reading.faults import wrong_columns
from scorer.reading.origins import Schema
from scorer.reading.values import is_value

_END = r"(?:pred|predicted|gt|true)?(?:{})(?:frame)?(?:id|idx|index|no|num|number)?"
_ENDS = [re.compile(_END.format(names)) for names in ("onset|start|begin", "offset|end|stop")]
_REMARK = re.compile(
    r"(?:apex|peak)\w*|duration|length|frames|scores?|confidence|prob(?:ability)?|aus?|actionunits?"
)


def end_of(heading: str) -> int | None:
    """Gives 0 for the heading of onsets, and 1 for that of offsets.

    >>> end_of("OnsetFrame"), end_of("end"), end_of("start_time")
    (0, 1, None)
    """
    text = "".join(words(heading))
    return next((at for at, pattern in enumerate(_ENDS) if pattern.fullmatch(text)), None)


def is_remark(heading: str) -> bool:
    """Says whether a column tells more of an event, as its apex does, and so holds no id."""
    return bool(_REMARK.fullmatch("".join(words(heading))))


def has_empty_ends(row: Sequence[str], width: int) -> bool:
    """Says whether a row is only ids before empty cells, as that of a video without events."""
    could_be_ends = len(row) == 2 and all(map(is_value, row))
    return len(row) <= min(2, width - 2) and not could_be_ends


def usual_event_names(row: Sequence[str], width: int, schema: Schema, is_array: bool) -> list[str]:
    """Names the columns of a table without a header: any ids, the two ends, and perhaps a class."""
    count = len(row)
    has_class = len(schema.required) == 3 or schema.rules.index_of(row[-1]) is not None
    if is_array:
        has_class = count == 3
    elif has_empty_ends(row, width):
        count, has_class = width, width - count > 2
    values = ["onset", "offset", "label"][: 2 + has_class]
    choices = [[], list(schema.rules.id_columns), ["video"], ["subject", "video"]]
    for ids in choices[: 1 if is_array else None]:
        if len(ids) + len(values) == count:
            return ids + values
    detail = f"{counted(count, 'column')} instead of {len(schema.usual_header)}"
    raise Unreadable(wrong_columns(schema), detail)
