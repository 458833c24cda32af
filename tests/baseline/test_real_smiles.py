"""Real faces, with the portraits' names as labels: smiling stands in for AU12."""

import shutil

import numpy as np
import pytest

from baseline.run import run
from baseline.settings import Options
from benchmarks.accuracy import smile_set
from tests.baseline.support import tables

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(shared, face_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("smiles")
    run(smile_set(shared, folder / "data"), folder / "out", Options(method="landmarks"))
    return folder


def smiles(results, method):
    unseen = results["methods"][method]["au"]["test"]["partitions"]["person_independent"]
    return unseen["classes"]["AU12"]


@pytest.mark.parametrize(
    ("method", "f1", "two_afc"),
    [("lbp", 0.72, 0.86), ("cert", 0.8, 0.95), ("landmarks", 0.95, 0.99)],
)
def test_smiles_of_unseen_people_are_detected(folder, method, f1, two_afc):
    found = smiles(tables(folder / "out"), method)
    assert found["score"] >= f1
    assert found["two_afc"] >= two_afc


def test_the_report_shows_the_three_methods_side_by_side(folder):
    found = tables(folder / "out")["tables"]
    titles = [block["title"] for block in found["scores-au"]["blocks"]]
    assert titles == ["LBP baseline", "CERT method", "Landmarks method", "Naive"]
    assert (found["cert-au-f1"], found["cert-au-2afc"]) == (found["scores-au"], found["2afc-au"])


def test_shuffled_frames_give_the_landmarks_method_chance(folder, tmp_path):
    root = shutil.copytree(folder / "data", tmp_path / "data")
    rng = np.random.default_rng(0)
    for path in sorted(root.glob("au/train/*/*.dat")):
        path.write_text("".join(rng.permutation(path.read_text().splitlines(keepends=True))))
    options = Options(method="landmarks", compare=False, cache=folder / "out" / "cache")
    # Marking every frame active gives 0.5, as a third of them show a smile.
    assert smiles(run(root, tmp_path / "out", options).results, "landmarks")["score"] < 0.6
