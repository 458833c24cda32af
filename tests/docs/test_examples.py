"""Follows the worked examples block by block, as a reader would."""

import json
import re
import shlex
import tomllib
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from typer.testing import CliRunner

from app.cli.main import cli
from tests.harness.portal import PASSWORD, Portal
from tests.harness.servers import serving
from tests.support import ROOT

_BLOCK = re.compile(r"(.*?)^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


class Reader:
    """Runs the commands in this process. Only the port differs, and every question gets a yes."""

    def __init__(self, servers, set_variable):
        self.servers, self.set_variable, self.url = servers, set_variable, ""
        self.variables, self.printed = {}, {}

    def follow(self, page):
        for before, language, block in _BLOCK.findall((ROOT / "docs" / page).read_text("utf-8")):
            if language == "python":
                exec(block, self.variables)
            elif language == "toml":
                path = Path(re.findall(r"`(\S+\.toml)`", before)[-1])
                if path.exists():  # the page must show the tracks as a command wrote them
                    written = tomllib.loads(path.read_text())
                    assert tomllib.loads(block)["tracks"] == written["tracks"]
                path.write_text(block)
            elif language == "sh":
                for line in block.splitlines():
                    self.type(line)

    def type(self, line):
        if line == "fera serve":
            portal = self.servers.enter_context(closing(Portal(Path.cwd(), now=None)))
            self.url = self.servers.enter_context(serving(portal.app))
        elif line.startswith("export "):
            name, value = line.removeprefix("export ").split("=")
            value = self.run(value[2:-1]).strip() if value.startswith("$(") else value
            self.set_variable(name, value.replace("http://127.0.0.1:8000", self.url))
        else:
            self.printed[line] = self.run(line)

    def run(self, line):
        program, *words = shlex.split(line, comments=True)
        assert program == "fera"
        if words[:2] == ["admin", "phase"]:  # these ask only on a terminal
            words.append("--yes")
        answers = f"{PASSWORD}\n" * 2 if "user add" in line else "y\n"
        finished = CliRunner().invoke(cli, words, answers, catch_exceptions=False)
        assert finished.exit_code == 0, f"{line}\n{finished.output}"
        return finished.stdout


@pytest.fixture
def reader(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FERA_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    with ExitStack() as servers:
        yield Reader(servers, monkeypatch.setenv)


def test_hosting_abaw(reader):
    reader.follow("example-abaw.md")
    (entry,) = json.loads(reader.run("fera leaderboard va --json"))["entries"]
    assert (entry["rank"], entry["method"]) == (1, "Halved")
    assert entry["score"] == pytest.approx(0.8, abs=0.01)
    assert {path.suffix for path in Path("tables").rglob("*.*")} >= {".csv", ".json", ".tex"}
    assert any("Halved" in page.read_text("utf-8") for page in Path("site").rglob("*.html"))


def test_hosting_your_own_clips(reader):
    reader.follow("example-clips.md")
    board = json.loads(reader.run("fera leaderboard emotion --json"))
    (entry,) = board["entries"]
    assert (board["part"], entry["rank"]) == ("private", 1)
    receipts = reader.variables["portal"].status().submissions
    chosen = {receipt.method: receipt.private_score for receipt in receipts if receipt.choice}
    assert len(chosen) == 2 and "Guess 3" in chosen
    assert entry["score"] == max(chosen.values())
    assert "Public" in reader.printed["fera leaderboard emotion"]


def test_scoring_an_experiment(reader):
    reader.follow("example-paper.md")
    assert reader.variables["table"].worse_than_best == ["Half the features"]
    latex = Path("table.tex").read_text("utf-8")
    assert all(text in latex for text in ("AU26", r"\toprule", "quoted", "61.5"))
    assert "Ours" in Path("report.html").read_text("utf-8")
