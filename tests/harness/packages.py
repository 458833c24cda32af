"""Installs a package of metrics into a folder, as pip would, for one test."""

import importlib
import sys
from shutil import rmtree

import pytest

from scorer.metrics import own
from tests.support import ROOT

WORD_OVERLAP = (ROOT / "examples/word-overlap/fera_word_overlap.py").read_text()


class Packages:
    def __init__(self, folder):
        self.folder = folder

    def install(self, source, *metrics, version="1.0"):
        self.uninstall()
        (info := self.folder / f"my_metrics-{version}.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: my-metrics\nVersion: {version}\n")
        points = "".join(f"{name} = my_metrics:{name}\n" for name in metrics)
        (info / "entry_points.txt").write_text(f"[fera.metrics]\n{points}")
        (self.folder / "my_metrics.py").write_text(source)
        importlib.invalidate_caches()

    def uninstall(self):
        """Also forgets what was loaded, as a restart would."""
        rmtree(self.folder, ignore_errors=True)
        sys.modules.pop("my_metrics", None)
        own._entry_points.cache_clear()
        own.load_metric.cache_clear()
        importlib.invalidate_caches()


@pytest.fixture
def packages(tmp_path, monkeypatch):
    found = Packages(tmp_path / "site-packages")
    monkeypatch.syspath_prepend(found.folder)
    yield found
    found.uninstall()
