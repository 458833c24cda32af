"""Starts the system's Chromium, kept off the network."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support import program

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# The first four nearly double a page's cost. Naming any replaces Playwright's own list, so the
# rest repeat what it switches off.
_UNUSED_FEATURES = (
    "InitialWebUI,RenderDocument,WebUIOmniboxAimPopup,WebUIOmniboxPopup,"
    "AutofillServerCommunication,HttpsUpgrades,MediaRouter,OptimizationHints,PaintHolding,Translate"
)


@contextmanager
def launched():
    path = program("chromium")
    with sync_playwright() as playwright:
        arguments = [*_QUIET, f"--disable-features={_UNUSED_FEATURES}"]
        yield playwright.chromium.launch(executable_path=path, args=arguments)
