"""The portal and the baselines read a data set's folders alike."""

import io
import json
import shutil

import numpy as np
import pytest

import scorer
from baseline.data.dataset import load_track, require_tracks
from baseline.errors import BaselineError
from tests.harness.data import files_in, video
from tests.support import CASES

DATASETS = CASES / "datasets"
VA = "valence,arousal\n0.1,0.2\n0.3,-0.4\n"
# Eight test clips, whose ids tell nothing.
LABELS = dict(zip("abcdefgh", ["Sad", "Happy", "Fear", "Sad", "Fear", "Happy"] * 2, strict=False))
TABLE = "video,label\n" + "".join(f"{clip},{label}\n" for clip, label in LABELS.items())


def lay_out(folder, files):
    """Writes the files. A number stands for a video of that shade."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        content = video(2, 20 * content) if isinstance(content, int) else content
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def served(portal, folder, track, split="train"):
    """Imports the data set, and gives the files of a download by their paths below the split."""
    organiser = portal.load(folder=folder).organiser()
    slug = "pain" if (folder / "pain").exists() else "fera2011"
    reply = organiser.api("GET", f"/api/v1/challenges/{slug}/tracks/{track}/downloads/{split}")
    prefix = f"{track}/{split}/"
    files = files_in(reply.content).items()
    return {name.removeprefix(prefix): content for name, content in files if prefix in name}


def as_the_baselines_read(folder):
    ((path, rules),) = require_tracks(folder).items()
    return load_track(path, rules)


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.mark.parametrize(
    ("files", "clips"),
    [
        (
            {
                "challenge.toml": '[tracks.abaw-va]\nname = "Only a name"',
                "abaw-va/train/a.txt": VA,
                "abaw-va/train/a.avi": 1,
            },
            {"a": "a.avi"},
        ),
        (
            {
                "wrap/abaw-va/Train_Set/a_left.txt": VA,
                "wrap/abaw-va/Train_Set/a_right.txt": VA,
                "wrap/abaw-va/validation/b.txt": VA,
                "wrap/abaw-va/media/a.avi": 1,
                "wrap/Media/b.avi": 2,
            },
            {"a_left": "a.avi", "a_right": "a.avi", "b": "b.avi"},
        ),
        (
            {
                "abaw-va/protocol.json": json.dumps({"preset": "abaw-va", "views": True}),
                "abaw-va/train/F1_T1.txt": VA,
                "abaw-va/train/F1_T1_view1.avi": 1,
                "abaw-va/train/F1_T1_cam2.avi": 2,
            },
            {"F1_T1_cam2": "F1_T1_cam2.avi", "F1_T1_view1": "F1_T1_view1.avi"},
        ),
        (
            {
                "abaw-va/train/F7_T1.txt": VA,
                "abaw-va/train/F8_T1.txt": VA,
                "abaw-va/train/videos/F7/T1.avi": 1,
                "abaw-va/train/videos/F8/T1.avi": 2,
            },
            {"F7_T1": "T1.avi", "F8_T1": "T1.avi"},
        ),
    ],
)
def test_both_take_the_same_data_sets(empty_portal, tmp_path, files, clips):
    folder = lay_out(tmp_path / "set", files)
    track, _ = as_the_baselines_read(folder)
    splits = track.splits.items()
    assert {v: c.path.name for _, split in splits for v, c in split.clips.items()} == clips
    names = served(empty_portal, folder, "abaw-va")
    assert {name.split("/")[0] for name in names if "avi" not in name} == set(track.train.ids)
    assert {names[name] for name in names if "avi" in name} == {
        clip.path.read_bytes() for clip in track.train.clips.values()
    }


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"challenge.toml": "tracks = 3"}, "Each track must be a table"),
        ({"challenge.toml": "name = 'Zoë'".encode("cp1252")}, "not UTF-8"),
        ({"challenge.toml": "[tracks.emotiw]\nmetrc = 'f1'"}, "Perhaps you mean metric"),
        ({"challenge.toml": "[emotion]\naus = [1]"}, "needs the key emotions"),
        (
            {
                "challenge.toml": "[tracks.emotiw]\nmetric = 'f1'",
                "emotiw/protocol.json": '{"preset": "emotiw"}',
            },
            "differs from emotiw/protocol.json",
        ),
        ({"emotiw/test_old/b.txt": "Sad"}, "not that of a split: emotiw/test_old"),
        ({"emotiw/training/Sad/b.avi": 2}, "Two folders hold the same split"),
        ({"emotiw/train/Anger/b.avi": 2}, "folder of one class: Angry, .*Anger/b.avi"),
        ({"emotiw/train/Happy/a.avi": 2}, "Two video files have one id: a .in Happy and in Sad"),
    ],
)
def test_both_refuse_the_same_data_sets(empty_portal, tmp_path, files, cause):
    folder = lay_out(tmp_path / "set", {"emotiw/train/Sad/a.avi": 1} | files)
    with pytest.raises(scorer.Refused, match=cause):
        empty_portal.load(folder=folder)
    with pytest.raises((scorer.Refused, BaselineError), match=cause):
        as_the_baselines_read(folder)


def test_folders_named_after_classes_are_the_labels(empty_portal, tmp_path):
    folder = shutil.copytree(DATASETS / "emotiw-class-folders", tmp_path / "set")
    lay_out(folder / "emotiw/test", {"Sad/x.avi": 1, "happy/y.avi": 2, "README.txt": "Clips."})
    track, hidden = as_the_baselines_read(folder)
    assert list(map(track.training_truth.labels, track.train.ids)) == ["Angry", "Happy"]
    assert list(map(hidden["test"].labels, "xy")) == ["Sad", "Happy"]
    assert list(served(empty_portal, folder, "emotiw", "test")) == ["x/x.avi", "y/y.avi"]


def test_ids_that_repeat_between_splits_without_media_are_to_be_renamed(empty_portal):
    with pytest.raises(scorer.Refused, match=r"rename one.*000000100"):
        empty_portal.load(folder=DATASETS / "emotiw-shared-ids")


def test_disfas_videos_are_matched_to_their_labels(empty_portal):
    names = served(empty_portal, DATASETS / "disfa-video-names", "disfa", "test")
    assert list(names) == ["SN001/SN001.avi", "SN002/SN002.avi"]


def test_an_mp3_without_a_xing_header_is_served(empty_portal):
    assert list(served(empty_portal, DATASETS / "mp3", "emotiw", "test")) == ["a1/a1.mp3"]


@pytest.mark.parametrize("split", ["train", "test"])
def test_signals_are_served_with_their_split(empty_portal, split):
    folder = DATASETS / "signals"
    files = served(empty_portal, folder, "pain", split)
    signals = {f"signals/{p.name}": p.read_bytes() for p in folder.glob(f"pain/{split}/signals/*")}
    assert len(signals) == 12
    assert {name: files.pop(name) for name in signals} == signals
    assert len(files) == (12 if split == "train" else 0)
    assert len(as_the_baselines_read(folder)[0].train.ids) == 12


def test_companions_are_served_under_names_that_tell_no_label(empty_portal, tmp_path):
    files = {"labels.csv": TABLE, "features/all.csv": TABLE}
    for number, (clip, label) in enumerate(LABELS.items()):
        files |= {
            f"{label}/{clip}.avi": number,
            f"{label}/{clip}.txt": "I am so happy today.",
            f"features/vgg/{label}/{clip}_{label}_fc7.npy": npy(np.full((2, 3), number / 10)),
        }
    folder = tmp_path / "set"
    lay_out(folder / "emotiw/test", files)
    names = served(empty_portal, folder, "emotiw", "test")
    patterns = ("{0}/{0}.avi", "transcripts/{0}.txt", "features/vgg/{0}_fc_7.npy")
    assert set(names) == {pattern.format(clip) for pattern in patterns for clip in LABELS}
    admin = empty_portal.person("admin", organiser=True)
    assert "features/all.csv" in admin.text("/admin/c/fera2011/data")


def number_of(label):
    return scorer.preset("emotiw").classes.index(label)


@pytest.mark.parametrize(
    "leak",
    [
        {"transcripts/c.txt": "Fear\n"},
        {"signals/c.csv": TABLE},
        {"features/c.csv": "eda,bvp,kind\n0.1,0.2,Fear\n0.3,0.4,Fear\n"},
        {"features/c.npy": npy(np.array([number_of("Fear")]))},
        {
            f"signals/{c}.csv": f"eda,y\n0.1,{number_of(w)}\n0.2,{number_of(w)}"
            for c, w in LABELS.items()
        },
        {f"features/{c}.json": json.dumps({"fps": 25, "asked": w}) for c, w in LABELS.items()},
    ],
)
def test_no_companion_gives_a_test_label_away(empty_portal, tmp_path, leak):
    harmless = {f"signals/{clip}.csv": "eda,on\n0.1,2\n0.2,2\n" for clip in LABELS}
    lay_out(tmp_path / "set/emotiw/test", {"labels.csv": TABLE} | harmless | leak)
    with pytest.raises(scorer.Refused, match="holds its video's test labels"):
        empty_portal.load(folder=tmp_path / "set")


def test_no_companion_gives_the_labels_of_frames_away(empty_portal, tmp_path):
    def refuses(files):
        shutil.rmtree(test / "features", ignore_errors=True)
        lay_out(test / "features", files)
        with pytest.raises(scorer.Refused, match=r"holds its video's test labels.*SN001"):
            empty_portal.load(folder=folder)

    folder = shutil.copytree(DATASETS / "disfa-video-names", tmp_path / "set")
    test = folder / "disfa/test"
    by_target = {path.name: path.read_text() for path in test.glob("*/SN*/*")}
    table = scorer.load_truth("disfa", test).labels("SN001")
    header = ",".join(scorer.preset("disfa").targets)
    rows = "".join(f"0.5,{','.join(map(str, row))}\n" for row in table)
    refuses({"SN001_au12.txt": by_target["SN001_au12.txt"]})
    refuses({name.replace("au", "AU"): text for name, text in by_target.items()})
    refuses({"SN001.csv": f"yaw,{header}\n{rows}"})
    refuses({"SN001.npy": npy(table)})
    lay_out(test / "features", {"SN001.npy": npy(5 - table)})
    assert "features/SN001.npy" in served(empty_portal, folder, "disfa", "test")


@pytest.mark.parametrize(
    ("name", "asked"),
    [
        ("emotiw/test/features/{}.mat", "features/ID.mat in the emotiw test set"),
        ("emotiw/test/signals/{}.csv", "signals/ID.csv in the emotiw test set"),
        ("extras/test/all.pkl", "the extra file all.pkl"),
    ],
)
def test_files_that_could_hide_test_labels_are_served_only_if_vouched_for(
    empty_portal, tmp_path, name, asked
):
    files = {"emotiw/test/labels.csv": TABLE, "emotiw/train/labels.csv": "video,label\nx,Sad\n"}
    files |= {"emotiw/train/features/x.h5": "open"}
    files |= {name.format(clip): f"eda,cue\n0.1,{clip}\n" for clip in LABELS}
    folder = lay_out(tmp_path / "set", files)
    refusal = empty_portal.command("import", folder, "--yes")
    assert (refusal.exit_code, refusal.stderr.count("\n- ")) == (1, 1)
    assert asked in refusal.stderr
    assert empty_portal.guest().get("/c/fera2011").status_code == 404
    assert empty_portal.command("import", folder, "--accept-unchecked").exit_code == 0
    assert "Nothing was changed" in empty_portal.command("import", folder).stdout
