"""A tool's per-frame file as a table of text, however a spreadsheet or script re-saved it."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Self

import numpy as np
import webencodings

from baseline.cert.channels import Floats
from baseline.errors import BaselineError

_AU_NAME = re.compile(r"\bAU[ \xa0._]?\d", re.IGNORECASE)
_LINES_BEFORE_HEADER = 200
_NO_VALUE = re.compile(r"|-|#?n/?a|null|none|-?nan\(ind\)|-?1\.#(ind|qnan)0*")
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]?$)")  # but not a spreadsheet's #N/A or #DIV/0!
_WORDS = {"true": 1.0, "false": 0.0}


class NotAToolFile(BaselineError):
    """A file with no AU columns, which in a folder is a stray rather than a fault."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path}: no header names action units as CERT, FACET, OpenFace or py-feat do. "
            "Export the AU columns with their header, as comma- or tab-separated text."
        )


@dataclass(frozen=True)
class Table:
    """Columns go by key: the name in lower case without punctuation, `Pose_Rx` as `poserx`."""

    path: Path
    header: list[str]
    keys: list[str]
    rows: list[tuple[int, list[str]]]  # line number and cells

    def where(self, keep: Iterable[object]) -> Self:
        return replace(self, rows=list(compress(self.rows, keep)))

    def texts(self, key: str) -> list[str]:
        """A column's cells; all empty if there is no such column."""
        if key not in self.keys:
            return [""] * len(self.rows)
        column = self.keys.index(key)
        if self.keys.count(key) > 1:
            raise BaselineError(
                f"{self.path}: more than one column is called {self.header[column]}. Keep one."
            )
        return [cells[column].strip() if column < len(cells) else "" for _, cells in self.rows]

    def numbers(self, key: str) -> Floats:
        """A column's values, with NaN for none; all NaN if there is no such column."""
        texts = self.texts(key)
        # Beside decimal points a comma may separate thousands, so there it is left to be refused.
        comma = "," if any("." in text for text in texts) else "."
        values = np.empty(len(texts))
        for row, text in enumerate(texts):
            plain = text.replace(",", comma).replace("\N{MINUS SIGN}", "-").lower()
            try:
                values[row] = np.nan if _NO_VALUE.fullmatch(plain) else float(plain)
            except ValueError:
                if plain not in _WORDS:
                    name = self.header[self.keys.index(key)]
                    raise self.fault(row, f"{name} is {text!r}, not a plain number") from None
                values[row] = _WORDS[plain]
        return np.where(np.isfinite(values), values, np.nan)

    def fault(self, row: int, cause: str) -> BaselineError:
        return BaselineError(
            f"{self.path}, line {self.rows[row][0]}: {cause}. "
            "Correct the line, or use the file as the tool wrote it."
        )


def read_table(path: Path) -> Table:
    """The rows under the header, which is the line that names most AUs."""
    try:
        text, _ = webencodings.decode(path.read_bytes(), "utf-8")
    except OSError as error:
        raise BaselineError(f"{path}: {error.strerror}. Name one tool's per-frame file.") from None
    lines = io.StringIO(text, newline=None).readlines()
    named = [len(_AU_NAME.findall(line)) for line in lines[:_LINES_BEFORE_HEADER]]
    if not any(named):
        raise NotAToolFile(path)
    start = named.index(max(named))
    delimiter = max("\t;,|", key=lines[start].count)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    try:
        header = next(reader)
        rows = [
            (start + reader.line_num, cells)
            for cells in reader
            if any(map(str.strip, cells)) and cells != header and not _COMMENT.match(cells[0])
        ]
    except csv.Error:
        raise NotAToolFile(path) from None
    header = [name.strip() for name in header]
    return Table(path, header, _keys(header), rows)


def _keys(header: list[str]) -> list[str]:
    keys: list[str] = []
    for name in header:
        key = re.sub(r"[\W_]", "", name).lower()
        # CERT calls every vertical coordinate Y, which pandas and R save as Y.1, Y.2 and so on.
        if re.fullmatch(r"y(\.\d+)?", name.lower()) and keys and keys[-1].endswith("x"):
            key = keys[-1][:-1] + "y"
        keys.append(key)
    # OpenFace gives landmarks in pixels (x_36), then in millimetres (X_36 to Z_36), not used here.
    for name, key in zip(header, keys, strict=True):
        for axis in "xy" if re.fullmatch(r"z\d+", key) else "":
            if twins := [n for n, other in enumerate(keys) if other == axis + key[1:]]:
                keys[max(twins, key=lambda n: (header[n].isupper() == name.isupper(), n))] = ""
    return keys
