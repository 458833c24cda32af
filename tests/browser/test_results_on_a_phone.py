"""On a phone, what was asked for is in view and each label is beside its axis."""

from tests.app.labels.kinds import TRACKS
from tests.app.labels.steps import give_up
from tests.browser.audit import PHONE
from tests.harness.data import write_tracks


def is_in_view(locator):
    """Tells whether it lies within the screen's width, and nothing covers it."""
    locator.evaluate("each => scrollTo(0, scrollY + each.getBoundingClientRect().top - 100)")
    return locator.evaluate(
        """each => {
          const { left, right, top, height } = each.getBoundingClientRect();
          const at = (x) => each.contains(document.elementFromPoint(x, top + height / 2));
          return at(left + 4) && at(right - 4);
        }"""
    )


def test_six_tracks_a_sorted_column_and_a_confusion_matrix(stage, tmp_path):
    kinds = {"au": "au", "emotion": "emotion"}
    kinds |= {slug: TRACKS[slug] for slug in ("expr", "va", "intensity", "pain")}
    tracks = write_tracks(tmp_path / "kinds", kinds)
    person = stage.portal.load(folder=tmp_path / "kinds").person("a")
    person.scored(tracks["au"].predictions(0.7), "au")
    emotions = person.scored(tracks["emotion"].predictions(0.7))["id"]
    give_up(person)
    visitor = stage.logged_in(person, viewport=PHONE)

    visitor.open("/c/fera2011/tracks/au/leaderboard")
    links = visitor.find("navigation", "Track").get_by_role("link").all()
    assert len(links) == 7  # with "All tracks"
    assert all(is_in_view(link) for link in links)
    visitor.follow("AU26")
    board = visitor.find("group", "Leaderboard")
    assert is_in_view(board.get_by_role("columnheader", name="AU26"))
    assert is_in_view(board.get_by_role("cell").last)

    visitor.open(f"/submissions/{emotions}")
    scores = visitor.find("group", "Classification rate by class")
    assert is_in_view(scores.get_by_role("columnheader", name="Overall"))
    matrix = visitor.find("group", "Confusion matrix: overall")
    truth, predicted, first_column = (
        matrix.get_by_role("columnheader", name=name).bounding_box()
        for name in ("Truth", "Predicted", "anger")
    )
    first_row = matrix.get_by_role("rowheader", name="anger").bounding_box()
    assert (truth["x"], predicted["x"]) == (first_column["x"], first_row["x"])
    assert truth["y"] < first_column["y"] < first_row["y"]
    assert is_in_view(matrix.get_by_role("columnheader", name="sadness"))
