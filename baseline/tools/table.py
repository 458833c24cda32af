"""A per-frame file as a table of text, however a spreadsheet or script re-saved it."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, islice
from pathlib import Path
from typing import IO, Self

import numpy as np

from baseline.arrays import Floats, Indices
from baseline.errors import BaselineError
from baseline.settings import MOST_FRAMES
from scorer import decoded

_AU_NAME = re.compile(r"\bAU[ \xa0._]?\d", re.IGNORECASE)
_LINES_BEFORE_HEADER = 200
_TOP_BYTES = 2**17  # Enough to find the header in.
_NO_VALUE = re.compile(r"|-|#?n/?a|null|none|-?nan\(ind\)|-?1\.#(ind|qnan)0*")
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]?$)")  # but not a spreadsheet's #N/A or #DIV/0!
_WORDS = {"true": 1.0, "false": 0.0}
# Nine tenths of a file are landmarks and model parameters. Of those, only the eyes are kept.
_UNUSED = re.compile(r"(eyelmk[xyz]|mesh[xyz]|p|identity)\d+|[xyz](?!(3[6-9]|4[0-7])$)\d+")


class NotAToolFile(BaselineError):
    """A file with no AU columns, which in a folder is a stray rather than a fault."""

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

    def where(self, keep: Iterable[object]) -> Self:
        return replace(self, rows=list(compress(self.rows, keep)))

    def texts(self, key: str) -> list[str]:
        """Give a column's cells; all empty if there is no such column.

        A column may repeat with the same cells, as py-feat's `frame` does as the index.
        """
        places = [place for place, own in enumerate(self.keys) if own == key]
        columns = [[cells[place].strip() for _, cells in self.rows] for place in places]
        if any(column != columns[0] for column in columns[1:]):
            raise BaselineError(
                f"{self.path}: more than one column is called {self.header[places[0]]}. Keep one."
            )
        return columns[0] if columns else [""] * len(self.rows)

    def numbers(self, key: str) -> Floats:
        """Give a column's values, with NaN for none; all NaN if there is no such column."""
        values = np.full(len(self.rows), np.nan)
        texts = self.texts(key) if key in self.keys else []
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


def is_number(text: str) -> bool:
    try:
        float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return bool(text) and bool(_NO_VALUE.fullmatch(text.lower()))
    return True


def read_table(path: Path, most_rows: int | None = None) -> Table:
    """Read a tool's file: the rows under the header, which is the line that names most AUs."""
    return read_rows(path, _find_header, _keys, most_rows)


def _find_header(path: Path, lines: Sequence[str]) -> tuple[int, str, bool]:
    named = [len(_AU_NAME.findall(line)) if "au" in line.lower() else 0 for line in lines]
    if not any(named):
        raise NotAToolFile(path)
    start = named.index(max(named))
    return start, max("\t;,|", key=lines[start].count), True


def read_rows(
    path: Path,
    find_start: Callable[[Path, Sequence[str]], tuple[int, str, bool]],
    keys_of: Callable[[list[str]], list[str]],
    most_rows: int | None = None,
    keep_empty_rows: bool = False,
) -> Table:
    """Read the columns that `keys_of` gives a key.

    `find_start` is given the top lines. It returns the place of the table's first line, the
    delimiter, and whether that line is a header. Without one, the columns are called 0, 1, 2.
    """
    with _open(path, whole=most_rows is None) as file:
        top = list(islice(file, _LINES_BEFORE_HEADER))
        start, delimiter, has_header = find_start(path, top)
        records = _records(path, chain(top[start:], file), start, delimiter)
        first = next(records)
        header = [name.strip() for name in first[1]]
        if not has_header:
            header, records = list(map(str, range(len(header)))), chain([first], records)
        keys, rows = keys_of(header), []
        for line, cells in islice(records, most_rows):
            if not (keep_empty_rows or any(map(str.strip, cells))):
                continue
            repeats_header = has_header and all(map(str.__eq__, map(str.strip, cells), header))
            if _COMMENT.match(cells[0]) or repeats_header:
                continue
            if any(map(str.strip, cells[len(header) :])):
                counts = f"{len(cells)} cells under a header of {len(header)}"
                raise _fault(path, line, f"{counts}, as when decimal commas meet separating commas")
            rows.append((line, list(compress(cells + [""] * (len(header) - len(cells)), keys))))
    return Table(path, list(compress(header, keys)), list(filter(None, keys)), rows)


def _open(path: Path, whole: bool) -> IO[str]:
    try:
        with path.open("rb") as file:
            content = file.read(-1 if whole else _TOP_BYTES)
    except OSError as error:
        raise BaselineError(f"{path}: {error.strerror}. Name one tool's per-frame file.") from None
    return io.StringIO(decoded(content), newline=None)


def _records(
    path: Path, lines: Iterable[str], skipped: int, delimiter: str
) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and the cells of each line that is not blank."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            if len(cells) > 1 or any(map(str.strip, cells)):
                yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error:
        raise _fault(path, line, "a quoted cell does not end with its quote") from None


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
