"""The two fast ways must agree with the plain one on every input, sound or not."""

import platform
import random
import subprocess
import sys

import pytest

import scorer
from scorer.reading import text_tables
from scorer.reading.parsers import with_polars
from tests.scorer.builders import upload, zipped
from tests.scorer.reading.conftest import use_parser

SPELLINGS = {
    "abaw-va": [["0.25", "-1", "1e-3", ".5", "+0.5", "0", "1.", "-0.12345678901234567"], "01"],
    "abaw-au": ["01", ["0.0", "1.0"], ["0.00e+00", "1.00e+00"]],
    "abaw-expr": ["073", ["Fear", "Other"]],
    "au": ["01", ["0.0", "1.0"]],
}
PATCHES = [
    *'\n,;" #-+./\\\t019e_x',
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
FRAMES = {"a": 11, "a_1": 2}


def random_files(choose, rules):
    """Gives one table or a file for each video, with up to two characters broken."""
    separator, spellings = choose.choice(",;\t "), choose.choice(SPELLINGS[rules.track])
    keys = ["{}/{:05}.jpg", "x/{}/f_{}.png", '"{}/{}"', "{}" + separator + "{}", ""]
    key, end = choose.choice(keys), choose.choice(["\n", "\n", separator + "\n"])
    names = list(rules.targets or ["label"])
    if rules.columns:
        names = [f"AU{au}" for au in range(1, 51)]
    other = choose.choice([[], [], ["note"]])
    header = (["video", "frame"] if separator in key else ["key"] if key else []) + names + other
    files = {}
    for video, frames in FRAMES.items():
        lines = files.setdefault("all.csv" if key else f"{video}.csv", [header])
        for frame in range(1, frames + 1):
            cells = choose.choices(spellings, k=len(names)) + ["n7"] * len(other)
            lines.append([key.format(video, frame), *cells] if key else cells)
    files = {n: "".join(separator.join(row) + end for row in rows) for n, rows in files.items()}
    for _ in range(choose.randrange(3)):
        text = files[name := choose.choice(list(files))]
        at = choose.randrange(text.index("\n"), len(text))
        files[name] = text[:at] + choose.choice(PATCHES) + text[at + choose.randrange(2) :]
    return files


def outcome(read, first, files):
    try:
        return read(first, zipped(files)).to_bytes()
    except scorer.Refused as refusal:
        return {(problem.code, problem.videos, problem.line) for problem in refusal.problems}


@pytest.mark.parametrize("parser", ["byte grid", "polars"])
@pytest.mark.parametrize("track", SPELLINGS)
def test_a_fast_way_agrees_with_the_plain_one(track, parser, monkeypatch, tables=100):
    rules, choose, taken = scorer.preset(track), random.Random(0), []
    manifest = scorer.Manifest(rules, tuple(FRAMES), tuple(FRAMES.values()))
    inputs = [random_files(choose, rules) for _ in range(tables)]

    def outcomes():
        calls = (scorer.read_predictions, manifest), (scorer.load_truth, rules)
        return [[outcome(*call, files) for call in calls] for files in inputs]

    with monkeypatch.context() as patch:
        use_parser(patch, "plain")
        expected = outcomes()
    use_parser(monkeypatch, parser)
    module = with_polars if parser == "polars" else text_tables
    name = "read_with_polars" if parser == "polars" else "read_byte_grid"

    real = getattr(module, name)

    def watched(*arguments):
        taken.append(real(*arguments))
        return taken[-1]

    monkeypatch.setattr(module, name, watched)
    for files, found, plain in zip(inputs, outcomes(), expected, strict=True):
        assert found == plain, files
    assert sum(cells is not None for cells in taken) > tables // 5


@pytest.mark.parametrize("cells", ["0.5,0.5", "0,1"])
def test_line_numbers_run_on_from_block_to_block(monkeypatch, every_parser, cells):
    monkeypatch.setattr("scorer.reading.text_tables.BATCH_BYTES", 6000)
    monkeypatch.setattr("scorer.reading.text_tables.PLAIN_BATCH_BYTES", 1500)
    monkeypatch.setattr("scorer.reading.files.CHUNK_BYTES", 2000)
    monkeypatch.setattr("scorer.reading.text.CHUNK_BYTES", 2000)
    lines = [f"a/{frame}.jpg,{cells}" for frame in range(1, 2001)]
    lines[1500] = "a/1501.jpg,0,9"
    lines[700:700] = ["", "# a remark"]
    manifest = scorer.Manifest(scorer.preset("abaw-va"), ("a",), (2000,))
    with pytest.raises(scorer.Refused, match="a line 1503 "):
        scorer.read_predictions(manifest, upload("\r\n".join(lines)))


def test_large_tables_are_read_and_written_on_a_processor_without_avx2():
    """Polars' own check of the processor finds no AVX2, and loading its binary would be fatal."""
    script = """
import importlib.abc, importlib.util, io, os, sys
import numpy as np

class OldProcessor(importlib.abc.MetaPathFinder):
    def find_spec(self, name, path, target=None):
        check = sys.modules.get("polars._cpu_check")
        if name.startswith("_polars_runtime") and check:
            flags = check._read_cpu_flags()
            check._read_cpu_flags = lambda: flags | {"avx2": False}
        if name.endswith("._polars_runtime"):
            os._exit(132)

sys.meta_path.insert(0, OldProcessor())
import scorer
scorer.polars_use.BYTES_WORTH_IMPORTING = 0
values = {"a": np.random.default_rng(0).random((20_000, 2))}
truth = scorer.load_truth("abaw-va", values)
scorer.write_submission(file := io.BytesIO(), values, manifest=truth.manifest)
assert scorer.score(truth, scorer.Upload("a.zip", file)).score > 0.999
"""
    if "x86" not in platform.machine():
        pytest.skip("Only x86 processors have AVX2.")
    subprocess.run([sys.executable, "-c", script], check=True)
