"""One table type for the terminal, notebooks, reports and papers."""

import html
import io
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any

from scorer.formatting import format_interval, format_score
from scorer.presentation.latex import latex_float, latex_text
from scorer.problems import printable

Value = str | int | float | tuple[float, float] | None  # a pair is an interval
TIED = "≈"  # in every table and page: a paired test cannot tell this one from the best


@dataclass(frozen=True)
class Cell:
    """A value with its formatting: bold type, a standard deviation, or a mark that follows it."""

    value: Value
    bold: bool = False
    mark: str = ""
    deviation: float | None = None


Row = Sequence[Value | Cell]


@dataclass(frozen=True)
class Table:
    """Rows under headings. Text stays text in every form, and floats get `digits` decimals.

    `footer` holds rows such as the average. The first `text_columns` columns align left.
    `groups` puts a title over runs of columns, as (title, number of columns), from the left.
    `has_long_text` lets an HTML report wrap the cells.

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
    percent: bool = False
    text_columns: int = 1
    groups: Sequence[tuple[str, int]] = ()
    has_long_text: bool = False

    @cached_property
    def cells(self) -> list[list[Cell]]:
        """The rows and then the footer, with every value as a `Cell`."""
        return [
            [cell if isinstance(cell, Cell) else Cell(cell) for cell in row]
            for row in [*self.rows, *self.footer]
        ]

    def text_of(self, cell: Cell) -> str:
        """Prints a cell's value, without its mark."""
        if isinstance(cell.value, tuple):
            return format_interval(cell.value, self.percent)
        if cell.value is None or isinstance(cell.value, float):
            numbers = [cell.value] if cell.deviation is None else [cell.value, cell.deviation]
            return " ± ".join(format_score(each, self.digits, self.percent) for each in numbers)
        return printable(str(cell.value))

    def full_headings(self) -> list[str]:
        """Gives each heading with its group's title in front."""
        titles = [title for title, columns in self.groups for _ in range(columns)]
        titles += [""] * (len(self.headings) - len(titles))
        pairs = zip(titles, self.headings, strict=True)
        return [printable(f"{title}: {name}" if title else name) for title, name in pairs]

    def _texts(self) -> list[list[str]]:
        return [[self.text_of(cell) + cell.mark for cell in row] for row in self.cells]

    def __repr__(self) -> str:
        return f"{self.to_text()}\n{printable(self.note)}".rstrip()

    def to_text(self, width: int = sys.maxsize, with_bold: bool = False) -> str:
        """Gives the title and the rows. Text wraps to suit `width`, but no word is ever cut."""
        from rich import box, cells, console, table, text  # slow to load, and JSON needs none

        rule = box.Box("    \n    \n -- \n    \n    \n    \n    \n    \n", ascii=True)
        grid = table.Table(box=rule, show_edge=False, pad_edge=False)
        columns = list(zip(self.full_headings(), *self._texts(), strict=True))
        wholes = [max(map(cells.cell_len, column)) for column in columns]
        is_too_wide = sum(wholes) + 3 * (len(columns) - 1) > width
        for at, (column, whole) in enumerate(zip(columns, wholes, strict=True)):
            words = map(cells.cell_len, " ".join(column).split())
            most = max([*words, whole // 2 + 1]) if is_too_wide else None
            side: Any = self._aligned(at, "left", "right")
            grid.add_column(text.Text(column[0]), justify=side, max_width=most)
        for row, own in zip(self._texts(), self.cells, strict=True):
            grid.add_row(*map(text.Text, row, ("bold" if cell.bold else "" for cell in own)))
        out = io.StringIO()
        screen = console.Console(file=out, force_terminal=with_bold, force_jupyter=False)
        screen.size = sum(wholes) + 3 * len(columns) + len(self.title), 1
        screen.print(text.Text(printable(self.title), "bold"), grid)
        return "\n".join(line.rstrip() for line in out.getvalue().splitlines()).lstrip("\n")

    def to_markdown(self, *, percent: bool = False) -> str:
        """Gives the rows and the note. With `percent`, scores are multiplied by 100."""
        shown = self._in_percent() if percent else self

        def text(cell: Cell) -> str:
            plain = _markdown(shown.text_of(cell))
            return (f"**{plain}**" if cell.bold else plain) + _markdown(cell.mark)

        lines = [
            list(map(_markdown, self.full_headings())),
            [self._aligned(at, "---", "---:") for at in range(len(self.headings))],
            *(list(map(text, row)) for row in self.cells),
        ]
        table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        return f"{table}\n\n{_markdown(printable(shown.note))}" if shown.note else table

    def to_html(self, bare: bool = False) -> str:
        """Gives an HTML table, with the title and the note unless it is `bare`."""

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
        caption = f"<caption>{html.escape(self.title)}</caption>" if self.title and not bare else ""
        columns = "".join(f'<colgroup span="{span}"></colgroup>' for _, span in self.groups)
        note = f"<p><small>{html.escape(self.note)}</small></p>" if self.note and not bare else ""
        return (
            f"<table>{caption}{columns}<thead>{_group_row(self.groups)}<tr>{head}</tr></thead>"
            f"<tbody>{body}</tbody><tfoot>{footer}</tfoot></table>{note}"
        )

    def _repr_html_(self) -> str:
        return self.to_html()

    def to_latex(
        self,
        label: str = "",
        *,
        caption: str | None = None,
        percent: bool = False,
        booktabs: bool = False,
    ) -> str:
        """Gives a float that pdflatex sets without any package, unless `booktabs` is asked for.

        `caption` takes the title's place, and the note follows it. With `percent`, scores are
        multiplied by 100. `label` and `caption` are LaTeX of your own, and are not escaped.
        """
        shown = self._in_percent() if percent else self

        def text(cell: Cell) -> str:
            plain = latex_text(shown.text_of(cell))
            if not isinstance(cell.value, str):
                plain = plain.replace("-", "$-$")
            plain = rf"\textbf{{{plain}}}" if cell.bold else plain
            return f"{plain}~{latex_text(cell.mark)}" if cell.mark else plain

        rows = [list(map(text, row)) for row in self.cells]
        columns = zip(self.headings, *shown._texts(), strict=True)
        title = latex_text(self.title) if caption is None else caption
        note = latex_text(shown.note)
        return latex_float(
            caption=f"{title.rstrip('.')}. {note}".strip() if title else note,
            label=label,
            groups=self.groups,
            headings=self.headings,
            body=rows[: len(self.rows)],
            footer=rows[len(self.rows) :],
            widths=[max(map(len, column)) for column in columns],
            text_columns=self.text_columns,
            booktabs=booktabs,
        )

    def to_frame(self) -> Any:
        """Gives a pandas data frame of the unrounded values, indexed by the first column.

        The footer's intervals and text are left out, so that the columns stay numeric.
        """
        import pandas

        values = [[cell.value for cell in row] for row in self.cells[: len(self.rows)]]
        for row in self.cells[len(self.rows) :]:
            names, numbers = row[: self.text_columns], row[self.text_columns :]
            if not any(isinstance(cell.value, tuple) for cell in numbers):
                kept = (None if isinstance(cell.value, str) else cell.value for cell in numbers)
                values.append([*(cell.value for cell in names), *kept])
        index, *columns = self.full_headings()
        labels = pandas.Index([row[0] for row in values], name=index)
        return pandas.DataFrame([row[1:] for row in values], labels, columns)

    def _aligned(self, column: int, left: str, right: str) -> str:
        return left if column < self.text_columns else right

    def _in_percent(self) -> "Table":
        return replace(self, percent=True, note=f"Scores are in per cent. {self.note}".rstrip())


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

    def to_markdown(self, *, percent: bool = False) -> str:
        return self.table().to_markdown(percent=percent)

    def to_latex(self, label: str = "", **options: Any) -> str:
        """Gives a float. The options are `caption`, `percent` and `booktabs`, as for a `Table`."""
        return self.table().to_latex(label, **options)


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
