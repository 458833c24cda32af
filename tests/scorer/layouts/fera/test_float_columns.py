"""The fast way through confidences gives the bits of the slow way, or else leaves them to it."""

import random
import struct

import numpy as np
import pytest

from scorer.layouts.fera.float_columns import float_columns
from scorer.reading.text import full_width, raw_cells
from scorer.reading.values import number_in

SEPARATORS = [",", ";", "\t", "|", None]
CELLS = [
    *(
        "0",
        "-0",
        "-0 ",
        "-0.0",
        "1e-0",
        "2.5",
        "2,5",
        " 7",
        ".5",
        "5.",
        "+1",
        "01",
        "1e999",
        "1e-999",
    ),
    *(
        "",
        " ",
        "\t",
        "\xa0",
        "x",
        "true",
        "null",
        "NaN",
        "Infinity",
        '"1"',
        "[1]",
        "[1",
        "1]",
        "{}",
    ),
    *("1 2", "1;2", ";", "9007199254740993", "9" * 30, "9" * 400),
]


@pytest.mark.parametrize("separator", SEPARATORS)
@pytest.mark.parametrize("form", ["%r", "%.18e", "%.6f", "%g", "%.30E"])
def test_floats_are_read_to_the_last_bit(form, separator):
    choose = random.Random(0)
    anywhere = np.frombuffer(choose.randbytes(8000))
    numbers = [*anywhere[np.abs(anywhere) < 1e300].tolist(), 5e-324]
    numbers += [choose.gauss() for _ in range(1000)]
    cells = [form % number for number in numbers if form % number != "-0"]
    block = "".join((separator or " ").join(["nan", cell, "x"]) + "\n" for cell in cells)
    found = float_columns(block, separator, 3, [1])
    assert found.tobytes() == struct.pack(f"{len(cells)}d", *map(float, cells))


@pytest.mark.parametrize("separator", SEPARATORS)
def test_whatever_it_accepts_is_what_the_slow_way_reads(separator):
    choose, accepted = random.Random(0), 0
    for _ in range(2000):
        rows = [["1.5", "-2", "3e1", "4"] for _ in range(2)]
        for _ in range(choose.randrange(1, 3)):
            row, at = choose.choice(rows), choose.randrange(4)
            row[at : at + 1] = choose.choices(CELLS, k=choose.choice([0, 1, 1, 1, 2]))
        lines = [(separator or " ").join(row) for row in rows]
        positions = choose.sample(range(4), 2)
        found = float_columns("\n".join(lines) + "\n", separator, 4, positions)
        if found is None or not np.isfinite(found).all():
            continue
        accepted += 1
        for line, numbers in zip(lines, found, strict=True):
            cells = raw_cells(line, separator)
            assert len(cells) == 4 or len(cells) < 4 == full_width(line, separator), line
            expected = np.array([number_in(cells[at]) for at in positions])
            assert numbers.tobytes() == expected.tobytes(), line
    assert accepted > 100
