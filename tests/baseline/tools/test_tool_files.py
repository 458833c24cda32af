"""Made-up files in the shape of each tool's; the tools' real files are in test_real_files.py."""

import math

import pytest

from baseline.errors import BaselineError
from baseline.tools.file import read_tool_file

CERT = """
Directory: clips
File|Left Eye Imp X|Y|Right Eye Imp X|Y|Nose Imp X|Y|(AU 12) Lip Corner Pull|AU 12 Left|\
(AU 1) Inner Brow Raise|Distress Brow (1, 1+4)|Yaw|Smile Detector|Sad (v3)
C:\\a.avi:1|40|14|10|54|NaN|NaN|0.5|9|-1.5|9|3|2.5|0.25
C:\\a.avi:2|NaN|NaN|NaN|NaN|NaN|NaN|NaN|NaN|NaN|NaN|NaN|NaN|NaN
C:\\a.avi:5|40|14|10|54|NaN|NaN|1.5|9|-0.5|9|4|3.5|0.75
""".replace("|", "\t")
FACET = """#Study : AU12 pilot

StimulusName|EventSource|Timestamp|FrameNo|NoOfFaces|Joy Evidence|Joy Intensity|AU1 Evidence|\
AU43 Evidence|Yaw Degrees
a|ET|1
a|Emotient FACET|2|-1|1|9|0|9|9|9
a|Emotient FACET|3|0|1|0.5|0|1|2|3
a|ET|4|1|1|9|0|9|9|9
a|Emotient FACET|5|1|-1|||||
a|ET;Emotient FACET|6|2|0|0|0|0|0|0
b|Emotient FACET|7|0|1|1.5|0|4|5|6
""".replace("|", "\t")
OPENFACE = """frame, face_id, success, pose_Rx, pose_Ry, pose_Rz, AU01_r, AU12_r, AU12_c, AU28_c
1, 0, 1, 0.1, 0.2, 0.3, 1.5, 2.5, 1, 0
2, 0, 0, 0.0, 0.0, 0.0, 0.0, 0.0, 0, 0
3, 0, 1, 0.1, 0.2, 0.3, 0.5, 0.5, 0, 1
"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **options):
        (tmp_path / "a.csv").write_bytes(text.encode(encoding))
        return read_tool_file(tmp_path / "a.csv", **options)

    return read


def seen(channels):
    """Frames with a face, and each channel's values in them."""
    series = {"frame": channels.frames, **channels.series}
    return {name: values[channels.has_face].tolist() for name, values in series.items()}


def test_cert(read):
    file = read(CERT)
    assert file.tool.name == "CERT"
    assert seen(file.channels) == {
        "frame": [0, 4],
        "AU1": [-1.5, -0.5],
        "AU12": [0.5, 1.5],
        "smile": [2.5, 3.5],
        "yaw": [3, 4],
        "eye_distance": [50, 50],
        "sadness": [0.25, 0.75],
    }
    assert file.notes == ["frames with no face: 1", "frames skipped: 2"]
    assert {"AU2", "pitch"} < set(file.lacking)


def test_facet_drops_eye_tracker_rows_and_joins_stimuli(read):
    file = read(FACET)
    assert file.channels.has_face.tolist() == [True, False, False, True]
    assert seen(file.channels) == {
        "frame": [0, 3],
        "AU1": [1, 4],
        "AU43": [2, 5],
        "yaw": [3, 6],
        "joy": [0.5, 1.5],
    }


def test_facet_with_shortened_names_is_not_taken_for_py_feat(read):
    file = read(FACET.replace(" Evidence", "").replace(" Degrees", ""))
    assert file.tool.name == "FACET"
    assert seen(file.channels) == seen(read(FACET).channels)


def test_openface_keeps_presence_apart_from_intensity(read):
    file = read(OPENFACE)
    assert seen(file.channels) == {
        "frame": [0, 2],
        "AU1": [1.5, 0.5],
        "AU12": [2.5, 0.5],
        "yaw": [math.degrees(0.2)] * 2,
        "pitch": [math.degrees(0.1)] * 2,
        "roll": [math.degrees(0.3)] * 2,
    }
    assert seen(file.presence) == {"frame": [0, 2], "AU12": [1, 0], "AU28": [0, 1]}


@pytest.mark.parametrize(
    ("columns", "angle", "options", "degrees"),
    [
        ("a,b", 12, {}, 12),
        ("a,b", 2, {}, 2),
        ("a,b", 0.5, {}, math.degrees(0.5)),
        ("a,b", 0.5, {"pose_unit": "degrees"}, 0.5),
        ("Z,FrameHeight", 2, {}, math.degrees(2)),
        ("FaceRectWidth,b", 0.5, {}, 0.5),
        ("Y,Z", 12, {}, 12),
    ],
)
def test_py_feat_pose_is_in_degrees(read, columns, angle, options, degrees):
    file = read(f"AU01,Yaw,{columns},Happy,frame\n0.5,{angle},1,1,0.25,0\n", **options)
    assert seen(file.channels) == {"frame": [0], "AU1": [0.5], "yaw": [degrees], "joy": [0.25]}


@pytest.mark.parametrize("blendshape", ["_neutral", "X_neutral"])
def test_py_feat_2_has_an_emotion_and_a_blendshape_called_neutral(read, blendshape):
    file = read(
        f"Pitch,X,Y,Z,AU01,Neutral,Happy,Sad,valence,mesh_x_0,{blendshape},browDownLeft,"
        "FrameHeight,input,frame,approx_time,Identity\n"
        "0,1,2,3,0.5,0.6,0.3,0.1,0.2,99,0.001,0.4,576,a.avi,0,00:00,Person_0\n"
    )
    expected = {"AU1": [0.5], "pitch": [0], "neutral": [0.6], "joy": [0.3], "sadness": [0.1]}
    assert seen(file.channels) == {"frame": [0], **expected}


def test_the_main_face_is_followed_when_another_looms(read):
    file = read(
        "frame,FaceRectX,FaceRectY,FaceRectWidth,AU01\n"
        "0,500,9,80,0.9\n0,100,9,90,0.1\n10,101,9,90,0.2\n10,500,9,95,0.9\n20,102,9,90,0.3\n30,,,,\n"
    )
    assert seen(file.channels) == {"frame": [0, 10, 20], "AU1": [0.1, 0.2, 0.3]}
    assert "the main one is kept: 2" in file.notes[0]


@pytest.mark.parametrize("spell", [str, str.upper, str.lower, str.swapcase])
def test_eye_distance_is_in_pixels_not_millimetres(read, spell):
    scales = {"x": 1, "y": 0.75, "X": 7, "Y": 7, "Z": 7}
    points = {f"{axis}_{n}": scale * n for axis, scale in scales.items() for n in range(68)}
    file = read(spell(",".join(["AU01_r", *points])) + f"\n1,{str([*points.values()])[1:-1]}")
    assert file.channels.series["eye_distance"].tolist() == [7.5]
    assert file.notes == ["no frame numbers, so rows are taken as consecutive frames"]


def test_still_images_count_as_frames(read):
    py_feat = read("AU01,input,frame\n0.1,a.jpg,0\n0.2,b.jpg,0\n")
    cert = read("File\t(AU 1) Inner Brow Raise\na.png\t0.1\nb.png\t0.2\n")
    assert seen(py_feat.channels) == seen(cert.channels) == {"frame": [0, 1], "AU1": [0.1, 0.2]}


def test_py_feats_frame_column_may_be_the_index_too(read):
    file = read("frame,AU01,input,frame\n0,0.1,a.avi,0\n2,0.2,a.avi,2\n")
    assert seen(file.channels) == {"frame": [0, 2], "AU1": [0.1, 0.2]}


def test_an_empty_cell_is_a_gap_in_its_channel_alone(read):
    file = read("frame,AU01,Yaw,Roll\n0,0.1,10,\n1,0.2,,\n2,0.3,30,\n")
    assert list(file.channels.series) == ["AU1", "yaw"]
    assert file.channels.at(file.channels.frames, ["yaw"]).tolist() == [[10, 20, 30]]


HEADER, *ROWS = OPENFACE.splitlines(keepends=True)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (OPENFACE.replace(", ", ";").replace(".", ",").replace("\n", "\r\n"), "utf-8-sig"),
        (OPENFACE.replace(", ", "\t"), "utf-16"),
        (OPENFACE.replace("\n", ",,\r"), "utf-8"),
        ("Résumé of AU12,,\n\n" + OPENFACE + ",,,\n# end\n", "cp1252"),
        ('"' + OPENFACE.strip().replace(", ", '","').replace("\n", '"\n"') + '"', "utf-8"),
        (HEADER + "".join(reversed(ROWS)), "utf-8"),
        ("".join(HEADER + row for row in ROWS), "utf-8"),
        ("," + HEADER + "".join(f"{n},{row}" for n, row in enumerate(ROWS)), "utf-8"),
        (OPENFACE.replace("2, 0, 0, 0.0", "2, 0, FALSE, #N/A").upper(), "utf-8"),
    ],
    ids=["semicolons", "utf16", "mac", "title", "quoted", "reversed", "appended", "index", "words"],
)
def test_a_file_saved_again_reads_the_same(read, text, encoding):
    assert seen(read(text, encoding).channels) == seen(read(OPENFACE).channels)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header names action units"),
        ("frame, success, pose_Rx\n1, 1, 0.5\n", "no header names action units"),
        (HEADER, "no frames"),
        (OPENFACE.replace(".", ","), "line 2: 15 cells under a header of 10"),
        (OPENFACE.replace("2.5", "2.500.000"), "line 2: AU12_r is '2.500.000'"),
        (OPENFACE.replace("\n3,", "\n,"), "line 4: the frame is missing"),
        (OPENFACE.replace("\n3,", "\n#REF!,"), "line 4: frame is '#REF!'"),
        (OPENFACE.replace("\n3,", "\n2.5,"), "line 4: the frame is 2.5"),
        (OPENFACE.replace("\n3,", "\n9e12,"), "line 4: the frame is 9e"),
        (OPENFACE.replace("AU01_r", "AU12_r"), "more than one column is called AU12_r"),
        (CERT.replace("a.avi:5", "b.avi:1"), "line 6: .*b.avi follows .*a.avi"),
        (OPENFACE.replace(", 2.5", ', "2.5', 1), "line 2: AU12_r is"),
        (CERT + "Total\n", "line 7: File is 'Total'"),
    ],
)
def test_refusals_name_the_cause(read, text, cause):
    with pytest.raises(BaselineError, match=cause):
        read(text)
