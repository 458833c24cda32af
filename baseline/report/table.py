"""One table, and its JSON, Markdown and LaTeX forms."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scorer import format_score

Cell = float | str | None  # Text is a number as a paper printed it.
Columns = Mapping[str, Mapping[str, Cell]]  # By column, then row.

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


@dataclass(frozen=True)
class Block:
    """Columns under one heading."""

    title: str
    columns: Columns
    quoted: bool = False

    @property
    def heading(self) -> str:
        return f"{self.title} (quoted)" if self.quoted else self.title


@dataclass(frozen=True)
class Table:
    key: str
    title: str
    corner: str  # What the rows are.
    blocks: Sequence[Block]
    note: str = ""

    @property
    def rows(self) -> list[str]:
        ours = [block for block in self.blocks if not block.quoted]
        return list({row: 0 for block in ours for cells in block.columns.values() for row in cells})

    def cells(self, row: str) -> list[str]:
        return [text(cells.get(row)) for block in self.blocks for cells in block.columns.values()]

    def to_dict(self) -> dict[str, Any]:
        blocks = [
            {
                "title": block.title,
                "quoted": block.quoted,
                "columns": {
                    name: {row: _number(cells.get(row)) for row in self.rows}
                    for name, cells in block.columns.items()
                },
            }
            for block in self.blocks
        ]
        return {"title": self.title, "note": self.note, "blocks": blocks}

    def to_markdown(self) -> str:
        names = [f"{block.heading}: {name}" for block in self.blocks for name in block.columns]
        lines = [
            [markdown(name) for name in (self.corner, *names)],
            ["---", *["---:"] * len(names)],
            *([markdown(row), *self.cells(row)] for row in self.rows),
        ]
        body = "".join(f"| {' | '.join(line)} |\n" for line in lines)
        return f"## {markdown(self.title)}\n\n{body}\n{markdown(self.note)}".rstrip() + "\n"

    def to_latex(self, caveat: str) -> str:
        """A float that needs no package. The caveat travels with it when it is pasted alone."""
        spans = [
            rf"\multicolumn{{{len(b.columns)}}}{{|c}}{{{latex(b.heading)}}}" for b in self.blocks
        ]
        names = [latex(name) for block in self.blocks for name in block.columns]
        layout = "l" + "".join("|" + "r" * len(block.columns) for block in self.blocks)
        caption = latex(" ".join(filter(None, (f"{self.title}.", self.note, caveat))))
        lines = [
            r"\begin{table*}\centering\footnotesize\setlength{\tabcolsep}{3pt}",
            rf"\caption{{{caption}}}\label{{tab:{self.key}}}",
            rf"\begin{{tabular}}{{{layout}}}\hline",
            " & ".join(["", *spans]) + r" \\",
            " & ".join([latex(self.corner), *names]) + r" \\ \hline",
            *(" & ".join([latex(row), *self.cells(row)]) + r" \\" for row in self.rows),
            r"\hline\end{tabular}\end{table*}",
        ]
        return "\n".join(lines) + "\n"


def text(cell: Cell) -> str:
    if isinstance(cell, str):
        return f"0{cell}" if cell.startswith(".") else cell
    return str(cell) if isinstance(cell, int) else format_score(cell)


def latex(words: str) -> str:
    return words.translate(str.maketrans(_LATEX))


def markdown(words: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&])", r"\\\1", words)


def transposed(columns: Columns) -> Columns:
    rows = {row: None for cells in columns.values() for row in cells}
    return {row: {name: cells.get(row) for name, cells in columns.items()} for row in rows}


def _number(cell: Cell) -> float | None:
    if isinstance(cell, str):
        return int(cell) if cell.isdigit() else float(cell)
    return cell
