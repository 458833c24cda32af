import json
import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import scorer
from app.cli.scoring import commands
from tests.scorer.builders import assert_matches
from tests.support import CASES, FERA

PAPER_TABLES = """
Anger 0.857 0.923 0.889|Fear 0.067 0.400 0.200|Joy 0.700 0.727 0.710|Relief 0.313 0.700 0.462|\
Sadness 0.267 0.900 0.520|Average 0.441 0.730 0.556
Anger 12 11 5 0 8|Fear 0 1 0 0 0|Joy 0 3 14 8 1|Relief 1 0 0 5 2|Sadness 1 0 1 3 4
Anger 12 5 1 1 0|Fear 0 4 0 0 0|Joy 0 1 8 1 1|Relief 0 0 0 7 0|Sadness 1 0 2 1 9
Anger 24 16 6 1 8|Fear 0 5 0 0 0|Joy 0 4 22 9 2|Relief 1 0 0 12 2|Sadness 2 0 3 4 13
"""
AU_TRUTH, AU_CLEAN = CASES / "au" / "truth.zip", CASES / "au" / "same" / "clean.zip"


def fera(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)


def score_arguments(path):
    case = path.parents[1]
    truth, subjects = case / "truth.zip", case / "subjects.csv"
    return "score", case.name, "--truth", truth, "--pred", path, "--subjects", subjects


def check_arguments(path, folder):
    case, manifest = path.parents[1], folder / "manifest.json"
    manifest.write_text(
        json.dumps(scorer.load_truth(case.name, case / "truth.zip").manifest.to_dict())
    )
    return "check", case.name, "--manifest", manifest, "--pred", path


@pytest.mark.parametrize("path", sorted(CASES.glob("*/same/*")), ids=lambda path: path.name)
def test_accepted_cases(tmp_path, path):
    scored, checked = fera(*score_arguments(path), "--json"), fera(*check_arguments(path, tmp_path))
    assert (scored.exit_code, checked.exit_code) == (0, 0)
    expected = json.loads((path.parents[1] / "expected.json").read_text())
    assert_matches(json.loads(scored.stdout), expected, confidences="confidences" in path.name)
    assert "The submission is valid" in checked.stdout
    assert (
        ("README.txt" in scored.stderr)
        == ("README.txt" in checked.stdout)
        == ("macos" in path.name)
    )


@pytest.mark.parametrize("path", sorted(CASES.glob("*/refused/*")), ids=lambda path: path.name)
def test_refused_cases(tmp_path, path):
    scored = fera(*score_arguments(path), "--json")
    checked = fera(*check_arguments(path, tmp_path))
    assert (scored.exit_code, checked.exit_code) == (1, 1)
    (problem,) = json.loads(scored.stdout)["problems"]
    assert {"code", "video", "message"} <= set(problem)
    assert problem["message"] in checked.stdout


def test_the_emotion_case_prints_the_papers_tables():
    arguments = score_arguments(CASES / "emotion" / "same" / "clean.zip")
    output = subprocess.run([FERA, *arguments], capture_output=True, text=True, check=True).stdout
    printed = "|".join(" ".join(line.split()) for line in output.splitlines())
    places = [printed.index(table) for table in PAPER_TABLES.strip().splitlines()]
    assert places == sorted(places)


def test_names_that_the_terminal_cannot_show(tmp_path):
    (tmp_path / "\u559c.txt").touch()
    command = [FERA, "score", "au", "--truth", AU_TRUTH, "--pred", tmp_path]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    outcome = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert (outcome.returncode, outcome.stderr) == (1, "")
    assert r"\u559c.txt" in outcome.stdout


def test_2afc_is_printed_only_with_confidences():
    assert "2AFC" in fera(*score_arguments(AU_CLEAN.with_name("with-confidences.zip"))).stdout
    assert "2AFC" not in fera(*score_arguments(AU_CLEAN)).stdout


def test_a_fault_in_the_truth_is_called_that():
    outcome = fera("score", "au", "--truth", CASES / "au/refused/nan.zip", "--pred", AU_CLEAN)
    assert outcome.exit_code == 1
    assert "In the truth: A label is NaN" in outcome.stdout


def test_another_protocol_comes_from_a_manifest(tmp_path):
    manifest = tmp_path / "manifest.json"
    fields = scorer.load_truth(scorer.AuProtocol((12, 6)), AU_TRUTH).manifest.to_dict()
    manifest.write_text(json.dumps(fields))
    options = "--truth", AU_TRUTH, "--pred", AU_CLEAN, "--manifest", manifest, "--json"
    result = json.loads(fera("score", "au", *options).stdout)
    assert list(result["partitions"]["overall"]["classes"]) == ["AU12", "AU6"]
    assert result["signature"] == fields["signature"]
    assert fera("score", "emotion", *options).exit_code == 2


def test_a_file_that_is_no_manifest_is_named():
    outcome = fera("check", "au", "--manifest", AU_TRUTH, "--pred", AU_CLEAN)
    assert outcome.exit_code == 1
    assert '"truth.zip" is not JSON' in outcome.stdout


def test_compare():
    case = CASES / "emotion"
    start = "compare", "emotion", "--truth", case / "truth.zip", "--pred", case / "same/clean.zip"
    assert "p < 0.001\nB is better" in fera(*start, "--pred", case / "truth.zip").stdout
    assert "cannot tell them apart" in fera(*start, "--pred", case / "same/one-table.csv").stdout
    found = json.loads(fera(*start, "--pred", case / "truth.zip", "--json").stdout)
    assert found["difference"] == pytest.approx(0.556 - 1, abs=1e-3)
    assert "two-words.zip: " in fera(*start, "--pred", case / "refused/two-words.zip").stdout
    assert fera(*start).exit_code == 2


@pytest.mark.parametrize(
    "arguments",
    [
        ("score", "smiles", "--truth", AU_TRUTH, "--pred", AU_CLEAN),
        ("score", "au", "--truth", AU_TRUTH, "--pred", "absent.zip"),
        ("check", "au", "--pred", AU_CLEAN),
    ],
)
def test_a_wrong_call(arguments):
    assert fera(*arguments).exit_code == 2


def test_the_commands_load_without_numpy():
    code = "import sys, app.cli.scoring; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
