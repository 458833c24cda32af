"""From bytes to lines to cells."""

import csv
import io
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from scorer.decoding import decoded, decoded_pieces
from scorer.problems import Fault, Unreadable, quoted
from scorer.reading.files import CHUNK_BYTES, Budget, InputFile

NOT_TEXT = Fault(
    "not_text",
    "A file is not UTF-8 text, nor UTF-16 with a byte-order mark",
    "Save the file as plain text in UTF-8 (in MATLAB: writematrix, or save with -ascii).",
)
BLANKS = " \t\f\xa0\u202f\u3000\ufeff\u200b\x1a"
TRAILING = BLANKS + ",;|"
PADDING = BLANKS + "\"'\u2018\u2019\u201c\u201d\u201e"
COMMENT_MARKS = ("#", "%")

_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NV|[A-Z/0]{3,8}[!?])(?:[,;\t]|$)")
_QUOTED = re.compile(r'"[^"]*"')
_SPACED_DECIMAL_COMMAS = re.compile(r" *+(?:[-+]?\d++(?:,\d++)?(?:[eE][-+]?\d++)?(?: ++|$)){2}")


class Line(NamedTuple):
    number: int
    text: str


def blocks(file: InputFile, budget: Budget) -> Iterator[str]:
    """A file's text in pieces of whole lines, each ending in \\n whatever the file had."""
    if file.size <= CHUNK_BYTES:  # setting up a decoder for pieces would take longer than the file
        text = decoded(b"".join(file.chunks()))
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        _check_text(text, file, budget)
        yield text if text.endswith("\n") else f"{text}\n"
        return
    newlines, rest = io.IncrementalNewlineDecoder(None, translate=True), ""
    for piece in decoded_pieces(file.chunks()):
        text = rest + newlines.decode(piece)
        _check_text(text, file, budget)
        end = text.rfind("\n") + 1
        rest = text[end:]
        if end:
            yield text[:end]
    if rest:
        yield rest + "\n"


def _check_text(text: str, file: InputFile, budget: Budget) -> None:
    if _has_long_line(text, limit := budget.limits.line_bytes):
        raise Fault(
            "too_large",
            f"A line is over the limit of {limit:,} characters",
            "Write each frame on a line of its own; a transposed table has such lines.",
        ).refusal(quoted(file.path))
    if "\0" in text:
        raise Unreadable(NOT_TEXT, quoted(file.path))


def _has_long_line(text: str, limit: int) -> bool:
    start = 0
    while len(text) - start > limit:
        start = text.rfind("\n", start, start + limit + 1) + 1
        if not start:
            return True
    return False


def count_of(data: bytes, character: str) -> int:
    """Counts a character, in a long text several times as fast as `bytes.count`."""
    if len(data) < 2000:
        return data.count(character.encode())
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(character)))


def pieces_of(block: str, size: int) -> Iterator[str]:
    """Splits a block at line ends into pieces of about `size` characters."""
    start = 0
    while start < len(block):
        end = block.find("\n", start + size) + 1 or len(block)
        yield block[start:end]
        start = end


def is_blank(line: str) -> bool:
    return not line.strip(TRAILING + '"')


def is_comment(line: str) -> bool:
    text = line.lstrip(PADDING)
    return text.startswith(COMMENT_MARKS) and not _SPREADSHEET_ERROR.match(text)


def content_lines(file: InputFile, budget: Budget, keep_empty: bool = False) -> Iterator[Line]:
    """The lines of a small table, without blanks, comments and Excel's `sep=` hint."""
    number = 0
    for block in blocks(file, budget):
        lines = block.split("\n")[:-1]
        budget.spend_lines(len(lines))
        for line in lines:
            number += 1
            is_dropped = is_blank(line) and not (keep_empty and line.strip(BLANKS))
            if not (is_dropped or is_comment(line) or line.lstrip('"').startswith("sep=")):
                yield Line(number, line)


@lru_cache(maxsize=16)  # a table's first row is asked about many times
def separator_of(line: str) -> str | None:
    """What separates the cells of a line. None stands for any run of spaces.

    >>> [separator_of(line) for line in ("1,0;0,0", "1, 0;", "1,0 0,0 1,0", '"a,b" c')]
    [';', ',', None, None]
    """
    bare = _QUOTED.sub("q", line) if '"' in line else line
    inner = bare.rstrip(TRAILING)
    for text in (inner, "" if " " in inner.strip() else bare):
        for separator in ";|\t":
            if separator in text and f",{separator}" not in text:
                return separator
        if "," in text:
            return None if _SPACED_DECIMAL_COMMAS.match(text) else ","
    return None


def raw_cells(line: str, separator: str | None) -> list[str]:
    """Splits a line into unstripped cells, without the empty ones at the end."""
    line = line.rstrip(TRAILING)
    if '"' not in line:
        return line.split(separator)
    if separator is None:
        line = line.replace("\t", " ").lstrip()
    cells = next(csv.reader([line], delimiter=separator or " ", skipinitialspace=True))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def full_width(line: str, separator: str | None) -> int:
    """Counts the cells, including empty ones at the end unless spaces separate them."""
    return line.count(separator) + 1 if separator else 0


def cells_of(line: str, like: str | None = None) -> list[str]:
    """Splits a line into cells, at the separator of the line `like` or else at its own.

    >>> cells_of('"1" "test 7"  joy'), cells_of(" a ;; 'b';;")
    (['1', 'test 7', 'joy'], ['a', '', 'b'])
    """
    separator = separator_of(like or line)
    if separator and '"' not in line:  # the usual padding goes at once, and not cell by cell
        line = line.replace(f"{separator} ", separator)
    cells = raw_cells(line, separator)
    is_padded = any(map(line.__contains__, PADDING))
    return [cell.strip(PADDING) for cell in cells] if is_padded else cells
