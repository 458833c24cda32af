"""Boards, results, exports and the organisers' analysis suit each track's metric."""

import re
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scorer
from app.leaderboard import analysis
from app.leaderboard.axes import bar_axis, interval_axis
from tests.app.labels.kinds import TRACKS
from tests.app.labels.steps import give_up
from tests.harness.data import write_tracks, zipped
from tests.harness.portal import Portal, text_of
from tests.scorer.tables.test_latex import compiled

ADMIN = "/admin/c/fera2011/tracks"
AWKWARD_NAMES = ("β-VAE", "Nguyễn", "表情 [50%] & co_\\input{x}")


@pytest.fixture
def load(empty_portal, tmp_path):
    def load_(slug):
        (track,) = write_tracks(tmp_path / "kinds", {slug: TRACKS[slug]}).values()
        return empty_portal.load(folder=tmp_path / "kinds"), track

    return load_


def page_of(slug):
    return f"/c/fera2011/tracks/{slug}/leaderboard"


def percentages(response):
    return [float(each) for each in re.findall(r'(?:x[12]?|width)="(-?[\d.]+)%"', response.text)]


def test_where_lower_is_better_the_lowest_score_wins_everywhere(load):
    portal, track = load("pain")
    organiser, close, far = portal.organiser(), portal.person("close"), portal.person("far")

    def off_by(error):
        return zipped({v: label + error for v, label in track.labels.items()}, protocol=track.rules)

    best = close.scored(off_by(1), "pain")["id"]
    close.scored(off_by(5), "pain")
    far.scored(off_by(3), "pain")
    for name, score in (("Weak", 12.5), ("Strong", 4)):
        organiser.do(f"{ADMIN}/pain/quoted", name=name, score=score)
    board = far.board("pain")
    assert (board["metric"], board["higher_is_better"]) == (track.rules.ranked_by.title, False)
    assert [(e["rank"], e["score"]) for e in board["entries"]] == [(1, 1), (2, 9)]
    assert board["entries"][0]["submission_id"] == best
    assert [each["name"] for each in board["references"]] == ["Strong", "Weak"]
    order = ["close", "Strong", "far", "Weak"]
    exported = far.api("GET", "tracks/pain/exports/leaderboard.json").json()
    assert [each["name"] for each in exported] == order
    page = far.get(page_of("pain"))
    assert sorted(order, key=text_of(page).index) == order
    assert 'aria-sort="ascending"' in page.text
    assert "Lower is better" in text_of(page)
    assert all(0 <= each <= 100 for each in percentages(page))
    assert "pain 5.000 1.000" in organiser.text(f"{ADMIN}/pain/results")


@pytest.mark.parametrize(
    ("slug", "good", "bad"), [("va", -0.4, -1.1), ("pain", 250, -1), ("aus", 1, 76.1)]
)
def test_a_quoted_score_must_be_one_that_the_metric_can_have(load, slug, good, bad):
    organiser = load(slug)[0].organiser()
    for score in (bad, "nan", "inf"):
        refusal = organiser.post(f"{ADMIN}/{slug}/quoted", name="Paper", score=score)
        assert (refusal.status_code, "Give a score from" in text_of(refusal)) == (422, True)
    organiser.do(f"{ADMIN}/{slug}/quoted", name="Paper", score=good)
    assert organiser.board(slug)["references"][0]["score"] == good


def test_negative_scores_rank_sort_and_fit_the_plots(load):
    portal, track = load("va")
    mirrored, fair, organiser = portal.person("mirrored"), portal.person("fair"), portal.organiser()
    opposite = {video: -rows for video, rows in track.guesses(1).items()}
    receipt = mirrored.scored(zipped(opposite, protocol=track.rules), "va")
    fair.scored(track.predictions(0.3), "va")
    organiser.do(f"{ADMIN}/va/quoted", name="Quoted", score=-0.2)
    assert receipt["result"]["score"] < -0.9
    assert fair.ranking("va") == [(1, "fair"), (2, "mirrored")]
    assert "averaged over the targets" in fair.text(page_of("va"))
    by_valence = fair.text(f"{page_of('va')}?by=valence").partition("Rank")[2]
    assert by_valence.index("fair") < by_valence.index("mirrored") < by_valence.index("Quoted")
    result = mirrored.get(f"/submissions/{receipt['id']}")
    assert f"{receipt['result']['score']:.4f} CCC" in text_of(result)
    for page in (fair.get(page_of("va")), result, organiser.get(f"{ADMIN}/va/results")):
        assert all(0 <= each <= 100 for each in percentages(page))
        assert len(set(percentages(page))) > 3
    table = fair.api("GET", "tracks/va/exports/leaderboard.csv").text
    assert f",{receipt['result']['score']}," in table


def test_breakdowns_are_for_organisers_and_for_those_with_the_full_analysis(load):
    portal, track = load("intensity")
    person, organiser = portal.person("a"), portal.organiser()
    page = f"/submissions/{person.scored(track.predictions(0.7), 'intensity')['id']}"
    wanted = scorer.score(track.truth, track.guesses(0.7)).to_dict()["partitions"]["view=left"]
    figure = scorer.format_score(wanted["score"], 4)
    by_view = f"{page_of('intensity')}?partition=view%3Dleft"
    assert figure in organiser.text(by_view)
    assert "view=left" in organiser.api("GET", "tracks/intensity/exports/classes.csv").text
    assert "View: left" not in person.text(page)
    give_up(person, "intensity")
    assert f"View: left {wanted['videos']} {figure}" in person.text(page)
    assert person.get(by_view).status_code == 404


def test_a_class_named_like_a_column_overwrites_nothing(load):
    portal, track = load("tags")
    person = portal.person("a")
    person.scored(track.predictions(1), "tags")
    overall = person.api("GET", "tracks/tags/exports/classes.json").json()[-1]
    assert (overall["name"], overall["class name"], overall["class mean"]) == ("a", 1, 1)


def test_with_many_videos_organisers_pages_stay_short(load, monkeypatch):
    monkeypatch.setattr(analysis, "_MOST_VIDEO_SCORES", 24)
    monkeypatch.setattr(analysis, "_WORST_LISTED", 3)
    portal, track = load("va")
    organiser = portal.organiser()
    for number in range(3):
        portal.person(f"p{number}").scored(track.predictions(0.5, seed=number), "va")
    assert "Over the best 2 ranked entries" in organiser.text(f"{ADMIN}/va/results")
    scores = scorer.score(track.truth, track.guesses(0.5)).per_video()
    listed = re.findall(r"test_\d+", organiser.text("/submissions/1"))
    assert listed == sorted(scores, key=scores.get)[:3]
    rows = organiser.get(f"{ADMIN}/va/submissions/1/videos").text.splitlines()[1:]
    assert {row.split(",")[0]: float(row.split(",")[1]) for row in rows} == scores


def test_every_latex_export_compiles_and_fits(tmp_path):
    tracks = write_tracks(tmp_path / "kinds", TRACKS | {"au": "au"})
    with closing(Portal(tmp_path).load(folder=tmp_path / "kinds")) as portal:
        people = [portal.person(f"p{at}", name=name) for at, name in enumerate(AWKWARD_NAMES)]
        institution = "École polytechnique fédérale de Lausanne & Università di Trento"
        people[0].do("/account/profile", name="β-VAE", institution=institution, country="CH")
        tables = []
        for slug, track in tracks.items():
            for at, person in enumerate(people):
                method = {"method": "ViT-B/16 with a temporal_head^2"}
                receipt = person.scored(track.predictions(0.5, at), slug, data=method)
            give_up(person, slug)
            person.scored(track.predictions(0.9), slug)
            tables.append(person.get(f"/submissions/{receipt['id']}/latex").text)
            for name in ("leaderboard", "classes"):
                tables.append(person.api("GET", f"tracks/{slug}/exports/{name}.tex").text)
    assert all(r"\begin{tabular}" in table for table in tables)
    for layout in ("onecolumn", "twocolumn"):
        assert "Overfull" not in compiled(tmp_path, "\\clearpage\n".join(tables), layout)


SCORES = st.floats(-1e6, 1e6).map(lambda value: round(value, 4))


@given(st.lists(SCORES, min_size=1), st.sampled_from([(0, 1), (-1, 1), (0, None), (None, None)]))
def test_an_axis_takes_in_every_score(scores, bounds):
    least, most = bounds
    scores = [score if least is None else max(score, least) for score in scores]
    scores = [score if most is None else min(score, most) for score in scores]
    for axis in (interval_axis(bounds, scores), bar_axis(bounds, scores)):
        assert all(0 <= axis.percent(score) <= 100 for score in scores)


def test_a_single_target_has_no_average_and_its_dot_lies_on_its_interval(load):
    portal, track = load("pain")
    person = portal.person("a")
    off = {video: label + 0.577 for video, label in track.labels.items()}
    id_ = person.scored(zipped(off, protocol=track.rules), "pain")["id"]
    assert "Average" not in person.text(f"/submissions/{id_}")
    page = person.get(page_of("pain")).text
    low, high, dot = map(float, re.findall(r'\b(?:x[12]|cx)="([\d.]+)%"', page))
    assert low <= dot <= high
