"""Other challenges' files give the plain way's score in the library, the command and the portal."""

import json
import shutil
import tomllib

import pytest
from typer.testing import CliRunner

import scorer
from app.cli.main import cli
from tests.scorer.task_cases import Cases

CASES = [
    "abaw-mtl",
    "abaw-ah",
    "abaw-emi",
    "mer",
    "mer2023",
    "muse-humor",
    "megc-spotting",
    "megc-strs",
    "meld",
    "dfew",
    "own-average-precision",
    "own-kappa",
    "own-mae",
    "own-rmse",
]
SEEDS = (0, 1, 2)


class Case:
    def __init__(self, root, name, seed):
        self.score = Cases(seed, items=120).write(root / str(seed), name)
        folder = root / str(seed) / name
        (self.truth,), (self.predictions,) = folder.glob("truth*"), folder.glob("predictions*")
        rules = folder / "rules.toml"
        self.track = str(rules) if rules.exists() else name
        self.keys = rules.read_text() if rules.exists() else f'preset = "{name}"\n'


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", CASES)
def test_in_the_library_and_the_command(tmp_path, name, seed):
    case = Case(tmp_path, name, seed)
    rules = scorer.rules_from_dict(tomllib.loads(case.keys))
    result = scorer.score(scorer.load_truth(rules, case.truth), case.predictions)
    assert result.score == pytest.approx(case.score, abs=1e-9)
    words = ["score", case.track, "--truth", case.truth, "--pred", case.predictions, "--json"]
    done = CliRunner().invoke(cli, list(map(str, words)))
    assert json.loads(done.stdout) == result.to_dict()


@pytest.mark.parametrize("seed", SEEDS[:2])
def test_in_the_portal(empty_portal, tmp_path, seed):
    cases, dataset = {name: Case(tmp_path, name, seed) for name in CASES}, tmp_path / "dataset"
    for name, case in cases.items():
        (dataset / name / "test").mkdir(parents=True)
        shutil.copy(case.truth, dataset / name / "test")
    tracks = (f"[tracks.{name}]\n{case.keys}" for name, case in cases.items())
    (dataset / "challenge.toml").write_text("\n".join(tracks))
    portal = empty_portal.load(folder=dataset)
    person, organiser = portal.person("a"), portal.organiser()
    for name, case in cases.items():
        sample = person.api("GET", f"tracks/{name}/sample").content
        assert person.upload("check", sample, name).status_code == 200, name
        sent = person.upload(
            "submissions", case.predictions.read_bytes(), name, case.predictions.name
        )
        assert sent.status_code == 201, sent.text
        assert organiser.board(name)["entries"][0]["score"] == pytest.approx(case.score, abs=1e-9)
        for page in f"/submissions/{sent.json()['id']}", f"/c/fera2011/tracks/{name}/leaderboard":
            assert scorer.format_score(case.score, 4) in organiser.text(page)
