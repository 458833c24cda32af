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
