"""Real faces, with the portraits' names as labels: smiling stands in for AU12."""

import subprocess
import sys

import pytest

from baseline.run import run
from baseline.settings import Options


@pytest.fixture(scope="module")
def methods(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("smiles")
    builder = [sys.executable, shared / "tools/make_smile_set.py", shared / "faces/portraits"]
    subprocess.run([*builder, folder / "data"], check=True)
    return run(folder / "data", folder / "out", Options(method="cert")).results["methods"]


@pytest.mark.parametrize(("method", "f1", "two_afc"), [("lbp", 0.72, 0.86), ("cert", 0.8, 0.95)])
def test_smiles_of_unseen_people_are_detected(methods, method, f1, two_afc):
    found = methods[method]["au"]["test"]["partitions"]["person_independent"]["classes"]["AU12"]
    assert found["score"] >= f1
    assert found["two_afc"] >= two_afc
