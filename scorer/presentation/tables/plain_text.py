"""Lays a table out as plain text, for a terminal or a repr."""

import textwrap
import unicodedata
from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from scorer.problems import printable

if TYPE_CHECKING:
    from scorer.presentation.tables.table import Table

_GAP = "   "
_BOLD = "\x1b[1m{}\x1b[0m"


def table_text(table: "Table", screen: int | None = None, with_bold: bool = False) -> str:
    """Gives the title and the rows. Text wraps to suit `screen`, but no number is ever cut."""
    texts = table.texts()
    widths = _widths(texts, screen)

    def lines_of(row: Sequence[str], bold: Sequence[bool]) -> list[str]:
        stacks = []
        for column, (text, width, is_bold) in enumerate(zip(row, widths, bold, strict=True)):
            parts = [text]
            if _width(text) > width:
                parts = textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
            style = _BOLD if is_bold and with_bold else "{}"
            is_text = column < table.text_columns
            stacks.append([style.format(_padded(part, width, is_text)) for part in parts])
        return [
            _GAP.join(
                part or " " * width for part, width in zip(line, widths, strict=True)
            ).rstrip()
            for line in zip_longest(*stacks)
        ]

    title = printable(table.title)
    lines = [_BOLD.format(title) if with_bold else title]
    lines += lines_of(texts[0], [True] * len(widths))
    lines.append("-" * (sum(widths) + len(_GAP) * (len(widths) - 1)))
    for row, cells in zip(texts[1:], table.cells, strict=True):
        lines += lines_of(row, [cell.bold for cell in cells])
    return "\n".join(lines).lstrip("\n")


def _widths(rows: Sequence[Sequence[str]], screen: int | None) -> list[int]:
    """Gives room for each cell on one line or, if the screen is too narrow for that, on two."""
    columns = list(zip(*rows, strict=True))
    whole = [max(map(_width, cells)) for cells in columns]
    if screen is None or sum(whole) + len(_GAP) * (len(columns) - 1) <= screen:
        return whole
    longest_words = [max(map(_width, " ".join(cells).split()), default=0) for cells in columns]
    return [max(word, width // 2 + 1) for word, width in zip(longest_words, whole, strict=True)]


def _width(text: str) -> int:
    """Counts a terminal's cells, of which a Chinese character takes two and an accent none."""
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return len(text) + wide - sum(unicodedata.combining(char) > 0 for char in text)


def _padded(text: str, width: int, is_left: bool) -> str:
    padding = " " * (width - _width(text))
    return text + padding if is_left else padding + text
