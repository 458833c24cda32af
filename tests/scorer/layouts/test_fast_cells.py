"""Polars must agree with the line-by-line reader on every input, sound or not."""

import random

import pytest

import scorer
from scorer.layouts import fast_cells
from tests.scorer.builders import upload

CELLS = {
    "abaw-va": ["0.25", "-1", "1e-3", ".5", "+0.5", "0", "1.", "-0.12345678901234567"],
    "abaw-au": ["0", "1"],
    "abaw-expr": ["0", "7", "3"],
}
PATCHES = [
    *'\n,;" #-+./\\\t0e_x',
    "",
    "nan",
    "inf",
    "1.0",
    "True",
    "Fear",
    "\xa0",
    "\ufeff",
    "\u0661",
]


def random_table(choose, rules):
    separator = choose.choice(",;\t ")
    key = choose.choice(["{}/{:05}.jpg", "x/{}/f_{}.png", '"{}/{}"', "{}" + separator + "{}"])
    names = ["video", "frame"] if separator in key else ["image_location"]
    lines = [[*names, *(rules.targets or ["label"])]]
    for video, frames in ("a", 11), ("a_1", 2):
        for frame in range(1, frames + 1):
            lines.append(
                [key.format(video, frame), *choose.choices(CELLS[rules.track], k=rules.width)]
            )
    text = "".join(separator.join(line) + "\n" for line in lines)
    for _ in range(choose.randrange(3)):
        at = choose.randrange(text.index("\n"), len(text))
        text = text[:at] + choose.choice(PATCHES) + text[at + choose.randrange(2) :]
    return text


def outcome(read, first, text):
    try:
        return read(first, upload(text)).to_bytes()
    except scorer.Refused as refusal:
        return {problem.code for problem in refusal.problems}


@pytest.mark.parametrize("track", CELLS)
def test_both_parsers_agree(track, monkeypatch):
    rules, choose, taken = scorer.preset(track), random.Random(0), []
    manifest = scorer.Manifest(rules, ("a", "a_1"), (11, 2))
    tables = [random_table(choose, rules) for _ in range(150)]

    def outcomes():
        return [
            (
                text,
                outcome(scorer.read_predictions, manifest, text),
                outcome(scorer.load_truth, rules, text),
            )
            for text in tables
        ]

    def watched(*arguments, real=fast_cells.read_cells_fast):
        taken.append(real(*arguments))
        return taken[-1]

    line_by_line = outcomes()
    monkeypatch.setattr("scorer.layouts.reader.LARGE_BYTES", 0)
    monkeypatch.setattr("scorer.layouts.table.FAST_FROM_CHARACTERS", 0)
    monkeypatch.setattr(fast_cells, "read_cells_fast", watched)
    assert outcomes() == line_by_line
    assert sum(cells is not None for cells in taken) > len(tables) // 2


def test_line_numbers_run_on_from_block_to_block(monkeypatch):
    monkeypatch.setattr("scorer.layouts.reader.LARGE_BYTES", 0)
    monkeypatch.setattr("scorer.layouts.table.BLOCK_SIZE", 6000)
    monkeypatch.setattr("scorer.layouts.table.SLOW_BLOCK_SIZE", 1500)
    monkeypatch.setattr("scorer.reading.files.CHUNK_BYTES", 2000)
    lines = [f"a/{frame}.jpg,0.5,0.5" for frame in range(1, 2001)]
    lines[1500] = "a/1501.jpg,0.5,9"
    lines[700:700] = ["", "# a remark"]
    manifest = scorer.Manifest(scorer.preset("abaw-va"), ("a",), (2000,))
    with pytest.raises(scorer.Refused, match="a line 1503 "):
        scorer.read_predictions(manifest, upload("\r\n".join(lines)))
