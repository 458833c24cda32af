"""The library is light, and at home beside other people's files."""

import os
import subprocess
import sys

import pytest


@pytest.fixture
def run(tmp_path):
    """Runs Python in a folder with an app.py and a baseline.py of the user's."""
    for name in ("app", "baseline"):
        (tmp_path / f"{name}.py").write_text(f"raise SystemExit('my own {name}')")

    def python(*arguments, **environment):
        command, environment = [sys.executable, *arguments], os.environ | environment
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return python


def test_the_library_loads_only_what_a_call_needs(run, server):
    script = (
        "import sys, fera; print(*sys.modules)\n"
        "fera.connect().status(); print(*sys.modules)\n"
        "from fera import *; connect().download().truth('au'); print(*sys.modules)"
    )
    output = run("-c", script, FERA_URL=server.url, FERA_TOKEN=server.person.token)
    imported, connected, used = (set(line.split()) for line in output.splitlines())
    assert "httpx2" in connected - imported
    assert "numpy" in used - connected
    assert not used & {"app", "baseline", "typer", "pandas", "matplotlib", "pydantic"}


def test_the_command_starts_with_the_users_folder_on_the_path(run):
    assert "leaderboard" in run("-m", "fera", "--help", PYTHONPATH=".")


def test_the_command_keeps_the_libraries_that_lie_beside_another_baseline(run, tmp_path):
    """As when PyPI's `baseline` is installed beside the dependencies of an editable install."""
    (tmp_path / "beside.py").write_text("print('found')")
    script = (
        "import atexit, fera.__main__; atexit.register(__import__, 'beside'); fera.__main__.main()"
    )
    assert run("-c", script, "--help").endswith("found\n")


def test_the_library_names_the_file_that_hides_the_scorer(run, tmp_path):
    (tmp_path / "scorer.py").touch()
    script = "import fera\ntry: fera.connect()\nexcept fera.PortalError as error: print(error)"
    assert run("-c", script).startswith(f"Rename {tmp_path / 'scorer.py'}.")
