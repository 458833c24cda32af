"""Runs on plain tables of per-frame numbers, with no video at all."""

import numpy as np
import pandas as pd
import pytest

import scorer
from baseline.naive import naive_answers
from baseline.synth.scenes import scene
from tests.baseline.support import fera, tables


def make(folder, name):
    """Write a track's labels, and return each video's channels: the AUs that were acted."""
    rules, rng = scorer.preset(name), np.random.default_rng(0)
    rows, channels = ["video,subject,split"], {}
    # A clip is one example, and six ratings of it take more of those.
    has_many_ratings = rules.unit == "video" and len(rules.targets) > 5
    for split, count in (("train", 84 if has_many_ratings else 42), ("test", 14)):
        (folder / "data" / name / split).mkdir(parents=True)
        for number in range(count):
            video = f"{split}_{number + 1:03d}"
            performance, labels = scene(rules, rng, 30, (1, 1), number)
            file, content = scorer.label_file(video, labels, protocol=rules)
            (folder / "data" / name / split / file).write_bytes(content)
            table = pd.DataFrame(performance.expressions).add_prefix("unit")
            if rules.frame_seconds:
                table = table.iloc[np.rint(np.arange(0, 29, 2.5))].reset_index(drop=True)
            channels[video] = (table + rng.normal(0, 0.03, table.shape)).round(4)
            rows.append(f"{video},{split}{number // 14},{split}")
    (folder / "data" / name / "subjects.csv").write_text("\n".join(rows))
    return channels


def save(folder, channels):
    (folder / "own").mkdir(exist_ok=True)
    for video, table in channels.items():
        table.to_csv(folder / "own" / f"{video}.csv", index=False)


def run(folder, source="own", *options):
    source, out = folder / source, folder / "out"
    return fera("run", folder / "data", "--channels", source, "--out", out, *options)


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr("baseline.report.common_tables.score_plots", lambda results: [])


@pytest.mark.slow
@pytest.mark.parametrize("name", scorer.presets())
def test_every_preset_has_a_baseline(tmp_path, no_plots, name):
    save(tmp_path, make(tmp_path, name))
    assert run(tmp_path).exit_code == 0
    truth = scorer.load_truth(name, tmp_path / "data" / name / "test")
    result = scorer.score(truth, tmp_path / "out" / f"{name}.zip")
    if truth.rules.has_subtasks:
        # One face acts all subtasks, so they hide each other. It goes over halfway from naive to
        # best.
        training = scorer.load_truth(name, tmp_path / "data" / name / "train")
        naive = naive_answers(truth.manifest, training, seed=0).score(truth)["score"]
        assert result.score > (naive + result.metric.bounds[1]) / 2
    else:
        assert result.score > 0.9


def test_one_table_and_arrays_give_the_zip_of_a_folder(tmp_path, no_plots):
    channels = make(tmp_path, "abaw-va")
    save(tmp_path, channels)
    pd.concat(channels, names=["video", "frame"]).sample(frac=1).to_csv(tmp_path / "all.csv")
    (tmp_path / "arrays").mkdir()
    for video, table in channels.items():
        np.save(tmp_path / "arrays" / video, table.to_numpy())
    zips = []
    for source in ("own", "all.csv", "arrays"):
        assert run(tmp_path, source, "--method", "landmarks").exit_code == 0
        zips.append((tmp_path / "out/abaw-va.zip").read_bytes())
    assert len(set(zips)) == 1


def test_without_test_labels_the_other_files_are_the_test_set(tmp_path):
    save(tmp_path, make(tmp_path, "abaw-va"))
    truth = scorer.load_truth("abaw-va", tmp_path / "data/abaw-va/test")
    run(tmp_path)
    with_labels = scorer.score(truth, tmp_path / "out/abaw-va.zip").score
    (tmp_path / "data/abaw-va/test").rename(tmp_path / "hidden")
    run(tmp_path)
    assert scorer.score(truth, tmp_path / "out/abaw-va.zip").score == with_labels
    found = tables(tmp_path / "out", "cross-validation.json")["methods"]["channels"]["abaw-va"]
    assert found["cross_validation"]["score"] > 0.9


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda table: table[:15], "test_002 (15 for 30)"),
        (lambda table: pd.concat([table, table]), "test_002 (60 for 30)"),
        (lambda table: table.drop(columns="unit12"), "test_002 lacks unit12"),
        (
            lambda table: table.assign(unit4=["high", *table["unit4"][1:]]),
            "line 2: unit4 is 'high'",
        ),
    ],
)
def test_faulty_channels_are_refused(tmp_path, change, cause):
    channels = make(tmp_path, "au")
    save(tmp_path, channels | {"test_002": change(channels["test_002"])})
    result = run(tmp_path)
    assert (result.exit_code, cause in result.stderr) == (1, True), result.stderr


def test_frames_are_not_taken_for_rows_that_go_by_time(tmp_path):
    channels = make(tmp_path, "avec2019")
    save(tmp_path, {video: table.loc[table.index.repeat(3)] for video, table in channels.items()})
    result = run(tmp_path)
    assert result.exit_code == 1
    assert "train_001 (36 for 12)" in result.stderr
    assert "a row for every 0.1 seconds" in result.stderr


@pytest.mark.parametrize(
    ("name", "column"), [("abaw-va", "valence"), ("bp4d", "au1"), ("emotiw", "label")]
)
def test_labels_left_among_the_channels_are_refused(tmp_path, name, column):
    channels = make(tmp_path, name)
    for split in ("train", "test"):
        truth = scorer.load_truth(name, tmp_path / "data" / name / split)
        for video, rows in truth.manifest.spans.items():
            channels[video][column] = np.resize(truth.values[0, rows], 30).astype(float)
    save(tmp_path, channels)
    result = run(tmp_path)
    assert result.exit_code == 1
    assert f"The column {column} repeats the training labels" in result.stderr
    assert not (tmp_path / "out" / f"{name}.zip").exists()


def test_a_channel_may_have_a_targets_name(tmp_path, no_plots):
    channels = make(tmp_path, "abaw-va")
    save(tmp_path, {v: own.rename(columns={"unit12": "valence"}) for v, own in channels.items()})
    assert run(tmp_path).exit_code == 0


def test_labels_past_the_end_of_the_frames_teach_nothing(tmp_path, no_plots):
    channels, zips = make(tmp_path, "abaw-va"), []
    save(tmp_path, {v: own[:26] if "train" in v else own for v, own in channels.items()})
    for last_row in ("1,1\n", "-1,-1\n"):
        for path in (tmp_path / "data/abaw-va/train").iterdir():
            *rows, last = path.read_text().splitlines(keepends=True)
            path.write_text("".join(rows) + ",".join([*last.split(",")[:-2], last_row]))
        assert run(tmp_path).exit_code == 0
        zips.append((tmp_path / "out/abaw-va.zip").read_bytes())
    assert zips[0] == zips[1]


def test_decoys_get_a_prediction_and_no_score(tmp_path, no_plots):
    save(tmp_path, make(tmp_path, "emotiw"))
    test = tmp_path / "data/emotiw/test"
    (tmp_path / "data/challenge.toml").write_text("[tracks.emotiw]\ndecoys = true")
    ids = scorer.load_truth("emotiw", test).manifest.videos
    next(test.glob("test_003*")).unlink()
    truth = scorer.load_truth("emotiw", test).with_decoys(ids)
    (test / "decoys.txt").write_text("test_003")
    assert run(tmp_path).exit_code == 0
    result = scorer.score(truth, tmp_path / "out/emotiw.zip")
    assert (truth.decoys, len(result.per_video()), result.score > 0.9) == (("test_003",), 13, True)
