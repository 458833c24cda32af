"""Every kind of track, from `synth` through the landmarks method to a scored zip."""

import json
import shutil

import cv2
import numpy as np
import pytest

import scorer
from baseline.run import run
from baseline.settings import Options
from baseline.synth.dataset import Size, synthesise, tracks_named
from baseline.video import gray_frames
from tests.baseline.support import fera, hide_test_labels, load, tables

pytestmark = pytest.mark.slow

SIZE = Size((180, 144), (14, 16), (3, 1, 1), {"au": (9, 2, 2), "emotion": (18, 3, 3)})
PAIN = 'unit = "video"\nvalues = "real"\ntargets = ["pain"]\nrange = [0, 10]\nmetric = "mse"\n'


@pytest.fixture(scope="module")
def folder(face_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    (folder / "pain.toml").write_text(PAIN)
    names = ["disfa", "abaw-expr", "avec2019", "megc2019", str(folder / "pain.toml")]
    synthesise(folder / "data", SIZE, tracks=tracks_named(names))
    options = ["--out", folder / "out", "--folds", 3, "--jobs", 1]
    assert fera("run", folder / "data", *options).exit_code == 0
    return folder


@pytest.fixture
def root(folder, tmp_path):
    return shutil.copytree(folder / "data", tmp_path / "data")


@pytest.fixture
def rerun(folder, root, tmp_path):
    def results(track):
        options = Options("landmarks", track, folds=3, compare=False, cache=folder / "out/cache")
        return run(root, tmp_path / "out", options).results

    return results


@pytest.mark.parametrize(
    ("track", "gain"), [("disfa", 0.1), ("abaw-expr", 0.3), ("avec2019", 0.3), ("megc2019", 0.3)]
)
def test_the_zip_scores_as_reported_and_beats_the_naive_answers(folder, track, gain):
    results = tables(folder / "out")
    truth = scorer.load_truth(track, folder / "data" / track / "test")
    score = scorer.score(truth, folder / "out" / f"{track}.zip").score
    assert score == results["methods"]["landmarks"][track]["test"]["score"]
    assert score > results["naive"][track]["test"]["score"] + gain


def test_an_own_track_halves_the_error_of_the_training_mean(folder):
    results = tables(folder / "out")
    ours, naive = results["methods"]["landmarks"]["pain"], results["naive"]["pain"]
    assert ours["test"]["score"] < naive["test"]["score"] / 2


def test_the_papers_methods_join_where_they_can_and_refuse_elsewhere(folder):
    methods = tables(folder / "out")["methods"]
    assert list(methods["lbp"]) == list(methods["cert"]) == ["megc2019"]
    result = fera("run", folder / "data", "--out", folder / "other", "--method", "lbp")
    assert result.exit_code == 1
    assert "cannot run abaw-expr, avec2019, disfa, pain. Use --method landmarks" in result.stderr


def test_a_saved_model_gives_the_runs_answers_in_every_track(folder, tmp_path):
    for track in ("abaw-expr", "avec2019"):
        video = folder / "data" / track / "test/test_001/test_001.avi"
        result = fera("apply", folder / "out/landmarks-model.npz", video, "--out", tmp_path / track)
        assert result.stdout.count("test_001: ") == 5
        manifest = scorer.load_truth(track, video.parent).manifest
        applied, original = (
            scorer.read_predictions(manifest, path / f"{track}.zip")
            for path in (tmp_path / track, folder / "out")
        )
        np.testing.assert_array_equal(applied.values, original.values)


def test_a_download_with_a_validation_set_and_a_manifest(folder, root, rerun, tmp_path):
    track, hidden = load(root, "abaw-expr")
    (root / "challenge.toml").unlink()
    own = (root / "abaw-expr").rename(root / "expr")
    (own / "protocol.json").write_text(json.dumps(track.rules.to_dict()))
    shutil.copytree(own / "test", own / "val")
    manifest = hidden["test"].manifest.to_dict()
    manifest["videos"][0]["frames"] += 2  # As Aff-Wild2's labels outrun some videos.
    (own / "manifest.json").write_text(json.dumps(manifest))
    hide_test_labels(root)
    found = rerun("expr")["methods"]["landmarks"]["expr"]
    before = tables(folder / "out")["methods"]["landmarks"]["abaw-expr"]["test"]["score"]
    assert (found["val"]["score"], found["test"], found["cross_validation"]) == (before, None, None)
    checked = scorer.read_predictions(
        scorer.Manifest.from_dict(manifest), tmp_path / "out/expr.zip"
    )
    assert not checked.warnings
    assert "validation set" in (tmp_path / "out/report.html").read_text()


def test_still_images_are_videos_of_one_frame(root, rerun):
    for video in root.glob("megc2019/*/*/*.avi"):
        cv2.imwrite(str(video.with_suffix(".png")), next(gray_frames(video)))
        video.unlink()
    assert rerun("megc2019")["methods"]["landmarks"]["megc2019"]["test"]["score"] > 0.6


def test_outside_data_is_not_submitted_unasked_where_a_rule_speaks_of_it(folder, root, tmp_path):
    for name in ("disfa", "abaw-expr", "avec2019"):
        shutil.rmtree(root / name)
    path, table = root / "challenge.toml", '[tracks."megc2019"]\n'
    path.write_text(path.read_text().replace(table, f'{table}outside_data = "None is allowed."\n'))
    out = tmp_path / "out"
    run(root, out, Options(folds=3, compare=False, cache=folder / "out/cache"))
    assert (out / "megc2019.zip").read_bytes() == (out / "lbp-megc2019.zip").read_bytes()
    assert (out / "pain.zip").read_bytes() == (out / "landmarks-pain.zip").read_bytes()


def test_events_are_runs_of_active_frames(face_model, tmp_path):
    data, out = tmp_path / "data", tmp_path / "out"
    synthesise(data, SIZE, tracks=tracks_named(["megc-strs"]))
    assert fera("run", data, "--out", out, "--folds", 3, "--jobs", 1).exit_code == 0
    results, truth = tables(out), scorer.load_truth("megc-strs", data / "megc-strs/test")
    result = scorer.score(truth, out / "megc-strs.zip")
    assert result.score > results["naive"]["megc-strs"]["test"]["score"] + 0.1
    assert any("simple baseline" in note for note in results["notes"])
    video = next(filter(result.predictions.labels, truth.manifest.videos))
    path = data / "megc-strs/test" / video / f"{video}.avi"
    applied = fera("apply", out / "landmarks-model.npz", path, "--out", tmp_path / "applied")
    for onset, offset, name in result.predictions.labels(video):
        assert f"{name} {onset} to {offset}" in applied.stdout
