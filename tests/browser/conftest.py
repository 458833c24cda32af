from contextlib import ExitStack, closing

import pytest

from tests.browser.chromium import launched
from tests.browser.stage import Stage
from tests.harness.portal import Portal
from tests.harness.servers import free_port, serving


@pytest.fixture(scope="module")
def browser():
    """Per module, since Playwright occupies this thread's event loop while it runs."""
    with launched() as chromium:
        yield chromium


@pytest.fixture
def set_stage(browser, tmp_path):
    """Serves an empty installation. Any error in a browser's console fails the test."""
    with ExitStack() as stack:

        def set_(database_url=None, **settings):
            port = free_port()
            portal = Portal(
                tmp_path, database_url, public_url=f"http://127.0.0.1:{port}", **settings
            )
            stack.enter_context(closing(portal))
            stack.enter_context(serving(portal.app, port))
            return stack.enter_context(Stage(browser, portal))

        yield set_


@pytest.fixture
def stage(set_stage):
    return set_stage()
