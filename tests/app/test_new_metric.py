"""A metric that the portal has never heard of goes from import to leaderboard unchanged."""

import numpy as np
import pytest

import scorer
from tests.harness.data import write_tracks
from tests.scorer.test_new_metric import MeanAbsoluteError

PAIN = {
    "unit": "video",
    "values": "real",
    "targets": ["pain"],
    "range": [0, 10],
    "metric": "own_mae",
}


def test_from_import_to_leaderboard(empty_portal, tmp_path, request):
    scorer.METRICS.append(metric := MeanAbsoluteError())
    request.addfinalizer(lambda: scorer.METRICS.remove(metric))
    track = write_tracks(tmp_path / "set", {"pain": PAIN})["pain"]
    portal = empty_portal.load(folder=tmp_path / "set")
    truth = {video: np.ravel(track.truth.labels(video))[0] for video in track.truth.manifest.videos}
    for name, error in (("far", 2.5), ("near", 0.25)):
        rows = "".join(f"{video},{value + error}\n" for video, value in truth.items())
        receipt = portal.person(name).scored(f"video,pain\n{rows}".encode(), "pain", name="p.csv")
        assert receipt["result"]["score"] == pytest.approx(error)
    guest = portal.guest()
    assert guest.ranking("pain") == [(1, "near"), (2, "far")]
    assert "Mean absolute error" in guest.text("/c/fera2011/tracks/pain/leaderboard")
    assert "2.5000" in guest.text("/c/fera2011/tracks/pain/exports/leaderboard.tex")
