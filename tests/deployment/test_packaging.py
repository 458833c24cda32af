"""Installed outside the checkout with no extras, from a wheel and from a git URL."""

import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.app.test_own_metrics import write_questions
from tests.deployment.image import copy_build_context
from tests.deployment.remote import Remote
from tests.deployment.services import s3_environment
from tests.harness.portal import PASSWORD
from tests.harness.servers import ServerProcess, free_port
from tests.support import ROOT, program

pytestmark = pytest.mark.slow


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    return folder


@pytest.fixture(scope="module", params=["wheel", "git"])
def command(request, venv, tmp_path_factory):
    """The second install replaces the first and shares its dependencies."""
    source = copy_build_context(tmp_path_factory.mktemp(request.param) / "source")
    shutil.copy(ROOT / ".gitignore", source)
    pip = (sys.executable, "-m", "pip", "--python", venv / "bin" / "python")
    if request.param == "wheel":
        # By way of the source distribution, as for a release.
        run(sys.executable, "-m", "build", source)
        (target,) = source.glob("dist/*.whl")
    else:
        author = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
        for arguments in (("init",), ("add", "."), (*author, "commit", "--no-gpg-sign", "-m", "-")):
            run(program("git"), *arguments, cwd=source)
        target = f"git+{source.as_uri()}"
    run(*pip, "uninstall", "--yes", "fera-portal")
    run(*pip, "install", "--no-compile", "--constraint", ROOT / "constraints.txt", target)
    shutil.rmtree(source)
    return venv / "bin" / "fera"


SCRIPT = """
import sys
from importlib.resources import files

import fera, scorer

assert all(files(package).joinpath("py.typed").is_file() for package in (fera, scorer))
portal = fera.connect()
assert portal.download("data").truth("au").manifest.videos[0] == "train_001"
assert 0 < portal.submit("au", sys.argv[1], method="Mine").score < 1
assert "Mine" in repr(portal.leaderboard("au"))
"""


def use_the_library(python, project, url, token, samples):
    """Runs a script and the command in a folder with an app.py and a baseline.py of its own."""
    project.mkdir()
    for name in ("app", "baseline"):
        (project / f"{name}.py").write_text(f"raise SystemExit('my own {name}')")
    options = {"cwd": project, "env": {"FERA_URL": url, "FERA_TOKEN": token, "PYTHONPATH": "."}}
    run(python, "-c", SCRIPT, samples / "au-second.zip", **options)
    run(python.with_name("fera"), "status", **options)


def test_the_demo_scores_an_upload_and_leaves_nothing_behind(command, tmp_path, request):
    real, scratch = tmp_path / "real", tmp_path / "scratch"
    for folder in (real, scratch):
        folder.mkdir()
    (real / "fera.sqlite").write_text("a real installation")
    environment = {
        "FERA_DATA_DIR": str(real),
        "FERA_DATABASE_URL": f"sqlite:///{real}/fera.sqlite",
        "TMPDIR": str(scratch),
    }
    with ServerProcess(tmp_path / "log", environment, (command, "demo"), cwd=scratch) as demo:
        welcome = demo.log.read_text()
        token = re.search(r"API token +(\S+)", welcome)[1]
        person = Remote(demo.url, token)
        samples = Path(re.search(r"Files to upload +(.+)", welcome)[1])
        assert samples.is_relative_to(scratch)
        for track in ("au", "emotion"):
            receipt = person.scored((samples / f"{track}-first.zip").read_bytes(), track)
            assert 0 < receipt["result"]["score"] < 1
        use_the_library(command.with_name("python"), tmp_path / "project", demo.url, token, samples)
        for path in ("/", "/c/fera2011/format", "/docs", "/static/portal.css"):
            assert person.get(path).status_code == 200, path
        # One install is stopped as at a terminal, the other as by a service manager.
        is_wheel = request.node.callspec.params["command"] == "wheel"
        demo.process.send_signal(signal.SIGINT if is_wheel else signal.SIGTERM)
        assert demo.process.wait(60) == 0
    assert "Traceback" not in demo.log.read_text()
    assert list(scratch.iterdir()) == []
    assert [path.read_text() for path in real.iterdir()] == ["a real installation"]


RANK_BY_EXAMPLE = """
import fera

portal = fera.connect()
right = portal.download("data").truth("qa").labels("old")
answers = dict.fromkeys(portal.manifest("qa").videos, right)
portal.submit("qa", answers, method="Always the same")
(entry,) = portal.leaderboard("qa").entries
print(entry.rank, entry.score)
"""


@pytest.mark.parametrize("command", ["wheel"], indirect=True)
def test_the_example_metric_is_installed_and_ranks_a_challenge(command, tmp_path):
    python = command.with_name("python")
    example = shutil.copytree(ROOT / "examples/word-overlap", tmp_path / "example")
    run(sys.executable, "-m", "pip", "--python", python, "install", example)
    shutil.rmtree(example)
    environment = {"FERA_DATA_DIR": str(tmp_path / "portal")}
    options = {"cwd": tmp_path, "env": environment}
    run(command, "admin", "import", write_questions(tmp_path / "set"), "--yes", **options)
    run(
        command,
        "admin",
        "user",
        "add",
        "a@example.org",
        "--password-stdin",
        input=PASSWORD,
        **options,
    )
    run(command, "admin", "approve", "a@example.org", **options)
    token = run(command, "admin", "token", "a@example.org", **options).strip()
    with ServerProcess(tmp_path / "log", environment, (command, "serve"), cwd=tmp_path) as server:
        login = {"FERA_URL": server.url, "FERA_TOKEN": token}
        rank, score = run(python, "-c", RANK_BY_EXAMPLE, cwd=tmp_path, env=login).split()
    # Of the three words of "the lips part", one is in each text of three, four or five words.
    assert (rank, float(score)) == ("1", round((2 / 6 + 2 / 7 + 2 / 8) / 3, 4))


@pytest.mark.parametrize(
    ("extra", "arguments", "settings"),
    [
        ("baseline", ("baseline", "synth", "faces"), {}),
        ("postgres", ("admin", "verify"), {"FERA_DATABASE_URL": "postgresql://127.0.0.1:{}/fera"}),
        ("s3", ("admin", "verify"), {"FERA_STORAGE_URL": "s3://fera"}),
    ],
)
def test_a_missing_extra_is_named(command, tmp_path, extra, arguments, settings):
    port = free_port()
    environment = s3_environment(port) | {k: v.format(port) for k, v in settings.items()}
    refused = subprocess.run(
        [command, *arguments], env=environment, cwd=tmp_path, capture_output=True, text=True
    )
    assert refused.returncode == 1
    assert refused.stderr.endswith(f'Install it with: pip install "fera-portal[{extra}]"\n')
    assert refused.stderr.count("\n") == 1
