"""Finds the first row of a text file, and reads its columns from the lines above that row."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from scorer.problems import Fault, Unreadable, quoted
from scorer.reading.header.columns import Columns, Known, find_columns
from scorer.reading.header.events import end_of, has_empty_ends
from scorer.reading.header.headings import (
    could_be_a_row,
    counts_columns,
    name_key,
    named_values,
    numbered_aus,
)
from scorer.reading.header.roles import role_of
from scorer.reading.origins import Schema
from scorer.reading.text import (
    PADDING,
    TRAILING,
    Line,
    cells_of,
    full_width,
    is_blank,
    raw_cells,
    separator_of,
)
from scorer.reading.values import is_value

MOST_LINES_ABOVE = 200
MOST_TITLES = 10
NO_ROWS = Fault("empty_file", "A file holds no rows", "Write one row for each frame or video.")
NO_TABLE = Fault("no_table", "A file holds no table", NO_ROWS.remedy)

_ONLY_NUMBERS = re.compile(r" *[-+.\d][-+.\deE,;|\t ]*")
_SPACED_AU = re.compile(r"\b(au|ad) (?=\d)", re.IGNORECASE)
_FRACTION = re.compile(r"\.0*+[1-9]\d*+(?![eE][+\d])")
_WITHOUT_DIGITS = str.maketrans("", "", "0123456789+-")

Kind = Literal["header", "values", "mixed", "words"]


@dataclass(eq=False)
class Layout:
    separator: str | None
    columns: Columns


class Start(NamedTuple):
    layout: Layout
    line: int  # the number of the first line below the header and any titles
    offset: int  # where that line starts


class Starts:
    """Finds the starts of many files. Those that begin alike get one `Layout`, found once."""

    def __init__(self, is_comment: Callable[[str], bool]) -> None:
        self._is_comment = is_comment
        self._layouts: dict[object, Layout] = {}
        self._starts: dict[object, Start] = {}
        self._kinds: dict[tuple[str, Schema], Kind] = {}

    def find(self, text: str, known: Known) -> Start:
        """Reads the top of a text whose lines all end. Raises `Unreadable`."""
        end = text.find("\n")
        bare = _outline(text[:end]), known
        if start := self._starts.get(bare):
            return start
        headed = text[:end], _outline(text[end + 1 : text.find("\n", end + 1)]), known
        if start := self._starts.get(headed):
            return start
        header, rows = self._header_and_rows(text, known.schema)
        first = rows[0]
        names, separator = _split_header(header.text if header else "", first.text, known.schema)
        is_list = (
            known.schema.rules.unit == "video" and rows[1:] and raw_cells(first.text, separator)[1:]
        )
        if is_list and not (known.is_video_certain or known.schema.rules.has_events):
            known = known._replace(has_video=False)  # it holds many videos, whatever its name
        try:
            layout = self._layout(names, separator, first.text, known)
        except Unreadable as error:
            raise Unreadable(error.fault, error.detail, (header or first).number) from error
        # What looks like a comment above the first row is left to be judged with the rows.
        line = header.number + 1 if header else first.number
        if not header and layout.columns.ids and not self._has_titles(text, first):
            line = 1
        offset = sum(len(above) + 1 for above in text.split("\n", line - 1)[:-1])
        start = Start(layout, line, offset)
        is_at_top = first.number == (2 if header else 1)
        if (
            is_at_top
            and not layout.columns.ids
            and self._kind(first.text, known.schema) == "values"
        ):
            self._starts[headed if header else bare] = start
        return start

    def _has_titles(self, text: str, first: Line) -> bool:
        above = text.split("\n", first.number - 1)[:-1]
        return not all(is_blank(line) or self._is_comment(line) for line in above)

    def _layout(self, names: list[str], separator: str | None, first: str, known: Known) -> Layout:
        cells = raw_cells(first, separator)
        key = tuple(names), separator, len(cells), first.translate(_WITHOUT_DIGITS), known
        if key not in self._layouts:
            row = [cell.strip(PADDING) for cell in cells]
            width = max(len(row), full_width(first, separator))
            self._layouts[key] = Layout(separator, find_columns(names, row, width, known))
        return self._layouts[key]

    def _header_and_rows(self, text: str, schema: Schema) -> tuple[Line | None, list[Line]]:
        """Gives the last header among the top lines, and the first rows below it."""
        header: Line | None = None
        rows: list[Line] = []
        lines = _top_lines(text)
        for line in lines:
            kind = self._kind(line.text, schema)
            if self._is_comment(line.text):
                if kind == "header" and not (header or rows):  # as numpy.savetxt writes it
                    header = line
            elif kind == "header" and not any(self._is_row_of(r, line, schema) for r in rows):
                header, rows = line, []
            else:
                rows.append(line)
                is_event = schema.rules.has_events and header and _has_ends(cells_of(header.text))
                if kind == "values" or is_event or len(rows) == MOST_TITLES:
                    break
        if schema.rules.unit == "video" and len(rows) == 1:
            rows += [line for line in lines if not self._is_comment(line.text)][:1]
        if not rows:
            detail = f"it ends after {quoted(header.text)}" if header else ""
            if len(text.strip().splitlines()) > bool(header):
                detail = "lines that start with # or % are comments, unless their id is quoted"
            raise Unreadable(NO_ROWS, detail)
        if header and not _is_title(header.text, rows[-1].text, schema, is_like_header=True):
            return header, rows
        return self._without_header(rows, schema)

    def _without_header(self, rows: list[Line], schema: Schema) -> tuple[Line | None, list[Line]]:
        """Skips titles. A line of unknown words or of column numbers may still be a header."""
        if schema.rules.has_events and _is_without_events(rows[0].text):
            return None, rows
        while rows[1:] and _is_title(rows[0].text, rows[-1].text, schema):
            rows = rows[1:]
        first, kinds = rows[0], {self._kind(row.text, schema) for row in rows}
        cells, below = cells_of(first.text), cells_of(rows[-1].text)
        if kinds == {"words"} and schema.rules.targets:
            raise Unreadable(NO_TABLE, f"it reads {quoted(first.text)}", first.number)
        is_unknown = schema.columns[1:] and self._kind(first.text, schema) == "words"
        has_word = below and not is_value(below[-1]) and schema.rules.values == "class"
        if is_unknown or (has_word and counts_columns(cells) == len(cells) == len(below)):
            return (first, rows[1:]) if rows[1:] else (None, rows)
        return None, rows

    def _is_row_of(self, line: Line, header: Line, schema: Schema) -> bool:
        """Says whether a line above a header is data, which must not be skipped as a title."""
        is_alike = separator_of(line.text) == separator_of(header.text)
        is_as_wide = len(_names_in(line.text, schema)) >= len(_names_in(header.text, schema))
        return is_alike and is_as_wide and self._kind(line.text, schema) == "mixed"

    def _kind(self, line: str, schema: Schema) -> Kind:
        if (line, schema) not in self._kinds:
            if len(self._kinds) > MOST_LINES_ABOVE:
                self._kinds.clear()
            self._kinds[line, schema] = _kind_of(line, schema)
        return self._kinds[line, schema]


def _outline(line: str) -> object:
    """Gives a cache key that is equal for rows of numbers with the same layout."""
    if "." in line and _FRACTION.search(line):  # so it is no header of numbers
        return line.translate(_WITHOUT_DIGITS), line[0] in ",;|\t", line[-1].isdigit()
    return line.replace("1", "0")


def _top_lines(text: str) -> Iterator[Line]:
    start = 0
    for number in range(1, MOST_LINES_ABOVE + 1):
        end = text.find("\n", start)
        if end < 0:
            return
        line, start = text[start:end], end + 1
        if not (is_blank(line) or line.lstrip('"').startswith("sep=")):
            yield Line(number, line)


def _names_in(line: str, schema: Schema) -> list[str]:
    sought = schema.rules.label_column or schema.columns[0]
    if " " in sought and name_key(line) == name_key(sought):  # a lone heading of several words
        return [sought]
    if line.lstrip('"').startswith(("#", "%")) and line.lstrip('"')[1:2] not in ",;\t":
        line = line.lstrip(" #%")
    return cells_of(_SPACED_AU.sub(r"\1", line) if " " in line else line) or [""]


def _is_class(line: str, schema: Schema) -> bool:
    rules = schema.rules
    return rules.values == "class" and rules.index_of(line.strip(TRAILING + PADDING)) is not None


def _has_ends(cells: list[str]) -> bool:
    return {0, 1} <= set(map(end_of, cells))


def _is_without_events(line: str) -> bool:
    return has_empty_ends(cells_of(line), full_width(line, separator_of(line)))


def _kind_of(line: str, schema: Schema) -> Kind:
    """Tells a header from a line of values, of other words, or of both."""
    rules, cells = schema.rules, _names_in(line, schema)
    if _is_class(line, schema):
        return "values"
    if rules.has_events and _is_without_events(line) and not _has_ends(cells):
        return "mixed"
    if _is_header(cells, schema):
        return "header"
    if _ONLY_NUMBERS.fullmatch(line):
        count = len(cells)
    else:
        is_class = rules.values == "class"
        count = sum(is_value(c) or (is_class and rules.index_of(c) is not None) for c in cells)
    if count == len(cells) >= min(2, len(schema.columns)):
        return "values"
    return "mixed" if count else "words"


def _is_header(cells: list[str], schema: Schema) -> bool:
    rules = schema.rules
    if len(set(cells)) == len(cells) and (counts_columns(cells) or numbered_aus(cells, schema)):
        return not could_be_a_row(cells, schema)
    if _ONLY_NUMBERS.fullmatch(",".join(cells)):
        return False
    if rules.has_events and _has_ends(cells):
        return True
    said = set(
        map(name_key, filter(None, (*rules.id_columns, *rules.file_columns, rules.label_column)))
    )
    roles = [cell for cell in cells if cell and (role_of(cell) or name_key(cell) in said)]
    named = {at for _, at in named_values(cells, rules.headings)}
    has_most = 2 * len(named) > len(rules.headings)
    if rules.values == "class" and named:  # one class is an answer, perhaps after its video
        is_list = has_most and not rules.has_numerals
        return len(named) > 1 and (is_list or any(len(role) > 1 for role in roles))
    has_values = any(is_value(cell) and cell not in roles for cell in cells)
    return has_most or (
        bool(roles or named) and not has_values and (bool(roles) or len(cells) == 1)
    )


def _is_title(line: str, row: str, schema: Schema, is_like_header: bool = False) -> bool:
    """Says whether a line is prose, which says nothing of the columns of `row`."""
    rules, names, separator = schema.rules, _names_in(line, schema), separator_of(row)
    width = 1 if _is_class(row, schema) else len(cells_of(row))
    named = named_values(names, rules.headings)
    if rules.columns and 2 * len(names) < rules.columns <= width:
        return bool(names[0]) and not is_value(names[0])
    if named or (is_like_header and (separator_of(line) or len(names) == 1)):
        return False
    is_prose = re.match(r"[\s\"#%]*[^\W\d_][^,;|\t]* ", line) is not None
    if separator is None:
        fits = width - len(names) in (0, 1) or (len(names) < 3 and not is_like_header)
        return is_prose and not fits
    # An id and an empty cell are a faulty row.
    could_be_id = separator in line and not is_value(cells_of(row)[0])
    return is_prose and len(list(filter(None, cells_of(line, row)))) == 1 and not could_be_id


def _split_header(header: str, first: str, schema: Schema) -> tuple[list[str], str | None]:
    """Gives the headings, and what separates the cells of the rows."""
    names = _names_in(header, schema) if header else []
    separator = separator_of(header.lstrip(" #%")) if header else None
    if separator is None or separator not in first:
        separator = separator_of(first)
    if separator is None and (len(first.split()) == 1 or _is_class(first, schema)):
        separator = ","
    if not header:
        return names, separator
    # In a single column, a comma can only be a decimal mark.
    is_real = schema.rules.values == "real" or schema.is_confidences
    if len(names) == 1 and separator == "," and is_real and is_value(first):
        separator = ";"
    width = len(raw_cells(first, separator))
    if header.lstrip().startswith(("#", "%")) and len(names) != width:
        # A remark may list the columns among other words.
        words = re.split(r"[\s,;|:()]+", header)
        positions = sorted(at for _, at in named_values(words, schema.columns))
        if len(positions) == width:
            return [words[at] for at in positions], separator
    # R leaves its row names without a heading. A decimal comma must not pass for that.
    is_binary = schema.rules.values == "binary" and not schema.is_confidences
    is_clear = separator != "," or first[0] == '"' or is_binary or bool(schema.rules.columns)
    if width == len(names) + 1 != len(schema.rules.file_columns) and names[0] and is_clear:
        names.insert(0, "")
    return names, separator
