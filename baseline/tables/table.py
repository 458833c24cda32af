"""One table of the report, whose columns stand in blocks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import scorer
from baseline.tables.published import AVERAGE

Cell = float | str | None  # Text is a number as a paper printed it.
Columns = Mapping[str, Mapping[str, Cell]]  # By column, then row.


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
    blocks: Sequence[Block]  # A quoted one comes last.
    note: str = ""

    @property
    def rows(self) -> list[str]:
        """The rows that this run has. A paper's further rows are not shown."""
        ours = [block for block in self.blocks if not block.quoted]
        columns = [cells for block in ours for cells in block.columns.values()]
        return list(dict.fromkeys(row for cells in columns for row in cells))

    def cells(self, row: str) -> list[str]:
        return [
            cell_text(cells.get(row)) for block in self.blocks for cells in block.columns.values()
        ]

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

    def for_text(self, caveat: str = "") -> scorer.Table:
        """Give the table that writes every form. A caveat travels with it when pasted."""
        headings = [self.corner, *(name for block in self.blocks for name in block.columns)]
        groups = [("", 1), *((block.heading, len(block.columns)) for block in self.blocks)]
        rows = [[row, *self.cells(row)] for row in self.rows]
        footer = [rows.pop()] if rows and rows[-1][0] in (AVERAGE, "accuracy") else []
        note = f"{self.note} {caveat}".strip()
        return scorer.Table(self.title, headings, rows, footer=footer, note=note, groups=groups)


def cell_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return f"0{cell}" if cell.startswith(".") else cell
    return str(cell) if isinstance(cell, int) else scorer.format_score(cell)


def transposed(columns: Columns) -> Columns:
    rows = {row: None for cells in columns.values() for row in cells}
    return {row: {name: cells.get(row) for name, cells in columns.items()} for row in rows}


def _number(cell: Cell) -> float | None:
    if isinstance(cell, str):
        return int(cell) if cell.isdigit() else float(cell)
    return cell
