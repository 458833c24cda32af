"""What tests of every package share."""

import os
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
FERA = str(Path(sys.executable).parent / "fera")


def require(present, reason):
    """Skip without something optional, except in CI, where nothing may skip."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(name):
    path = shutil.which(name)
    require(path, f"{name} is not installed")
    return path
