"""The docstrings' examples, each against a fresh portal."""

import doctest
import pkgutil
import shutil
from importlib import import_module

import pytest

import fera
from tests.support import CASES

MODULES = [fera, *(import_module(f"fera.{m.name}") for m in pkgutil.iter_modules(fera.__path__))]
EXAMPLES = [each for m in MODULES for each in doctest.DocTestFinder().find(m) if each.examples]


@pytest.fixture
def contest(portal):
    """One open-ended phase, whose leaderboard is public."""
    return portal


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_example(example, server, monkeypatch):
    monkeypatch.setenv("FERA_URL", server.url)
    monkeypatch.setenv("FERA_TOKEN", server.person.token)
    shutil.copy(CASES / "emotion/same/clean.zip", "emotion.zip")
    example.globs = {"fera": fera, "portal": fera.connect()}
    assert doctest.DocTestRunner().run(example).failed == 0
