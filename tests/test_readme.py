"""Runs the README's commands as written, in a fresh copy of the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack

import httpx2
import pytest
from uv import find_uv_bin

import scorer
from tests.harness.portal import PASSWORD
from tests.harness.servers import ServerProcess, free_port
from tests.support import ROOT, program, require


def tracked_files():
    listing = subprocess.check_output([program("git"), "ls-files"], cwd=ROOT, text=True)
    return listing.splitlines()


class Terminal:
    """Types a README's lines. Only the port differs, and prompts are answered."""

    def __init__(self, folder, servers):
        self.folder, self.servers, self.port = folder, servers, free_port()
        self.activation, self.printed = "", {}
        self.environment = {"XDG_CONFIG_HOME": str(folder / "config"), "PORT": str(self.port)}

    def server(self, line):
        command = ("sh", "-c", f"{self.activation}{line}", "sh")
        log = self.folder / "server.log"
        return ServerProcess(log, self.environment, command, self.port, cwd=self.folder)

    def type(self, line):
        if line.startswith(". "):
            self.activation = f"{line} && "
        elif line == "make demo":
            with self.server(line) as demo:
                assert "made up" in httpx2.get(demo.url, trust_env=False).text
        elif line == "fera serve":
            self.servers.enter_context(self.server(f'exec {line} "$@"'))
        else:
            self.printed[line] = self.run(line)

    def run(self, line):
        token = self.printed.get("fera admin token you@example.org", "")
        answers = {"user add": f"{PASSWORD}\n" * 2, "login": token, "submit": "y\n"}
        finished = subprocess.run(
            self.activation + line.replace(":8000", f":{self.port}"),
            shell=True,
            cwd=self.folder,
            env=os.environ | self.environment,
            input="".join(answer for prompt, answer in answers.items() if prompt in line),
            capture_output=True,
            text=True,
            start_new_session=True,
        )
        assert finished.returncode == 0, f"{line}\n{finished.stdout}\n{finished.stderr}"
        return finished.stdout


def install_unpinned(folder, versions):
    """Installs the newest or the lowest versions that pyproject.toml allows, as `make` would."""
    python, resolution = sys.executable, "lowest-direct"
    if versions == "newest":
        python, resolution = os.environ.get("TEST_NEWEST_PYTHON"), "highest"
        require(python, "TEST_NEWEST_PYTHON is not set")
    install = ["pip", "install", "--resolution", resolution, "--editable", ".[baseline]"]
    for arguments in (["venv"], install):
        options = ["--python", python if arguments == ["venv"] else ".venv", "--quiet"]
        subprocess.run([find_uv_bin(), *arguments, *options], cwd=folder, check=True)
    (folder / ".venv" / ".base").touch()


@pytest.mark.slow
@pytest.mark.parametrize("versions", ["pinned", "newest", "lowest"])
def test_the_commands_work_and_the_portal_scores_as_the_offline_scorer(tmp_path, versions):
    program("make")
    for name in tracked_files():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    script = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.S))
    lines = [line.partition("#")[0].strip() for line in script.splitlines()]
    lines.remove("make test")  # which is what runs this
    if versions != "pinned":
        install_unpinned(tmp_path, versions)
        lines = [line for line in lines if not line.startswith("pip install")]
    with ExitStack() as servers:
        terminal = Terminal(tmp_path, servers)
        for line in lines:
            terminal.type(line)
        tracks = json.loads(terminal.run("fera status --json"))["tracks"]
        assert [track["track"] for track in tracks] == ["au", "emotion"]
        for track in tracks:
            name, (receipt,) = track["track"], track["submissions"]
            truth = f"--truth data/{name}/test --subjects data/{name}/subjects.csv"
            offline = terminal.run(f"fera score {name} {truth} --pred results/{name}.zip --json")
            assert receipt["result"] == scorer.disclosed(json.loads(offline), "classes")


def test_links_between_the_docs_lead_somewhere():
    pages = [ROOT / name for name in tracked_files() if name.endswith(".md")]
    links = [
        (page, link)
        for page in pages
        for link in re.findall(r"]\((?!http)(.+?)\)", page.read_text())
    ]
    assert len(links) > 20
    for page, link in links:
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), f"{page.name}: {link}"
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(), re.M)
            anchors = [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
            assert anchor in anchors, f"{page.name}: {link}"
