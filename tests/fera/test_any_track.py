"""Downloads and predictions from memory, for every kind of track."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fera
import scorer
from tests.harness.data import write_dataset, write_tracks

PAIN = {"unit": "video", "values": "real", "targets": ["pain"], "range": [0, 10], "metric": "mse"}
TRACKS = {name: name for name in scorer.presets()} | {"pain": PAIN, "faces": "abaw-au"}


@pytest.fixture
def names(request):
    return getattr(request, "param", ["faces", "pain"])


@pytest.fixture
def tracks(tmp_path, names):
    return write_tracks(tmp_path / "dataset", {name: TRACKS[name] for name in names})


@pytest.fixture
def contest(empty_portal, tracks, tmp_path):
    return empty_portal.load(folder=tmp_path / "dataset")


@pytest.mark.parametrize("names", [list(TRACKS)], indirect=True, ids=["all"])
def test_from_the_download_to_the_score(remote, tracks, tmp_path):
    data = remote.download()
    for name, track in tracks.items():
        for split in ("train", "val"):
            original = scorer.load_truth(track.rules, tmp_path / "dataset" / name / split)
            assert data.truth(name, split).changed_videos(original) == [], name
        assert len(scorer.subject_folds(data.truth(name), 3)) == 3
        assert data.manifest(name) == scorer.load_manifest(f"data/{name}/manifest.json")
        table = data.to_frame(name)
        listed = table[table.split == "train"].drop(columns=["path", "split"])
        assert listed.equals(data.truth(name).to_frame()[listed.columns]), name
        assert (table.split == "test").sum() == data.manifest(name).bounds[-1], name
        guesses = track.guesses(0.6)
        receipt = remote.submit(name, guesses)
        assert receipt.score == scorer.round_score(scorer.score(track.truth, guesses).score), name
        for shown in (receipt, remote.check(name, guesses), remote.leaderboard(name)):
            assert "<table>" in shown._repr_html_()


def test_the_same_probabilities_in_any_form_are_one_submission(remote, tracks):
    manifest, rng = remote.manifest("faces"), np.random.default_rng(0)
    arrays = {v: rng.random((n, 12), np.float32) for v, n in manifest.frame_counts.items()}
    parts = [pd.DataFrame(values, columns=manifest.rules.targets) for values in arrays.values()]
    frame = pd.concat(parts, keys=list(arrays), names=["video", "frame"]).reset_index()
    frame = frame.assign(frame=frame["frame"] + 1).sample(frac=1, random_state=0)

    first = remote.submit("faces", arrays, threshold=0.4)
    expected = scorer.score(tracks["faces"].truth, arrays, threshold=0.4).score
    assert first.score == scorer.round_score(expected)
    labels = {video: values >= 0.4 for video, values in arrays.items()}
    polars = pl.DataFrame({name: column.to_list() for name, column in frame.items()})
    for again in (
        remote.submit("faces", frame, threshold=0.4),
        remote.submit("faces", polars, threshold=[0.4] * 12),
        remote.submit("faces", labels, arrays),
    ):
        assert (again.id, again.attempts_left) == (first.id, 1)

    frame.loc[len(frame)] = ["test_001", 9999, *[0.5] * 12]
    assert "1 further frame" in " ".join(remote.check("faces", frame, threshold=0.4).warnings)


def test_a_wrong_shape_shows_the_right_one(remote, tracks):
    turned = {video: values.T for video, values in tracks["faces"].guesses(1).items()}
    with pytest.raises(scorer.Refused, match="12"):
        remote.submit("faces", turned)
    with pytest.raises(ValueError, match="Files hold their own"):
        remote.submit("faces", "faces.zip", turned)
    assert remote.status().submissions == []


def test_the_lowest_error_leads(remote, server, contest, tracks):
    remote.submit("pain", tracks["pain"].guesses(0), method="Chance")
    rival = fera.connect(server.url, contest.person("b").token)
    assert rival.submit("pain", tracks["pain"].guesses(1), method="Perfect").score == 0
    board = remote.leaderboard("pain")
    assert [row.method for row in board.all_entries] == ["Perfect", "Chance"]
    assert "Lower is better" in repr(board)
    assert remote.status().select("pain")[0].rank == 2


def test_of_several_challenges_the_signed_one_is_meant(server, contest, tmp_path):
    contest.load(folder=write_dataset(tmp_path / "second", 'slug = "second"'))
    assert fera.connect(server.url, server.person.token).challenge == "fera2011"
    in_both = contest.person("b").token
    with pytest.raises(fera.PortalError, match="Name the challenge"):
        fera.connect(server.url, in_both).status()
    assert "emotion" in fera.connect(server.url, in_both, challenge="second").status().attempts_left
