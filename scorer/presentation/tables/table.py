"""One table type for the terminal, notebooks, reports and papers."""

import html
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

from scorer.formatting import format_score
from scorer.presentation.tables.plain_text import table_text
from scorer.problems import printable

Value = str | int | float | None


@dataclass(frozen=True)
class Cell:
    """A value that stands out. `mark` follows it, as a star follows a significant score."""

    value: Value
    bold: bool = False
    mark: str = ""


Row = Sequence[Value | Cell]


@dataclass(frozen=True)
class Table:
    """Rows under headings. Text stays text in every form, and floats get `digits` decimals.

    `footer` holds rows such as the average. The first `text_columns` columns align left.
    `groups` puts a title over runs of columns, as (title, number of columns), from the left.

    >>> print(Table("Scores", ["System", "F1"], [["ours", Cell(0.3125, bold=True)]]).to_markdown())
    | System | F1 |
    | --- | ---: |
    | ours | **0.313** |
    """

    title: str
    headings: Sequence[str]
    rows: Sequence[Row]
    _: KW_ONLY
    footer: Sequence[Row] = ()
    note: str = ""
    digits: int = 3
    text_columns: int = 1
    groups: Sequence[tuple[str, int]] = ()

    @cached_property
    def cells(self) -> list[list[Cell]]:
        """The rows and then the footer, with every value as a `Cell`."""
        return [
            [cell if isinstance(cell, Cell) else Cell(cell) for cell in row]
            for row in [*self.rows, *self.footer]
        ]

    def text_of(self, cell: Cell) -> str:
        """Prints a cell's value, without its mark."""
        if cell.value is None or isinstance(cell.value, float):
            return format_score(cell.value, self.digits)
        return printable(str(cell.value))

    def group_titles(self) -> list[str]:
        """Gives the title over each column, which is empty outside the groups."""
        titles = [title for title, columns in self.groups for _ in range(columns)]
        return titles + ["" for _ in self.headings[len(titles) :]]

    def full_headings(self) -> list[str]:
        """Gives each heading with its group's title in front."""
        pairs = zip(self.group_titles(), self.headings, strict=True)
        return [printable(f"{title}: {name}" if title else name) for title, name in pairs]

    def texts(self) -> list[list[str]]:
        """Gives the headings and all rows as plain text."""
        rows = [[self.text_of(cell) + cell.mark for cell in row] for row in self.cells]
        return [self.full_headings(), *rows]

    def __repr__(self) -> str:
        return f"{table_text(self)}\n{printable(self.note)}".rstrip()

    def to_markdown(self) -> str:
        def text(cell: Cell) -> str:
            plain = _markdown(self.text_of(cell))
            return (f"**{plain}**" if cell.bold else plain) + _markdown(cell.mark)

        lines = [
            list(map(_markdown, self.full_headings())),
            [self._aligned(at, "---", "---:") for at in range(len(self.headings))],
            *(list(map(text, row)) for row in self.cells),
        ]
        table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        return f"{table}\n\n{_markdown(printable(self.note))}" if self.note else table

    def to_html(self) -> str:
        def cell_of(column: int, content: str, scope: str = "") -> str:
            style = f'style="text-align:{self._aligned(column, "left", "right")}"'
            if scope:
                return f'<th scope="{scope}" {style}>{content}</th>'
            return f"<td {style}>{content}</td>"

        def row_of(cells: Sequence[Cell]) -> str:
            parts = []
            for column, cell in enumerate(cells):
                plain = html.escape(self.text_of(cell))
                content = (f"<b>{plain}</b>" if cell.bold else plain) + html.escape(cell.mark)
                # Under two rows of headings, a screen reader needs the row's name too.
                parts.append(cell_of(column, content, "row" if self.groups and not column else ""))
            return f"<tr>{''.join(parts)}</tr>"

        names = (html.escape(printable(name)) for name in self.headings)
        head = "".join(cell_of(column, name, "col") for column, name in enumerate(names))
        rows = list(map(row_of, self.cells))
        body, footer = "".join(rows[: len(self.rows)]), "".join(rows[len(self.rows) :])
        caption = f"<caption>{html.escape(self.title)}</caption>" if self.title else ""
        columns = "".join(f'<colgroup span="{span}"></colgroup>' for _, span in self.groups)
        note = f"<p><small>{html.escape(self.note)}</small></p>" if self.note else ""
        return (
            f"<table>{caption}{columns}<thead>{_group_row(self.groups)}<tr>{head}</tr></thead>"
            f"<tbody>{body}</tbody><tfoot>{footer}</tfoot></table>{note}"
        )

    def _repr_html_(self) -> str:
        return self.to_html()

    def to_latex(self, label: str = "") -> str:
        """Gives floats that pdflatex sets without any package, and that fit a two-column page.

        The title and the note are the caption. `label` is for \\ref, and is not escaped.
        """
        from scorer.presentation.tables.latex import latex_table

        return latex_table(self, label)

    def to_frame(self) -> Any:
        """Gives a pandas data frame of the unrounded values, indexed by the first column.

        Text in the footer, such as an interval, is left out, so that columns of numbers stay so.
        """
        import pandas

        values = [[cell.value for cell in row] for row in self.cells]
        for row in values[len(self.rows) :]:
            numbers = row[self.text_columns :]
            row[self.text_columns :] = [None if isinstance(x, str) else x for x in numbers]
            if all(isinstance(x, str) for x in numbers):
                values.remove(row)
        index, *columns = self.full_headings()
        labels = pandas.Index([row[0] for row in values], name=index)
        return pandas.DataFrame([row[1:] for row in values], labels, columns)

    def _aligned(self, column: int, left: str, right: str) -> str:
        return left if column < self.text_columns else right


class Tabular(ABC):
    """Something that is shown, and exported, as its table."""

    @abstractmethod
    def table(self) -> Table: ...

    def __repr__(self) -> str:
        return repr(self.table())

    def _repr_html_(self) -> str:
        return self.table().to_html()

    def to_frame(self) -> Any:
        """Gives a pandas data frame."""
        return self.table().to_frame()

    def to_markdown(self) -> str:
        return self.table().to_markdown()

    def to_latex(self, label: str = "") -> str:
        """Gives a float that pdflatex sets without any package."""
        return self.table().to_latex(label)


def _group_row(groups: Sequence[tuple[str, int]]) -> str:
    cells = []
    for title, span in groups:
        if name := html.escape(printable(title)):
            cells.append(f'<th scope="colgroup" colspan="{span}">{name}</th>')
        else:
            cells.append(f'<td colspan="{span}"></td>')
    return f"<tr>{''.join(cells)}</tr>" if cells else ""


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", text)
