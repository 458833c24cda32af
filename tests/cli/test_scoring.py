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
    assert "In the truth: Write 0 or 1." in outcome.stdout
    assert "A label is NaN" in outcome.stdout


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


@pytest.fixture
def pain(tmp_path):
    """Rules, labels, subjects and three systems for a track that is no preset."""
    files = {
        "pain.toml": 'unit = "video"\nvalues = "real"\ntargets = ["pain"]\n'
        'range = [0, 10]\nmetric = "mse"\n',
        "subjects.csv": "video,subject,split,view\n"
        + "".join(f"v{n},s{n},test,{n % 2}\n" for n in range(10)),
    }
    for name, error in ("truth", 0), ("near", 1), ("far", 2), ("farthest", 3):
        files[f"{name}.csv"] = "video,pain\n" + "".join(f"v{n},{n + error}\n" for n in range(10))
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_a_rules_file_a_breakdown_and_a_report(pain):
    start = "score", pain / "pain.toml", "--truth", pain / "truth.csv", "--pred", pain / "far.csv"
    run = fera(*start, "--subjects", pain / "subjects.csv", "--by", "view", "--report", pain / "r")
    assert run.exit_code == 0
    assert "Score: 4.000" in run.stdout
    assert "MSE by view" in run.stdout
    assert "MSE by view" in (pain / "r").read_text()
    assert fera(*start, "--by", "view").exit_code == 2
    assert fera(*start, "--subjects", pain / "subjects.csv", "--by", "age").exit_code == 1
    assert fera(*start, "--report", pain / "absent" / "r").exit_code == 2
    assert fera("score", "abaw", *start[2:]).exit_code == 2
    (pain / "pain.toml").write_text('preset = "abaw"')
    assert json.loads(fera(*start, "--json").stdout)["problems"][0]["code"] == "bad_rules"


def test_check_takes_a_challenges_own_name_for_its_track(pain):
    truth = scorer.load_truth(scorer.load_rules(pain / "pain.toml"), pain / "truth.csv")
    (pain / "manifest.json").write_text(json.dumps(truth.manifest.named("pain").to_dict()))
    rest = "--manifest", pain / "manifest.json", "--pred", pain / "far.csv"
    assert "valid: 10 videos" in fera("check", "pain", *rest).stdout
    assert fera("check", pain / "pain.toml", *rest).exit_code == 0
    assert fera("check", "abaw-va", *rest).exit_code == 2


def test_compare_knows_when_lower_is_better(pain):
    start = "compare", pain / "pain.toml", "--truth", pain / "truth.csv"
    far, near, farthest = (("--pred", pain / f"{n}.csv") for n in ("far", "near", "farthest"))
    assert "B is better" in fera(*start, *far, *near).stdout
    found = json.loads(fera(*start, *far, *near, *farthest, "--json").stdout)
    assert (found["best"], found["worse_than_best"]) == (
        str(near[1]),
        [str(far[1]), str(farthest[1])],
    )
    assert (
        "finds the best system better than each of the others"
        in fera(*start, *far, *near, *farthest).stdout
    )


def test_compare_says_what_it_ignored_in_each_submission(pain):
    (pain / "more.csv").write_text((pain / "near.csv").read_text().rstrip() + "\nstranger,1\n")
    start = "compare", pain / "pain.toml", "--truth", pain / "truth.csv"
    done = fera(*start, "--pred", pain / "near.csv", "--pred", pain / "more.csv")
    assert "more.csv: Ignored, since the manifest lacks them" in done.stderr


def test_presets_lists_rules_that_can_be_read_back():
    listed = json.loads(fera("presets", "--json").stdout)
    assert listed["abaw-va"]["range"] == [-1, 1]
    table = fera("presets").stdout
    for name, keys in listed.items():
        assert scorer.rules_from_dict({"track": name, **keys}) == scorer.preset(name)
        assert f"\n{name} " in table
