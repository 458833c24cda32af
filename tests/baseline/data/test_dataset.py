"""How the rows of other challenges' labels are matched to media."""

import pytest

import scorer
from baseline.data.dataset import find_tracks
from baseline.errors import BaselineError
from baseline.video import Clip
from tests.baseline.support import BLANK, load, write_video

VA = "valence,arousal\n" + "0.1,0.2\n" * 3


@pytest.fixture
def lay_out(tmp_path):
    def lay_out(track, files):
        for name, text in files.items():
            (path := tmp_path / track / "train" / name).parent.mkdir(parents=True, exist_ok=True)
            if name.endswith((".avi", ".MTS")):
                write_video(tmp_path / "blank.avi", [BLANK] * 3).rename(path)
            else:
                path.write_text(text)
        return load(tmp_path, track)[0].train

    return lay_out


def test_two_people_share_a_video_and_crops_are_one(lay_out, tmp_path):
    files = {"x/x.MTS": "", "x/x_left.txt": VA, "x/x_right.txt": VA, "y.txt": VA}
    split = lay_out("abaw-va", files | {"y/00001.jpg": "", "y/00003.jpg": "", "z.avi": ""})
    folder = tmp_path / "abaw-va" / "train"
    assert split.clips == {
        "x_left": Clip(folder / "x/x.MTS", "left"),
        "x_right": Clip(folder / "x/x.MTS", "right"),
        "y": Clip(folder / "y"),
    }
    assert split.ignored == ("z.avi",)


def test_a_coded_stretch_is_matched_by_frame_number(lay_out):
    names = ",".join(scorer.preset("bp4d").targets)
    rows = "".join(f"{frame}{',0' * 12}\n" for frame in (101, 102, 104))
    split = lay_out("bp4d", {"a.avi": "", "a.csv": f"frame,{names}\n{rows}"})
    assert split.frames_of_rows("a", 300).tolist() == [100, 101, 103]
    assert split.frames_of_rows("a", 102).tolist() == [100, 101, 101]
    split.check_length("a", 102)
    with pytest.raises(BaselineError, match="decodes to 90 frames, but its rows run to frame 104"):
        split.check_length("a", 90)


def test_rows_by_time_go_by_the_frame_rate(lay_out):
    rows = "".join(f"a;{time};0;0;0\n" for time in (0, 0.2, 0.4))
    split = lay_out(
        "avec2019", {"a.avi": "", "a.csv": f"name;timestamp;arousal;valence;liking\n{rows}"}
    )
    assert split.frames_of_rows("a", 20).tolist() == [0, 5, 10]


def test_rules_come_from_challenge_toml_or_the_folders_name(tmp_path):
    for name in ("emotion", "va", "disfa"):
        (tmp_path / name / "train").mkdir(parents=True)
    with pytest.raises(BaselineError, match=r"va has no rules.*\[tracks\.va\]"):
        find_tracks(tmp_path)
    (tmp_path / "challenge.toml").write_text(
        '[emotion]\nemotions = ["glad", "sad"]\n[tracks.va]\npreset = "abaw-va"\nmetric = "mse"\n'
    )
    found = {path.name: rules for path, rules in find_tracks(tmp_path).items()}
    assert (found["emotion"].classes, found["va"].metric) == (("glad", "sad"), "mse")
    assert found["disfa"] == scorer.preset("disfa")


def test_a_folder_of_frames_needs_one_image_for_each_row_by_time(lay_out):
    rows = "".join(f"a;{tenths / 10};0;0;0\n" for tenths in range(10))
    labels = f"name;timestamp;arousal;valence;liking\n{rows}"
    split = lay_out("avec2019", {"a/00001.jpg": "", "a.csv": labels})
    split.check_length("a", 10)
    with pytest.raises(BaselineError, match="25 images for 10 rows"):
        split.check_length("a", 25)
