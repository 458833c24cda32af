import pytest
from hypothesis import settings

from tests.support import ROOT, require

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Real faces and tool outputs, which belong to others and so lie beside the checkout."""
    folder = ROOT.parent / "shared"
    require(folder.is_dir(), "the third-party samples in ../shared are absent")
    return folder
