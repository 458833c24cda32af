"""A per-frame file as a table of text, however a spreadsheet or script re-saved it."""

import io
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Self

import numpy as np

from baseline.arrays import Floats, Indices
from baseline.errors import BaselineError
from baseline.settings import MOST_FRAMES
from scorer import Refused, Sheet, Upload, read_sheet

# CERT puts the name in brackets, and R an X before those.
_AU_NAME = re.compile(r"(?:X?\W)?AU[ \xa0._]?\d", re.IGNORECASE)
_MOST_ROWS = 10 * MOST_FRAMES
_TOP_BYTES = 2**17  # Enough to find the header in.
_NO_VALUE = re.compile(r"|-|#?n/?a|null|none|-?nan\(ind\)|-?1\.#(ind|qnan)0*")
_NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?[.,]?\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE)
_WORDS = {"true": 1.0, "false": 0.0}
# Nine tenths of a file are landmarks and model parameters. Of those, only the eyes are kept.
_UNUSED = re.compile(r"(eyelmk[xyz]|mesh[xyz]|p|identity)\d+|[xyz](?!(3[6-9]|4[0-7])$)\d+")


class NotAToolFile(BaselineError):
    """A file with no AU columns, which in a folder is an unrelated file rather than a fault."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path}: no header names action units as CERT, FACET, OpenFace 2 or py-feat do. "
            "Export the AU columns with their header, as comma- or tab-separated text."
        )


@dataclass(frozen=True)
class Table:
    """Columns go by key: the name in lower case without punctuation, `Pose_Rx` as `poserx`."""

    path: Path
    header: list[str]
    keys: list[str]
    rows: list[tuple[int, list[str]]]  # line number and cells

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, key in enumerate(self.keys):
            places.setdefault(key, []).append(place)
        return places

    def where(self, keep: Iterable[object]) -> Self:
        return replace(self, rows=list(compress(self.rows, keep)))

    def texts(self, key: str) -> list[str]:
        """Give a column's cells; all empty if there is no such column.

        A column may repeat with the same cells, as py-feat's `frame` does as the index.
        """
        places = self._places.get(key, [])
        columns = [[cells[place].strip() for _, cells in self.rows] for place in places]
        if any(column != columns[0] for column in columns[1:]):
            raise BaselineError(
                f"{self.path}: more than one column is called {self.header[places[0]]}. Keep one."
            )
        return columns[0] if columns else [""] * len(self.rows)

    def numbers(self, key: str) -> Floats:
        """Give a column's values, with NaN for none; all NaN if there is no such column."""
        values = np.full(len(self.rows), np.nan)
        texts = self.texts(key) if key in self._places else []
        # Beside decimal points a comma may separate thousands, so there it is left to be refused.
        comma = "," if any("." in text for text in texts) else "."
        for row, text in enumerate(texts):
            try:
                values[row] = float(text.replace(",", comma).replace("\N{MINUS SIGN}", "-"))
            except ValueError:
                if text.lower() in _WORDS:
                    values[row] = _WORDS[text.lower()]
                elif not _NO_VALUE.fullmatch(text.lower().replace(",", ".")):
                    name = self.header[self.keys.index(key)]
                    raise self.fault(row, f"{name} is {text!r}, not a plain number") from None
        return np.where(np.isfinite(values), values, np.nan)

    def has_numbers(self, key: str) -> bool:
        """Tell a column of numbers, some perhaps faulty, from one of mere text."""
        return any(_NUMBER.fullmatch(text) for text in self.texts(key))

    def frame_numbers(self, numbers: Floats, first: int) -> Indices:
        """Count the frames from 0. In the file they start at `first`, or at 0 if there is one."""
        sound = (numbers >= 0) & (numbers <= MOST_FRAMES) & (numbers == np.floor(numbers))
        if not sound.all():
            row = int(sound.argmin())
            found = "missing" if np.isnan(numbers[row]) else f"{numbers[row]:g}"
            cause = f"the frame is {found}, not a whole number from 0 to {MOST_FRAMES}"
            raise self.fault(row, cause)
        return np.asarray(numbers - min(first, numbers.min()), np.intp)

    def fault(self, row: int, cause: str) -> BaselineError:
        return _fault(self.path, self.rows[row][0], cause)


def read_table(path: Path, header_only: bool = False) -> Table:
    """Read a tool's file, whose header is the first line with a column named after an AU."""
    sheet = sheet_of(path, _names_an_au, top_only=header_only)
    if not sheet.headings:
        raise NotAToolFile(path)
    return table_of(path, sheet._replace(rows=[]) if header_only else sheet, _keys(sheet.headings))


def _names_an_au(cells: list[str]) -> bool:
    return any(map(_AU_NAME.match, cells))


def sheet_of(
    path: Path, is_header: Callable[[list[str]], bool] | None = None, top_only: bool = False
) -> Sheet:
    """Read a file's header and cells. A plain table, with no `is_header`, keeps its empty rows."""
    try:
        with path.open("rb") as file:
            content = io.BytesIO(file.read(_TOP_BYTES)) if top_only else file
            source = Upload(path.name, content)
            return read_sheet(
                source, is_header, most_rows=_MOST_ROWS, keep_empty_rows=not is_header
            )
    except OSError as error:
        raise BaselineError(f"{path}: {error.strerror}. Name one tool's per-frame file.") from None
    except Refused as refusal:
        raise BaselineError(f"{path}: {refusal}") from None


def table_of(path: Path, sheet: Sheet, keys: list[str]) -> Table:
    """Keep the columns that have a key, and drop the headers of files that were appended."""
    header, rows = sheet.headings, []
    for line, cells in sheet.rows:
        if len(cells) > len(header):
            counts = f"{len(cells)} cells under a header of {len(header)}"
            raise _fault(path, line, f"{counts}, as when decimal commas meet separating commas")
        if cells != header:
            rows.append((line, list(compress(cells, keys))))
    return Table(path, list(compress(header, keys)), list(filter(None, keys)), rows)


def _fault(path: Path, line: int, cause: str) -> BaselineError:
    return BaselineError(
        f"{path}, line {line}: {cause}. Correct the line, or use the file as the tool wrote it."
    )


def _keys(header: list[str]) -> list[str]:
    """Give each column its key, which is empty if the column is not kept."""
    keys: list[str] = []
    for name in header:
        key = re.sub(r"[\W_]", "", name).lower()
        # CERT calls every vertical coordinate Y, which pandas and R save as Y.1, Y.2 and so on.
        if re.fullmatch(r"y(\.\d+)?", name.lower()) and keys and keys[-1].endswith("x"):
            key = keys[-1][:-1] + "y"
        # py-feat 2 has the blendshape `_neutral` beside the emotion `Neutral`.
        unused = _UNUSED.fullmatch(key) or re.fullmatch(r"x?_neutral", name.lower())
        keys.append("" if unused else key)
    # OpenFace gives landmarks in pixels (x_36), then in millimetres (X_36 to Z_36), not used here.
    for name, key in zip(header, keys, strict=True):
        if not re.fullmatch(r"z\d+", key):
            continue
        for axis in "xy":
            if twins := [n for n, other in enumerate(keys) if other == axis + key[1:]]:
                keys[max(twins, key=lambda n: (header[n].isupper() == name.isupper(), n))] = ""
    return keys
