import json
import subprocess
import sys

import numpy as np
import pytest
from typer.testing import CliRunner

import scorer
from baseline.cli import commands

RAMP = "frame,AU12,Yaw\n0,0.1,0.1\n2,0.5,0.1\n4,0.9,0.1\n"


def run(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def ramp(tmp_path):
    (tmp_path / "test_001.csv").write_text(RAMP)
    return tmp_path / "test_001.csv"


def test_edva_prints_json_alone_on_standard_output(ramp):
    result = run("edva", ramp, "--json", "--pose-unit", "degrees")
    measures = json.loads(result.stdout)
    assert measures["AU12"] == pytest.approx([0.5, 0.2, 0.6, 0.2, 0, 0, *[0.5, 0.2, 0, 0] * 2])
    assert measures["yaw"][0] == pytest.approx(0.1)
    assert "channels it lacks: AU1, AU2" in result.stderr


def test_edva_prints_a_table(ramp):
    header, first, _ = run("edva", ramp).stdout.splitlines()
    assert header.startswith("channel\tmean\tslope\tmax mean 4")
    assert first.startswith("AU12\t0.5\t0.2\t0.6")


def test_a_converted_folder_scores(ramp, tmp_path):
    labels = np.zeros((6, 50), int)
    labels[2:, 11] = 1
    truth = scorer.make_truth("au", {"test_001": labels})
    manifest, out = tmp_path / "manifest.json", tmp_path / "new" / "au.zip"
    manifest.write_text(json.dumps(truth.manifest.to_dict()))
    result = run("convert", tmp_path, "--out", out, "--manifest", manifest, "--threshold", 0.6)
    assert "probability is above 0.6 (AU12)" in result.stdout
    scores = scorer.score(truth, out).to_dict()["partitions"]["overall"]["classes"]["AU12"]
    assert scores == {"score": pytest.approx(6 / 7), "two_afc": 1}


@pytest.mark.parametrize(
    ("name", "frames", "lacking"),
    [
        ("cert.txt", 7964, []),
        ("facet.txt", 519, []),
        ("openface.csv", 100, ["AU18"]),
        ("py-feat.csv", 40, ["AU18"]),
    ],
)
def test_real_files_convert_to_accepted_submissions(shared, tmp_path, name, frames, lacking):
    (tmp_path / "test_001.txt").symlink_to(shared / "tool-outputs" / name)
    lines = run("convert", tmp_path, "--out", tmp_path / "au.zip").stdout.splitlines()
    assert [line.split(": ")[1] for line in lines if "files lack" in line] == lacking
    manifest = scorer.Manifest(scorer.preset("au"), ("test_001",), (frames,))
    assert scorer.read_predictions(manifest, tmp_path / "au.zip").has_confidences


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("edva absent.csv", "No such file"),
        ("edva empty.csv", "no frame has a face"),
        ("convert empty.csv --out au.zip", "is not a folder"),
        ("convert . --out au.zip --manifest empty.csv", "manifest cannot be read"),
        ("convert . --out au.zip --manifest absent.json", "absent.json"),
    ],
)
def test_refused_input_exits_1_with_a_message(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.csv").write_text("frame,AU01\n0,\n")
    result = run(*arguments.split())
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr
    assert not (tmp_path / "au.zip").exists()


def test_the_commands_load_nothing_heavy_until_run():
    code = "import sys, baseline.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
