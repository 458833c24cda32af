from contextlib import closing

import pytest

from tests.app.web.crawl import Crawl
from tests.harness.portal import Portal


@pytest.fixture(scope="session")
def crawl(tmp_path_factory):
    """Nothing delivers mail here. The setting only brings its forms out."""
    with closing(Portal(tmp_path_factory.mktemp("forms"), smtp_url="smtp://127.0.0.1:1")) as portal:
        yield Crawl(portal)
