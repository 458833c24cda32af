"""The four tools' own files, against what pandas reads from them."""

import numpy as np
import pandas as pd
import pytest

from baseline.tools.file import read_tool_file

# How pandas reads the file; a column and its factor for some channels; what is lacking.
FILES = {
    "cert.txt": (
        {"sep": "\t", "skiprows": 2},
        {
            "AU10": ("(AU 10) Lip Raise", 1),
            "AU45": ("(AU 45) Blink/Eye Closure", 1),
            "smile": ("Smile Detector", 1),
            "pitch": ("Pitch", 1),
            "sadness": ("Sad (v3)", 1),
        },
        [],
    ),
    "facet.txt": (
        {"sep": "\t", "skiprows": 5},
        {"AU1": ("AU1 Evidence", 1), "yaw": ("Yaw Degrees", 1), "joy": ("Joy Evidence", 1)},
        ["AU45", "smile"],
    ),
    "openface.csv": (
        {"skipinitialspace": True},
        {"AU1": ("AU01_r", 1), "AU45": ("AU45_r", 1), "pitch": ("pose_Rx", 180 / np.pi)},
        ["AU18", "AU24", "AU28", "smile"],
    ),
    "py-feat.csv": (
        {},
        {"AU12": ("AU12", 1), "roll": ("Roll", 1), "joy": ("happiness", 1)},
        ["AU18", "AU45", "smile"],
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_channels_equal_the_columns(shared, name):
    options, columns, lacking = FILES[name]
    path = shared / "tool-outputs" / name
    file, table = read_tool_file(path), pd.read_csv(path, **options)
    assert file.lacking == lacking
    for channel, (column, factor) in columns.items():
        np.testing.assert_allclose(file.channels.series[channel], table[column] * factor)


@pytest.mark.parametrize(
    ("name", "tool", "last_frame", "faces", "eye_distance"),
    [
        ("cert.txt", "CERT", 7963, 26, 91.8),
        ("facet.txt", "FACET", 518, 304, 106.6),
        ("openface.csv", "OpenFace", 99, 100, 48.4),
        ("py-feat.csv", "py-feat", 39, 40, 183.6),
    ],
)
def test_frames_faces_and_eyes(shared, name, tool, last_frame, faces, eye_distance):
    file = read_tool_file(shared / "tool-outputs" / name)
    assert file.tool.name == tool
    assert file.channels.frames[[0, -1]].tolist() == [0, last_frame]
    assert file.channels.has_face.sum() == faces
    assert file.channels.series["eye_distance"][0] == pytest.approx(eye_distance, abs=0.05)


@pytest.mark.parametrize("name", FILES)
def test_saved_again_with_semicolons_and_decimal_commas(shared, tmp_path, name):
    path = shared / "tool-outputs" / name
    pd.read_csv(path, **FILES[name][0]).to_csv(tmp_path / name, sep=";", decimal=",")
    clean, again = read_tool_file(path).channels, read_tool_file(tmp_path / name).channels
    assert list(again.series) == list(clean.series)
    np.testing.assert_array_equal(again.frames, clean.frames)
    np.testing.assert_allclose(list(again.series.values()), list(clean.series.values()))


def test_the_roll_of_py_feat_0_6_is_the_tilt_of_the_eyes(shared):
    path = shared / "tool-outputs" / "py-feat.csv"
    table, roll = pd.read_csv(path), read_tool_file(path).channels.series["roll"]
    tilt = np.arctan2(table["y_45"] - table["y_36"], table["x_45"] - table["x_36"])
    assert np.corrcoef(roll, tilt)[0, 1] > 0.85
