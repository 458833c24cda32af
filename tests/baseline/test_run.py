"""Whole runs on the synthetic data set."""

import json
import re
import shutil

import numpy as np
import pytest
from distributed import LocalCluster

import scorer
from baseline.data.preparation import Preparation
from baseline.learning import rbf_svms
from baseline.methods.cert import from_video
from baseline.methods.cert.detector_training import DetectorTraining
from baseline.methods.cert.experiments import Experiments
from baseline.methods.cert.extractor import CertExtractor
from baseline.run import run
from baseline.saved import SavedModels
from baseline.settings import Extraction, Options
from baseline.video import count_frames
from baseline.workers import ALONE
from tests.baseline.support import BLANK, cached, fera, hide_test_labels, load, tables, write_video

pytestmark = pytest.mark.slow

CERT = CertExtractor(Extraction())
ENTRIES = [(method, track) for method in ("lbp", "cert") for track in ("au", "emotion")]


@pytest.fixture
def rerun(cache, tmp_path, monkeypatch):
    def results(root, table_six=False, **options):
        if not table_six:  # It takes half of a run's time.
            monkeypatch.setattr(from_video, "compare_inputs", lambda *arguments: None)
        return run(root, tmp_path / "out", Options(method="cert", cache=cache, **options)).results

    return results


def same_zips(out, both_methods, prefix=""):
    return all(
        (out / name).read_bytes()
        == (out / f"{prefix}{name}").read_bytes()
        == (both_methods / f"{prefix}{name}").read_bytes()
        for name in ("au.zip", "emotion.zip")
    )


@pytest.mark.parametrize(("method", "track"), ENTRIES)
def test_the_zips_score_as_reported_and_beat_the_naive_columns(
    dataset, both_methods, method, track
):
    results = tables(both_methods)
    entry = results["methods"][method][track]
    truth = scorer.load_truth(track, dataset / track / "test", dataset / track / "subjects.csv")
    scored = scorer.score(truth, both_methods / entry["zip"]).to_dict()
    assert scored == entry["test"]
    assert scored["score"] > results["naive"][track]["test"]["score"] + 0.3
    assert scored["score"] > 0.75
    if track == "au":
        assert scored["partitions"]["person_independent"]["two_afc"] > 0.95


def test_the_naive_au_column_is_two_p_over_one_plus_p(dataset, both_methods):
    truth = scorer.load_truth("au", dataset / "au" / "test")
    rate = np.concatenate([truth.labels(video)[:, 0] for video in truth.manifest.videos]).mean()
    naive = tables(both_methods)["tables"]["III"]["blocks"][1]["columns"]["All active"]
    assert naive["AU1"] == pytest.approx(2 * rate / (1 + rate))


def test_shuffled_training_labels_give_chance(copy, rerun, monkeypatch):
    monkeypatch.setattr(rbf_svms, "MOST_TUNING_ROWS", 300)  # An SVM is slow to fit to noise.
    rng = np.random.default_rng(0)
    for track in ("au", "emotion"):
        files = sorted(copy.glob(f"{track}/train/*/*.dat"))
        rows = [path.read_text().splitlines(keepends=True) for path in files]
        shuffled = iter(rng.permutation(np.concatenate(rows)))
        for path, lines in zip(files, rows, strict=True):
            path.write_text("".join(next(shuffled) for _ in lines))
    results = rerun(copy, folds=2)
    for entries in results["methods"].values():
        assert entries["au"]["test"]["partitions"]["overall"]["two_afc"] == pytest.approx(
            0.5, abs=0.1
        )
        assert entries["au"]["test"]["score"] < results["naive"]["au"]["test"]["score"] + 0.02
        assert entries["emotion"]["test"]["score"] <= 0.4


def test_a_participant_gets_the_same_zips_and_cross_validation(copy, both_methods, rerun, tmp_path):
    out = shutil.copytree(both_methods, tmp_path / "out")
    hide_test_labels(copy)
    (copy / "emotion" / "subjects.csv").unlink()
    results = rerun(copy)
    assert same_zips(out, both_methods)
    assert not (out / "report.html").exists()
    assert tables(out, "cross-validation.json") == json.loads(json.dumps(results))
    assert all(e["cross_validation"]["score"] > 0.7 for e in results["methods"]["cert"].values())
    notes = "".join(results["notes"])
    assert "6 subjects guessed by clustering" in notes
    assert "recognised by face" in notes
    assert "over guessed subjects" in (out / "cross-validation.html").read_text()


def test_cores_and_a_cluster_give_the_same_zips(dataset, cache, both_methods, tmp_path):
    def forget_some_videos():
        for video in dataset.glob("*/*/*_00[12]/*.avi"):
            shutil.rmtree(cached(video, CERT, own).video.folder)

    own = shutil.copytree(cache, tmp_path / "cache")
    common = ("run", dataset, "--cache", own, "--out")
    forget_some_videos()
    assert fera(*common, tmp_path / "cores", "--jobs", 2).exit_code == 0
    assert same_zips(tmp_path / "cores", both_methods, "lbp-")
    forget_some_videos()
    with LocalCluster(
        n_workers=1, threads_per_worker=2, dashboard_address="127.0.0.1:0"
    ) as cluster:
        address = cluster.scheduler_address
        assert fera(*common, tmp_path / "cluster", "--scheduler", address).exit_code == 0
        assert cluster.scheduler.n_tasks > 10
    assert same_zips(tmp_path / "cluster", both_methods, "lbp-")
    assert tables(tmp_path / "cluster") == tables(tmp_path / "cores")


@pytest.mark.parametrize(("method", "prefix"), [("lbp", "lbp-"), ("cert", "")])
def test_a_saved_model_gives_the_runs_answers(dataset, both_methods, tmp_path, method, prefix):
    for track in ("au", "emotion"):
        video, out = dataset / track / "test/test_002/test_002.avi", tmp_path / track
        result = fera("apply", both_methods / f"{method}-model.npz", video, "--out", out)
        assert result.exit_code == 0
        manifest = scorer.load_truth(track, video.parent).manifest
        applied = scorer.read_predictions(manifest, out / f"{track}.zip")
        original = scorer.read_predictions(manifest, both_methods / f"{prefix}{track}.zip")
        assert applied.digest == original.digest


def test_apply_refuses_other_files_and_keeps_a_runs_zips(dataset, both_methods, tmp_path):
    video = dataset / "au/test/test_002/test_002.avi"
    np.savez(tmp_path / "pickle.npz", layout=np.array([{}], object))
    for model in (both_methods / "au.zip", both_methods / "tables.json", tmp_path / "pickle.npz"):
        assert "is not a model" in fera("apply", model, video, "--out", tmp_path).stderr
    result = fera("apply", both_methods / "lbp-model.npz", video, "--out", both_methods)
    assert "Choose another --out" in result.stderr


def test_faceless_videos_and_untaught_classes_are_answered_and_reported(copy, rerun, tmp_path):
    for video in copy.glob("*/*/*_001/*.avi"):
        write_video(video, [BLANK] * count_frames(video))
    for path in copy.glob("emotion/train/*/*.dat"):
        path.write_text(path.read_text().replace("fear", "joy"))
    for path in copy.glob("au/train/*/*.dat"):
        path.write_text("".join(f"0{row[1:]}\n" for row in path.read_text().splitlines()))
    results = rerun(copy, table_six=True, folds=2)
    notes = "\n".join(results["notes"])
    assert notes.count("No face was found in") == 4
    assert notes.count("predicted absent: AU1.") == notes.count("predicted absent: fear.") == 2
    assert 0.8 < results["tracks"]["au"]["test"]["share_with_face"] < 1
    manifest = load(copy, "au")[1]["test"].manifest
    for entries in results["methods"].values():
        assert entries["emotion"]["test"]["partitions"]["overall"]["confusion"][1] == [0] * 5
        active = scorer.read_predictions(manifest, tmp_path / "out" / entries["au"]["zip"]).values
        assert active.any(axis=1).tolist() == [False] + [True] * 11
        assert not active[:, manifest.spans["test_001"]].any()


def test_detectors_without_a_subject_are_those_that_never_saw_them(dataset, cache):
    track = load(dataset, "au")[0]
    examples = Preparation(cache, 5, ALONE).corpora([track], CERT)[0].examples
    others = [example for example in examples if example.subject != "actor01"]
    training = DetectorTraining(examples, track.rules, 5)
    never = DetectorTraining(others, track.rules, 5).without()
    assert training.without("actor01").describe() == never.describe()
    frames = examples[0].source["gabor"]
    expected = pytest.approx(never.margins(frames), abs=0.01)
    assert training.without("actor01").margins(frames) == expected
    assert training.without().margins(frames) != expected


def test_another_challenges_protocol_is_honoured(copy, rerun):
    (copy / "au" / "protocol.json").write_text('{"aus": [5, 12, 45]}')
    shutil.rmtree(copy / "emotion")
    results = rerun(copy)
    ours, _naive = results["tables"]["III"]["blocks"]
    assert list(ours["columns"]["Overall"]) == ["AU5", "AU12", "AU45", "average"]
    assert ours["columns"]["Overall"]["AU12"] > 0.7


@pytest.mark.parametrize("renamed", ["nobody", "actor02", "actor"])
def test_the_emotion_track_alone_leaves_each_subject_out_of_the_aus(
    copy, rerun, monkeypatch, renamed
):
    table, made = copy / "au/subjects.csv", []
    table.write_text(table.read_text().replace(renamed, "person"))
    monkeypatch.setattr(from_video, "Experiments", lambda *a: made.append(a) or Experiments(*a))
    results = rerun(copy, track="emotion", compare=False, folds=2)
    assert [(name, *tracks) for name, tracks in results["methods"].items()] == [("cert", "emotion")]
    ((_, _, measured_without),) = made
    assert len({videos[0]["AU12"][0] for videos in measured_without.values()}) == 6
    assert ("actor02 as person" in "".join(results["notes"])) == (renamed != "nobody")


@pytest.mark.parametrize("known_by", ["test rows", "training rows", "face"])
def test_people_unseen_in_the_emotion_track_never_teach_its_detectors(
    copy, rerun, tmp_path, known_by
):
    def detectors():
        results = rerun(copy, track="emotion", compare=False, folds=2)
        (saved,) = SavedModels.load(tmp_path / "out" / "cert-model.npz").models
        return saved.model.detectors.describe(), "".join(results["notes"])

    table = copy / "au" / "subjects.csv"
    rows = table.read_text().splitlines()
    if known_by == "face":
        rows = [row.replace("actor", "person") for row in rows]
    table.write_text("\n".join(rows))
    expected, _ = detectors()
    for number, row in enumerate(rows):
        if row.endswith("07,test"):
            video = row.partition(",")[0]
            shutil.move(copy / "au/test" / video, copy / "au/train")
            rows[number] = row.replace(",test", ",train")
    table.write_text("\n".join(rows))
    if known_by != "test rows":
        hide_test_labels(copy)
    found, notes = detectors()
    assert found == expected
    assert re.search("trained without (actor|person)07, whom", notes)


def test_folds_by_video_give_no_cross_validation(copy, rerun, monkeypatch):
    monkeypatch.setattr("baseline.data.preparation.MOST_VIDEOS", 3)
    (copy / "emotion/subjects.csv").unlink()
    shutil.rmtree(copy / "au")
    results = rerun(copy, cross_validate=True, compare=False)
    entry = results["methods"]["cert"]["emotion"]
    assert (entry["cross_validation"], "leave_one_subject_out" in entry) == (None, False)
    assert "nothing is cross-validated" in "".join(results["notes"])


def test_real_faces_are_in_no_output_unless_asked_for(copy, cache, tmp_path):
    def faces_in_report(*options):
        out = tmp_path / "out"
        assert fera("run", copy, "--track=au", "--cache", cache, "--out", out, *options).stdout
        return (out / "report.html").read_text().count("data:image/jpeg")

    (copy / "SYNTHETIC.txt").unlink()
    assert faces_in_report() == 0
    assert faces_in_report("--faces") > 12
    assert not list(cache.rglob("*-face.npy"))


def test_a_file_that_is_no_video_is_reported(copy, rerun):
    (copy / "au/test/extra.braw").write_bytes(b"")
    assert "videos or labels: extra.braw" in "".join(rerun(copy, track="au")["notes"])


def test_without_an_au_track_only_smile_and_head_remain(copy, rerun):
    shutil.rmtree(copy / "au")
    used = rerun(copy, compare=False)["methods"]["cert"]["emotion"]["channels"]["used"]
    assert used == ["smile", "yaw", "pitch", "roll", "eye_distance"]


def test_training_videos_alone_give_cross_validation_and_no_zip(copy, rerun, tmp_path):
    shutil.rmtree(copy / "au" / "test")
    assert rerun(copy, track="au")["methods"]["cert"]["au"]["cross_validation"]["score"] > 0.8
    assert not list((tmp_path / "out").glob("*.zip"))


def test_pose_follows_the_true_head_motion_and_tells_emotions(dataset, cache, both_methods):
    truth = np.genfromtxt(dataset / "head-motion.csv", delimiter=",", names=True, dtype=None)
    poses = []
    for track, video in dict.fromkeys(truth[["track", "video"]].tolist()):
        (path,) = dataset.glob(f"{track}/*/{video}/*.avi")
        poses.append(cached(path, CERT, cache)["pose"])
    for name, measured in zip(("yaw", "pitch", "roll"), np.concatenate(poses).T, strict=True):
        assert np.corrcoef(measured, truth[name])[0, 1] >= 0.8
    groups = tables(both_methods)["methods"]["cert"]["emotion"]["channel_groups"]
    assert groups["Head"]["f1_bin"]["average"] > 0.5
