"""Taking part goes the same way in every kind of track."""

import pytest

import scorer
from tests.harness.data import write_tracks
from tests.harness.portal import text_of

PAIN = {"unit": "video", "values": "real", "targets": ["pain"], "range": [0, 10], "metric": "mse"}
TRACKS = {
    "units": "abaw-au",
    "faces": "abaw-expr",
    "va": "abaw-va",
    "intensity": "fera2015-intensity",
    "clips": "emotiw",
    "pain": PAIN | {"name": "Pain", "outside_data": "Use only public data."},
}


@pytest.fixture
def tracks(empty_portal, tmp_path):
    made_up = write_tracks(tmp_path / "tracks", TRACKS)
    empty_portal.load(folder=tmp_path / "tracks")
    return made_up


def test_every_track_is_checked_confirmed_and_listed(empty_portal, tracks):
    person, scores = empty_portal.person("a"), {}
    schemas = person.get("/openapi.json").json()["components"]["schemas"]
    for slug, track in tracks.items():
        submit, file = f"/c/fera2011/tracks/{slug}/submit", track.predictions(0.7)
        pages = person.text(submit), text_of(draft := person.do(submit, {"file": ("p.zip", file)}))
        assert scorer.describe(track.rules).task in pages[0]
        assert all(name in pages[1] for name in track.rules.classes)
        for page in pages:
            assert "forbidden" not in page
            assert ("Use only public data." in page) == (slug == "pain")
        report = person.upload("check", file, slug).json()
        assert set(report) == set(schemas["CheckReport"]["properties"])
        manifest = person.api("GET", f"tracks/{slug}/manifest").json()
        assert (manifest["track"], set(manifest)) == (slug, set(schemas["Manifest"]["properties"]))
        sample = person.api("GET", f"tracks/{slug}/sample").content
        assert "sample submission" in person.upload("check", sample, slug).json()["warnings"][0]
        person.do(draft.url.path)
        scores[slug] = scorer.round_score(scorer.score(track.truth, track.guesses(0.7)).score)
    status = person.api("GET", "status").json()["tracks"]
    assert {t["track"]: t["submissions"][0]["result"]["score"] for t in status} == scores
    assert all([d["split"] for d in t["downloads"]] == ["train", "val"] for t in status)
    dashboard = person.text("/c/fera2011/dashboard")
    assert all(f"{score:.4f}" in dashboard for score in scores.values())
    assert dashboard.count("The test videos are not hosted on this portal") == len(tracks)
