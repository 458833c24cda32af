"""Reads one small table that someone keeps in a spreadsheet, such as the subjects table."""

from collections import Counter
from itertools import islice

from scorer.limits import LABEL_LIMITS, MOST_VIDEOS, too_much
from scorer.names import words
from scorer.problems import Fault, Unreadable, counted, quoted
from scorer.reading.files import Budget
from scorer.reading.formats import kind_by_ending, unsupported
from scorer.reading.sources import Source, open_source
from scorer.reading.text import Line, cells_of, content_lines, separator_of

NO_SHEET = Fault("no_table", "The table was not found", "Give one CSV file.")
LINES_TO_JUDGE = 50


def read_rows(source: Source) -> list[tuple[int, list[str]]]:
    """Returns the line number and cells of each row, without blank lines and comments.

    Any header or title is among them. Empty cells at the end of a row are left out.
    """
    lines = sheet_lines(source, "labels", NO_SHEET, most=2 * MOST_VIDEOS)
    first = {line.text: separator_of(line.text) for line in lines[:LINES_TO_JUDGE]}
    usual = Counter(first.values()).most_common(1)
    like = next((text for text, separator in first.items() if separator == usual[0][0]), None)
    return [(number, cells_of(text, like)) for number, text in lines]


def sheet_lines(source: Source, word: str, if_absent: Fault, most: int) -> list[Line]:
    """Returns the lines of the source's one text file, or of the one with `word` in its name."""
    budget = Budget(LABEL_LIMITS, beside_media=True)
    with open_source(source, budget) as files:
        texts = [file for file in files if file.is_text]
        if len(files) == 1 and (kind := kind_by_ending(files[0].path)):
            raise unsupported(kind).refusal(quoted(files[0].path))
        named = [file for file in texts if word in words(file.path.rpartition("/")[2])] or texts
        if len(named) != 1:
            raise if_absent.refusal(f"{counted(len(named), 'file')} could be it")
        try:
            lines = list(islice(content_lines(named[0], budget), most + 1))
        except Unreadable as error:
            raise error.fault.refusal(error.detail) from error
    if len(lines) > most:
        raise too_much(most, "rows")
    return lines
