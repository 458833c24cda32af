import shutil

import pytest

from baseline.run import run
from baseline.settings import Options
from baseline.synth.dataset import SIZES, synthesise


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("synthetic")
    synthesise(folder, SIZES["small"])
    return folder


@pytest.fixture
def copy(dataset, tmp_path):
    """The synthetic data set, free to be changed."""
    return shutil.copytree(dataset, tmp_path / "copy")


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="session")
def both_methods(dataset, cache, tmp_path_factory):
    """The output folder of a CERT run with the LBP baseline beside it."""
    out = tmp_path_factory.mktemp("both")
    run(dataset, out, Options(method="cert", cache=cache))
    return out


@pytest.fixture(scope="module")
def face_model(shared):
    """The pretrained model, named in the environment so that nothing is downloaded."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FERA_FACE_MODEL", str(path := shared / "models" / "face_landmarker.task"))
        yield path
