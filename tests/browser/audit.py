"""Holds a page to axe-core and to a phone's width, in light and dark."""

import os
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe

WIDE, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
_VIOLATIONS = """async (only) => {
  const options = { resultTypes: ["violations"], iframes: false, selectors: false, ...only };
  const { violations } = await axe.run(options);
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 120)}`));
}"""
# The other rules read only the markup, which is the same in every scheme and width.
_VISUAL_RULES = {"runOnly": ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]}
_OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


class Audit:
    """With SCREENSHOTS set to a folder, it also saves four pictures of each page there."""

    def __init__(self):
        self.script, self.faults = Axe().axe_script, []

    def check(self, page, name):
        page.evaluate(self.script)
        # Colours do not depend on the width, so two runs cover both schemes and both layouts.
        for scheme, size, rules in (("dark", PHONE, _VISUAL_RULES), ("light", WIDE, {})):
            _show(page, scheme, size)
            faults = page.evaluate(_VIOLATIONS, rules)
            if excess := page.evaluate(_OVERFLOW):
                faults.append(f"scrolls {excess} px sideways")
            self.faults += [f"{name}, {scheme}, {size['width']} px: {fault}" for fault in faults]
        if folder := os.environ.get("SCREENSHOTS"):
            _photograph(page, Path(folder), name)


def _show(page, scheme, size):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size(size)


def _photograph(page, folder, name):
    for size in (PHONE, WIDE):
        for scheme in ("dark", "light"):
            _show(page, scheme, size)
            page.screenshot(
                path=folder / f"{scheme}-{size['width']}" / f"{name}.png", full_page=True
            )
