import pytest

import scorer
from baseline.errors import BaselineError
from baseline.tools.convert import convert_folder
from baseline.tools.folder import read_tool_folder

PY_FEAT = "frame,AU01,AU12\n0,0.2,0.9\n2,0.9,0.9\n5,,\n6,0.6,0.1\n"
OPENFACE = (
    "frame, success, AU01_r, AU01_c, AU02_r, AU04_c\n1, 1, 0.4, 1, 0.5, 0\n2, 1, 3, 0, 2, 1\n"
)


@pytest.fixture
def folder(tmp_path):
    def folder(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return tmp_path

    return folder


def manifest(**frames):
    return scorer.Manifest(scorer.preset("au"), tuple(frames), tuple(frames.values()))


def test_skipped_faceless_and_trailing_frames(folder):
    done = convert_folder(folder({"a.csv": PY_FEAT}), manifest(a=9))
    assert done.labels["a"][:, 0].tolist() == [0, 1, 1, 1, 0, 0, 1, 1, 1]
    assert done.confidences["a"][:, 0] == pytest.approx(
        [0.2, 0.55, 0.9, 0.825, -1, -1, 0.6, 0.6, 0.6]
    )
    assert done.labels["a"].any(axis=0).nonzero()[0].tolist() == [0, 6]
    assert "AU18" in done.lacking
    assert len(done.lacking) == 10
    assert done.notes[0] == "threshold: active where py-feat's probability is above 0.5 (AU1, AU12)"
    assert done.notes[2:] == [
        "frames with no face: a (1)",
        "frames skipped: a (3)",
        "frames after the file's end, which repeat its last: a (2)",
    ]


@pytest.mark.parametrize(
    ("threshold", "labels", "rules"),
    [
        (None, [[1, 0, 0], [0, 1, 1]], ["flag is 1 (AU1, AU4)", "intensity is above 1 (AU2)"]),
        (2.5, [[0, 0, 0], [1, 0, 1]], ["above 2.5 (AU1, AU2)", "flag is 1 (AU4)"]),
    ],
)
def test_presence_decides_unless_a_threshold_is_given(folder, threshold, labels, rules):
    done = convert_folder(folder({"a.csv": OPENFACE}), threshold=threshold)
    assert done.labels["a"][:, :3].tolist() == labels
    assert done.confidences["a"][:, :3].tolist() == [[0.4, 0.5, 0], [3, 2, 1]]
    assert all(map(str.endswith, done.notes, rules))


def test_a_tool_that_skips_frames_may_stop_one_step_early(folder):
    done = convert_folder(folder({"a.csv": "frame,AU01\n0,1\n24,1\n48,1\n"}), manifest(a=72))
    assert done.labels["a"][:, 0].all()


def test_a_video_without_a_face_and_one_without_an_au(folder):
    files = {"a.csv": PY_FEAT, "b.csv": "frame,AU01\n0,\n1,\n", "c.csv": "frame,AU01\n0,1\n"}
    done = convert_folder(folder(files))
    assert done.labels["b"].tolist() == [[False] * 12] * 2
    assert "AU12 is lacking, and never marked active, in: c" in done.notes


def test_files_are_matched_to_videos_among_clutter(folder):
    root = folder(
        {
            "au/run/TEST_001.avi.csv": OPENFACE,
            "au/run/test_001_of_details.txt": "Input:test_001.avi\nAUs: 1\n",
            "au/run/._test_001.csv": "\0",
            "au/test_002/output.csv": OPENFACE,
            "emotion/test_001.csv": PY_FEAT,
        }
    )
    read = read_tool_folder(root)
    assert (read.tool.name, list(read.channels)) == ("OpenFace", ["test_001", "test_002"])
    assert read.ignored == ["run/test_001_of_details.txt"]
    assert list(read_tool_folder(root, ["test_002"]).files) == ["test_002"]
    assert read_tool_folder(root, ["test_001"], "emotion").tool.name == "py-feat"


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        ({}, {}, "file for any video"),
        ({"emotion/a.csv": PY_FEAT}, {}, "file for any video.*Ignored: emotion/a.csv"),
        (
            {"a.csv": PY_FEAT, "b.csv": ""},
            {"manifest": manifest(a=9, b=9)},
            "for b.*Ignored: b.csv",
        ),
        ({"a.csv": PY_FEAT}, {"manifest": manifest(a=6)}, r"a \(7 for 6\)"),
        ({"a.csv": PY_FEAT}, {"manifest": manifest(a=14)}, r"a \(frames 1 to 7 of 14\)"),
        ({"a.csv": "frame,AU01\n6,1\n7,1\n"}, {}, r"a \(frames 7 to 8 of 8\)"),
        ({"a.csv": "frame_idx,au_1,au_1_intensity\n0,0,0.1\n"}, {}, "LibreFace"),
        ({"a.csv": "frame,au_1_score\n0,0.1\n"}, {}, "file for any video"),
        ({"a.csv": "frame,AU1\n0,0.7\n1,3\n"}, {}, "line 3: AU1 is 3, but .* probabilities"),
        ({"a.csv": PY_FEAT, "b.csv": "frame,AU01,Z\n0,1,1\n"}, {}, "b.csv is py-feat 2's"),
        ({"a.csv": PY_FEAT, "a.txt": PY_FEAT}, {}, "two files or keys for one video"),
        ({"a.csv": PY_FEAT, "b.csv": OPENFACE}, {}, "a.csv is py-feat's, b.csv is OpenFace's"),
        ({"a.csv": "AU01\nx\n", "b.csv": "AU01\n"}, {}, "a.csv, line 2.*\n.*b.csv: no frames"),
        ({}, {"manifest": scorer.Manifest(scorer.preset("emotion"), ("a",))}, "emotion"),
        ({}, {"threshold": float("nan")}, "finite"),
    ],
)
def test_refusals(folder, files, options, cause):
    with pytest.raises(BaselineError, match=cause):
        convert_folder(folder(files), **options)


def test_all_files_of_a_folder_have_their_angles_in_one_unit(folder):
    files = {f"{name}.csv": f"frame,AU01,Yaw\n0,1,{yaw}\n" for name, yaw in (("a", 1), ("b", 20))}
    channels = read_tool_folder(folder(files)).channels
    assert [own.series["yaw"][0] for own in channels.values()] == [1, 20]
