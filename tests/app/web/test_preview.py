"""An organiser who looks at a challenge as a participant is told so until that ends."""

from tests.harness.data import emotions
from tests.harness.portal import text_of

BANNER = "End the preview"


def test_a_page_that_the_preview_hides_says_so_and_an_organisers_page_ends_it(contest):
    result = f"/submissions/{contest.person('a').scored(emotions(1))['id']}"
    organiser = contest.organiser()
    organiser.do("/admin/c/fera2011/preview")
    hidden = organiser.get(result)
    assert (hidden.status_code, BANNER in text_of(hidden)) == (404, True)
    organiser.text("/admin/submissions")
    assert BANNER not in organiser.text(result)
