"""What must stay in sight: the leaderboard's main columns, and the EULA on paper."""

from playwright.sync_api import expect

import scorer
from tests.browser.audit import PHONE, WIDE
from tests.browser.names import AWKWARD
from tests.harness.data import case
from tests.harness.packages import WORD_OVERLAP


def test_the_leaderboard_shows_rank_name_and_score_at_any_width(stage):
    portal = stage.portal.load()
    for number, name in enumerate(AWKWARD):
        portal.person(f"entrant{number}", name=name).scored(case("au"), "au")
    guest = stage.guest(viewport=PHONE)
    guest.open("/c/fera2011/leaderboard")
    assert [row[1] for row in guest.table("Leaderboard")] == list(AWKWARD)
    cells = guest.page.locator("tbody tr").first.locator("> *")
    for column in range(3):
        expect(cells.nth(column)).to_be_in_viewport(ratio=1)
    cells.last.scroll_into_view_if_needed()
    expect(cells.nth(1)).to_be_in_viewport(ratio=0.99)
    expect(guest.page.get_by_text("The plot shows")).to_be_hidden()

    guest.page.set_viewport_size(WIDE)
    expect(guest.page.get_by_text("The plot shows")).to_be_visible()
    assert cells.nth(1).bounding_box()["width"] > 220
    assert guest.find("group", "Leaderboard").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_a_report_wraps_long_answers(browser, packages, tmp_path):
    packages.install(WORD_OVERLAP, "word_overlap")
    rules = {"unit": "video", "values": "text", "metric": "word_overlap"}
    truth = scorer.load_truth(rules, {"a": "the brows rise " * 8, "b": "a smile"})
    scorer.score(truth, {"a": "x" * 120, "b": "smile"}).write_report(tmp_path / "report.html")
    with browser.new_context(viewport=PHONE) as context:
        page = context.new_page()
        page.goto((tmp_path / "report.html").as_uri())
        answer = page.get_by_role("cell", name="xxx").bounding_box()
    assert answer["x"] + answer["width"] <= PHONE["width"]


def test_the_printed_eula_has_lines_to_sign_on_and_nothing_to_click(stage):
    visitor = stage.logged_in(stage.portal.load().person("applicant", approved=False))
    visitor.open("/c/fera2011/eula")
    signature = visitor.page.get_by_text("Signature", exact=True)
    expect(signature).to_be_hidden()
    visitor.page.emulate_media(media="print", color_scheme="dark")
    expect(signature).to_be_visible()
    expect(signature).to_have_css("color", "rgb(26, 34, 48)")
    expect(signature).to_have_css("color-scheme", "light")
    expect(visitor.page.locator("a:visible, button:visible, input:visible")).to_have_count(0)


def test_an_earlier_eula_cannot_be_mistaken_for_the_one_to_sign(stage):
    portal = stage.portal.load()
    portal.organiser().do("/admin/c/fera2011/eula", text="New terms.")
    visitor = stage.logged_in(portal.person("applicant", approved=False))
    visitor.open("/c/fera2011/eula?version=1")
    expect(visitor.field("Signed copy")).to_have_count(0)
    visitor.follow("Version 2")
    visitor.sees("New terms.")
    expect(visitor.field("Signed copy")).to_be_visible()
