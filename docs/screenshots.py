"""Makes the pictures in docs/images from the demo. Run `python -m docs.screenshots`."""

import re
import tempfile
from pathlib import Path

import structlog

from app.demo.build import build_demo
from app.web.application import create_app
from tests.browser import steps
from tests.browser.chromium import launched
from tests.browser.visitor import Visitor
from tests.harness.servers import free_port, serving

IMAGES = Path(__file__).parent / "images"
WIDTH = 1280


def photograph(visitor, name, height):
    visitor.page.set_viewport_size({"width": WIDTH, "height": height})
    visitor.page.mouse.move(0, 0)
    visitor.page.screenshot(path=IMAGES / f"{name}.png")


def log_in(browser, url, welcome, role):
    visitor = Visitor(browser.new_page(base_url=url, timezone_id="UTC"))
    email, password = re.search(rf"({role}@\S+) +(\S+)", welcome).groups()
    visitor.open("/login")
    visitor.send("Log in", {"Email address": email, "Password": password})
    return visitor


def as_participant(visitor, samples):
    visitor.follow("FERA demo")
    steps.open_upload_page(visitor, "Action units")
    visitor.pick(steps.PICKER, samples / "au-second.zip")
    photograph(visitor, "check", 1020)
    visitor.send(steps.CONFIRM, {"Method name (optional)": "Sample predictions"})
    photograph(visitor, "result", 1095)
    visitor.follow("Dashboard")
    photograph(visitor, "dashboard", 895)
    visitor.follow("Leaderboard")
    photograph(visitor, "leaderboard", 1075)


def as_organiser(visitor):
    visitor.follow("Signed EULAs to review", "Review")
    # The PDF viewer loads after the page, and gives no sign when it is done.
    visitor.page.wait_for_timeout(4000)
    photograph(visitor, "review", 770)
    visitor.follow("Overview", "FERA demo", "Data and labels")
    photograph(visitor, "data", 1345)


def main():
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("error"))
    IMAGES.mkdir(exist_ok=True)
    port = free_port()
    with tempfile.TemporaryDirectory() as folder, launched() as browser:
        site, welcome = build_demo(Path(folder), f"http://127.0.0.1:{port}")
        with serving(create_app(site), port) as url:
            as_participant(log_in(browser, url, welcome, "participant"), Path(folder, "samples"))
            as_organiser(log_in(browser, url, welcome, "organiser"))


if __name__ == "__main__":
    main()
