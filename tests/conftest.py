import gc
import os
from collections import Counter
from contextlib import closing

import pytest
from hypothesis import settings

from app.jobs import jobs
from tests.harness.databases import fresh_database
from tests.harness.packages import packages as packages
from tests.harness.portal import RELEASE, TWO_PHASES
from tests.harness.progress import Progress
from tests.harness.shortcuts import take_shortcuts
from tests.harness.templates import Templates
from tests.support import ROOT, require

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A test must never find a real installation, or a real portal to submit to.
for name in [name for name in os.environ if name.startswith("FERA_")]:
    del os.environ[name]

# On a busy machine, too, a small import ends within its request.
jobs.WAIT_SECONDS = 300
take_shortcuts()

# Tests that use one of these fixtures are slow, with or without the mark.
SLOW_FIXTURES = {"browser", "s3", "dataset"}
# These fixtures take long to make, so one worker runs all the tests that use each.
COSTLY_FIXTURES = ("dataset", "crawl")
# They start first, so that no worker is left with a long one at the end.
LONGEST = ("tests/test_", "tests/baseline", "tests/browser", "tests/deployment", "tests/app/web")


def pytest_configure(config):
    if config.getoption("numprocesses"):
        config.pluginmanager.register(Progress(config))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        fixtures = getattr(item, "fixturenames", ())
        if SLOW_FIXTURES.intersection(fixtures):
            item.add_marker(pytest.mark.slow)
        shared = [name for name in COSTLY_FIXTURES if name in fixtures]
        item.add_marker(pytest.mark.xdist_group(shared[0] if shared else item.location[0]))
    items.sort(key=lambda item: [not item.nodeid.startswith(place) for place in LONGEST])


def pytest_collection_finish():
    """Otherwise the garbage collector keeps walking every imported library and every test."""
    gc.freeze()
    gc.set_threshold(50_000)


def pytest_terminal_summary(terminalreporter):
    """Says in a few lines what was skipped, and how to run it."""
    skipped = terminalreporter.stats.get("skipped", ())
    reasons = Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped)
    if reasons:
        terminalreporter.section("skipped")
        for reason, count in reasons.most_common():
            terminalreporter.line(f"{count:4} because {reason}")
        terminalreporter.line("CONTRIBUTING.md lists what these need; .ci/run installs it all.")


@pytest.fixture(scope="session")
def shared():
    """Real faces and tool outputs, which belong to others and so lie beside the checkout."""
    folder = ROOT.parent / "shared"
    require(folder.is_dir(), "the third-party samples in ../shared are absent")
    return folder


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def database(request):
    return request.param


@pytest.fixture
def database_url(database):
    """An empty database."""
    with fresh_database(database) as url:
        yield url


@pytest.fixture(scope="session")
def templates(tmp_path_factory):
    with closing(Templates(tmp_path_factory)) as kept:
        yield kept


@pytest.fixture
def empty_portal(templates, tmp_path, database):
    with templates.copy(tmp_path, database) as portal:
        yield portal


@pytest.fixture
def portal(templates, tmp_path, database):
    """One open-ended phase."""
    with templates.copy(tmp_path, database, toml="") as portal:
        yield portal


@pytest.fixture
def contest(templates, tmp_path, database):
    """A phase with a deadline, then a benchmark. The clock stands at the test release."""
    with templates.copy(tmp_path, database, toml=TWO_PHASES) as portal:
        portal.now = RELEASE
        yield portal


@pytest.fixture
def all_large(monkeypatch):
    """Uploads go to the file store, however small they are."""
    monkeypatch.setattr("app.submissions.uploads.LARGEST_IN_DATABASE", 0)
