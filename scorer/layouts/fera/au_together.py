"""The fast way through files in the clean form: all videos are parsed as if they were one table.

Most files are so short that starting a reader takes longer than their rows do. Any departure from
the clean form leaves all of them to the readers that go file by file and explain faults.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.layouts.fera.au_header import is_data
from scorer.layouts.fera.au_layout import plain_layout
from scorer.layouts.fera.au_tables import TableReader
from scorer.layouts.fera.row_order import RowOrder
from scorer.problems import Unreadable
from scorer.reading.files import InputFile
from scorer.reading.text import COMMENT_MARKS, blocks, cells_of, joined, line_count, separator_of


class _NotClean(Exception):
    pass


def read_together(
    reader: TableReader, files: Mapping[str, InputFile], frames: Mapping[str, int]
) -> dict[str, NDArray[Any]] | None:
    """Returns each video's table, or None unless all files are clean and alike."""
    rules, first_lines = reader.rules, []

    def text() -> Iterator[str]:
        for video, file in files.items():
            lines = 0
            for block in blocks(file, reader.budget):
                if not lines:
                    first_lines.append(block[: block.index("\n")])
                if not lines and len(first_lines) == 1:
                    _start(reader, first_lines[0])
                lines += line_count(block)
                if lines > frames[video]:
                    raise _NotClean
                yield block
            if lines < frames[video]:
                raise _NotClean

    parts = []
    try:
        for block in joined(text(), reader.block_size):
            part = None if any(mark in block for mark in COMMENT_MARKS) else reader.at_once(block)
            if part is None:
                return None
            parts.append(part)
    except (_NotClean, Unreadable):
        return None
    table, bounds = np.concatenate(parts), np.cumsum([0, *map(frames.__getitem__, files)]).tolist()
    if table.dtype != np.bool_:
        # A header that only numbers the columns would pass for a row of confidences.
        could_be_header = (table[bounds[:-1]] % 1 == 0).all(axis=1)
        if not all(is_data(first_lines[at], rules) for at in np.flatnonzero(could_be_header)):
            return None
    return {video: table[bounds[at] : bounds[at + 1]] for at, video in enumerate(files)}


def _start(reader: TableReader, line: str) -> None:
    columns = reader.rules.columns
    if len(cells_of(line)) != columns:
        raise _NotClean
    reader.layout = plain_layout(separator_of(line), columns, columns)
    reader.order = RowOrder(reader.layout)
