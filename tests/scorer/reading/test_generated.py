"""Made-up files in each challenge's own layout, with scores from pandas and scikit-learn."""

import io
import json

import pytest
from typer.testing import CliRunner

import scorer
from app.cli.scoring import commands
from tests.scorer.builders import upload
from tests.scorer.track_cases import PRESETS, Cases


@pytest.fixture(scope="module", params=PRESETS)
def case(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    Cases(seed=3, frames=60, videos=7).write(folder, request.param)
    return folder / request.param


def assert_expected(result, case):
    expected = json.loads((case / "expected.json").read_text())
    assert result["score"] == pytest.approx(expected["score"], abs=1e-12)
    for name, score in expected.get("classes", {}).items():
        assert result["partitions"]["overall"]["classes"][name]["score"] == pytest.approx(score)


def test_through_the_library(case, every_parser):
    truth = scorer.load_truth(case.name, case / "truth")
    assert_expected(scorer.score(truth, next(case.glob("predictions*"))).to_dict(), case)


def test_through_the_command(case):
    files = ["--truth", str(case / "truth"), "--pred", str(next(case.glob("predictions*")))]
    ran = CliRunner().invoke(commands, ["score", case.name, *files, "--json"])
    assert_expected(json.loads(ran.stdout), case)


@pytest.mark.parametrize("many_cells", [0, 10**9], ids=["polars", "csv"])
def test_what_is_written_reads_back(case, many_cells, monkeypatch):
    monkeypatch.setattr("scorer.writing.csv_text.POLARS_FROM_CELLS", many_cells)
    monkeypatch.setattr("scorer.writing.csv_text.uses_polars", lambda _: True)
    truth = scorer.load_truth(case.name, case / "truth")
    download = [upload(text, name) for _, name, text in scorer.label_files(truth)]
    assert scorer.load_truth(case.name, download).to_bytes() == truth.to_bytes()

    sent, file = scorer.read_predictions(truth.manifest, next(case.glob("pred*"))), io.BytesIO()
    scorer.write_submission(file, sent)
    assert scorer.read_predictions(truth.manifest, upload(file.getvalue())).digest == sent.digest
