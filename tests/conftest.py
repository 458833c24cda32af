import os
import shutil
from collections import Counter
from contextlib import closing

import pytest
from argon2 import PasswordHasher
from hypothesis import settings

from app.accounts import passwords
from app.jobs import jobs
from tests.harness.databases import fresh_database
from tests.harness.packages import packages as packages
from tests.harness.portal import RELEASE, TWO_PHASES, Portal
from tests.support import ROOT, require

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A test must never find a real installation, or a real portal to submit to.
for name in [name for name in os.environ if name.startswith("FERA_")]:
    del os.environ[name]

# On a busy machine, too, a small import ends within its request.
jobs.WAIT_SECONDS = 300
# Tests make thousands of accounts. Servers in other processes keep the real cost.
passwords._hasher = PasswordHasher(time_cost=1, memory_cost=8, parallelism=1)


def pytest_collection_modifyitems(items):
    """The longest files first, so that no worker is left with one at the end."""
    slow = ("tests/test_readme", "tests/browser", "tests/baseline", "tests/deployment")
    items.sort(key=lambda item: [not item.nodeid.startswith(place) for place in slow])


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


@pytest.fixture(scope="session")
def migrated_sqlite(tmp_path_factory):
    """Copying a migrated database is much quicker than migrating one for each test."""
    with closing(Portal(tmp_path_factory.mktemp("migrated"))) as portal:
        return portal.settings.data_dir


@pytest.fixture(scope="session")
def migrated_postgres(tmp_path_factory):
    with fresh_database("postgres") as url:
        Portal(tmp_path_factory.mktemp("migrated"), url).close()
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    """An empty database or, for `empty_portal`, one with empty tables."""
    has_tables = request.param == "postgres" and "empty_portal" in request.fixturenames
    template = request.getfixturevalue("migrated_postgres") if has_tables else None
    with fresh_database(request.param, template) as url:
        yield url


@pytest.fixture
def empty_portal(tmp_path, database_url, migrated_sqlite):
    if not database_url:
        shutil.copytree(migrated_sqlite, tmp_path / "data")
    with closing(Portal(tmp_path, database_url)) as portal:
        yield portal


@pytest.fixture
def all_large(monkeypatch):
    """Uploads go to the file store, however small they are."""
    monkeypatch.setattr("app.submissions.uploads.LARGEST_IN_DATABASE", 0)


@pytest.fixture
def portal(empty_portal):
    """One open-ended phase."""
    return empty_portal.load()


@pytest.fixture
def contest(empty_portal):
    """A phase with a deadline, then a benchmark. The clock stands at the test release."""
    empty_portal.load(TWO_PHASES).now = RELEASE
    return empty_portal
