"""Writes a table as LaTeX floats that need no package and that fit the page.

Lengths are in points, estimated for \\footnotesize in the article class.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from string import digits
from typing import TYPE_CHECKING

from scorer.presentation.tables.latex_text import latex_text, settable
from scorer.problems import printable

if TYPE_CHECKING:
    from scorer.presentation.tables.table import Cell, Table

COLUMN, ONE_COLUMN_PAGE, TWO_COLUMN_PAGE = 229, 345, 465
LINES_PER_PAGE = 54
_WIDEST = 8.7
_WIDTHS = {
    char: width
    for chars, width in [
        ("ABCDEFGHIJKLNOPQRSTUVXYZ", 6.7),
        ("bdhknpquvxy_/", 4.8),
        (digits + "*ago", 4.25),
        ("cez", 3.8),
        (" ()fjrst-", 3.4),
        (".,:;'![]il", 2.4),
    ]
    for char in chars
}
_BOLD = 1.16
_PADDING, _TIGHT_PADDING = 6, 4
_NARROWEST_TEXT = 70
_FLOATS_WAITING = 10  # LaTeX can hold back only so many


def latex_table(table: "Table", label: str = "") -> str:
    """Wraps long names, and continues in further floats where columns or rows do not fit."""
    widths = [_column_width(table, column) for column in range(len(table.headings))]
    caption = " ".join(filter(None, [table.title and f"{table.title.rstrip('.')}.", table.note]))
    floats: list[str] = []
    for columns in _column_runs(widths, table.text_columns):
        own = {at: widths[at] for at in columns}
        is_roomy = sum(own.values()) + _PADDING * len(own) <= TWO_COLUMN_PAGE
        padding = _PADDING if is_roomy else _TIGHT_PADDING
        wrapped = _wrapped_widths(own, table.text_columns, padding)
        width = sum((own | wrapped).values()) + padding * len(own)
        head = _head(table, columns, wrapped)
        room = LINES_PER_PAGE - 4 - 2 * math.ceil(_width(caption) / width)
        for body in _pages(table, columns, wrapped, max(room, 10)):
            if floats:
                title = rf"\caption{{{latex_text(table.title)} (continued).}}"
            else:
                title = rf"\caption{{{latex_text(caption)}}}"
                if label:
                    title += rf"\label{{{label}}}"
            floats.append(_float(title, [*head, *body], width, padding))
            if len(floats) % _FLOATS_WAITING == 0:
                floats[-1] += "\\clearpage\n"
    return "".join(floats)


def _float(caption: str, tabular: Sequence[str], width: float, padding: int) -> str:
    name = "table" if width <= COLUMN else "table*"
    lines = [
        rf"\begin{{{name}}}\centering",
        caption,
        rf"\smallskip\footnotesize\setlength{{\tabcolsep}}{{{padding // 2}pt}}",
    ]
    if width > ONE_COLUMN_PAGE:
        lines.append(rf"\ifdim\linewidth<{width:.0f}pt\tiny\setlength{{\tabcolsep}}{{.4pt}}\fi")
    return "\n".join([*lines, *tabular, r"\hline\end{tabular}", rf"\end{{{name}}}", ""])


def _width(text: str) -> float:
    return sum(_WIDTHS.get(char, _WIDEST) for char in settable(text))


def _text(table: "Table", cell: "Cell") -> str:
    return cell.value if isinstance(cell.value, str) else table.text_of(cell)


def _cell_width(table: "Table", cell: "Cell") -> float:
    text = _text(table, cell)
    if not isinstance(cell.value, str):
        text = text.replace("-", "N")  # a minus sign is as wide as a capital
    return _width(text) * (_BOLD if cell.bold else 1)


def _column_width(table: "Table", column: int) -> float:
    """Gives the width of the widest cell. A heading takes a line for each word, if it must."""
    widths = [_cell_width(table, row[column]) + _width(row[column].mark) for row in table.cells]
    words = table.headings[column].split()
    for title, columns in _groups(table, range(len(table.headings))):
        if column in columns:
            widths += [_width(word) / len(columns) for word in title.split()]
    return max([*widths, *map(_width, words), 1])


def _column_runs(widths: Sequence[float], text_columns: int) -> Iterator[list[int]]:
    """Yields as many columns as fit a page, each time after the columns of text."""
    texts = list(range(text_columns))
    needed = sum(min(widths[at], _NARROWEST_TEXT) + _PADDING for at in texts)
    run: list[int] = []
    for column in range(text_columns, len(widths)):
        if run and needed + sum(widths[at] + _PADDING for at in [*run, column]) > TWO_COLUMN_PAGE:
            yield texts + run
            run = []
        run.append(column)
    yield texts + run


def _wrapped_widths(widths: dict[int, float], text_columns: int, padding: int) -> dict[int, float]:
    """Shares the room that the numbers leave among the columns of text that need wrapping."""
    room = TWO_COLUMN_PAGE - padding * len(widths)
    room -= math.ceil(sum(width for at, width in widths.items() if at >= text_columns))
    wrapped = {}
    for done, column in enumerate(sorted(range(text_columns), key=widths.__getitem__)):
        share = room // (text_columns - done)
        if widths[column] > share:
            wrapped[column] = share = max(share, 20)
        room -= math.ceil(min(share, widths[column]))
    return {column: float(width) for column, width in wrapped.items()}


def _groups(table: "Table", columns: Sequence[int]) -> list[tuple[str, list[int]]]:
    titles = table.group_titles()
    return [(title, list(run)) for title, run in groupby(columns, titles.__getitem__)]


def _head(table: "Table", columns: Sequence[int], wrapped: dict[int, float]) -> list[str]:
    def stacked(heading: str, side: str, room: float) -> str:
        lines = [latex_text(line) for line in _lines(heading, room)]
        if len(lines) < 2:
            return "".join(lines)
        return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}" + r"\\".join(lines) + r"\end{tabular}"

    room = {at: wrapped.get(at) or _column_width(table, at) for at in columns}
    sides = {at: "l" if at < table.text_columns else "r" for at in columns}
    lines = [rf"\begin{{tabular}}{{{''.join(sides.values())}}}\hline"]
    if table.groups:
        spans = []
        for title, run in _groups(table, columns):
            text = stacked(
                title, "c", sum(room[at] for at in run) + _TIGHT_PADDING * (len(run) - 1)
            )
            spans.append(rf"\multicolumn{{{len(run)}}}{{{'|c' if title else 'c'}}}{{{text}}}")
        lines.append(" & ".join(spans) + r" \\")
    headings = [stacked(table.headings[at], sides[at], room[at]) for at in columns]
    return [*lines, " & ".join(headings) + r" \\ \hline"]


def _lines(text: str, room: float) -> list[str]:
    """Breaks text between words, and inside a word that is wider than the room."""
    lines = [""]
    for word in settable(text).split():
        joined = f"{lines[-1]} {word}".lstrip()
        if _width(joined) <= room + 0.01:
            lines[-1] = joined
            continue
        lines.append("")
        for char in word:
            if _width(lines[-1] + char) > room + 0.01:
                lines.append("")
            lines[-1] += char
    return [line for line in lines if line]


def _pages(
    table: "Table", columns: Sequence[int], wrapped: dict[int, float], most_lines: int
) -> Iterator[list[str]]:
    page: list[str] = []
    for number, row in enumerate(table.cells):
        lines = _row(table, {at: row[at] for at in columns}, wrapped)
        if page and len(page) + len(lines) > most_lines:
            yield page
            page = []
        if page and number == len(table.rows):
            page.append(r"\hline")
        page += lines
    yield page


def _row(table: "Table", cells: dict[int, "Cell"], wrapped: dict[int, float]) -> list[str]:
    """Gives one line, or more if a name is wrapped."""
    stacks = []
    for column, cell in cells.items():
        texts = [_text(table, cell)]
        if column in wrapped:
            room = (wrapped[column] - _width(cell.mark)) / (_BOLD if cell.bold else 1)
            texts = _lines(texts[0], room) or [""]
        parts = list(map(latex_text, texts))
        if isinstance(cell.value, int | float):
            parts = [parts[0].replace("-", "$-$")]
        if cell.bold:
            parts = [rf"\textbf{{{part}}}" for part in parts]
        parts[-1] += latex_text(cell.mark)
        stacks.append(parts)
    lines = [
        " & ".join(parts[line] if line < len(parts) else "" for parts in stacks) + r" \\"
        for line in range(max(map(len, stacks)))
    ]
    texts = [_text(table, cell) for cell in cells.values()]
    if respelt := [text for text in texts if not text.isascii() and settable(text) != text]:
        lines[0] += f" % {printable(', '.join(respelt))}"
    return lines
