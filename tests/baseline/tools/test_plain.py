import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from baseline.errors import BaselineError
from baseline.tools.plain import read_plain_file, read_plain_table


@pytest.fixture
def read(tmp_path):
    def read(text, reader=read_plain_file):
        (tmp_path / "a.csv").write_text(text)
        return reader(tmp_path / "a.csv")

    return read


@pytest.mark.parametrize(
    "text",
    [
        "a,b\n0.5,1\n2,-3\n",
        "0.5,1\n2,-3\n",
        "5e-1  1.0 \n2  -3\n",
        "# from our network\n0.5\t1\n2\t-3\n",
        "My features\n\na;b\r\n0,5;1\r\n2;-3\r\n",
        ",a,b\n0,0.5,1\n1,2,-3\n",
        "a,remark,b\n0.5,seen,1\n2,,-3\n",
        ",0,1\n0,0.5,1\n1,2,-3\n",
        "0,1\n0.5,1\n2,-3\n",
        "frame,0,1\n2,2,-3\n1,0.5,1\n",
        '"","a","b"\n"1",0.5,1\n"2",2,-3\n',
        "video,Frame_idx,timestamp,a,b\nx,0,0.0,0.5,1\nx,1,0.04,2,-3\n",
    ],
)
def test_forms_of_one_table(read, text):
    channels = read(text)
    assert np.array(list(channels.series.values())).T.tolist() == [[0.5, 1], [2, -3]]
    assert channels.frames.tolist() == [0, 1]


@settings(max_examples=30)
@given(
    arrays(float, st.tuples(st.integers(1, 5), st.integers(1, 4)), elements=st.floats(-1e9, 1e9)),
    st.sampled_from(",; \t"),
)
def test_what_numpy_writes_is_read_back(tmp_path_factory, table, delimiter):
    np.savetxt(path := tmp_path_factory.mktemp("plain") / "a.txt", table, delimiter=delimiter)
    assert np.array(list(read_plain_file(path).series.values())).T.tolist() == table.tolist()


@pytest.mark.parametrize("empty", [",", "nan,nan"])
def test_a_row_without_numbers_is_a_frame_without_a_face(read, empty):
    channels = read(f"a,b\n1,2\n{empty}\n3,4\n")
    assert channels.frames[channels.has_face].tolist() == [0, 2]


def test_one_table_may_name_the_video_files(read):
    table = read("file,a\nx.mp4,1\ny.1,2\nx.mp4,3\n", read_plain_table)
    assert {video: own.series["a"].tolist() for video, own in table.items()} == {
        "x": [1, 3],
        "y.1": [2],
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows of numbers"),
        ("frame,a\n1,0\n1,2\n", "line 3: this frame already has a row"),
        ("frame,a\n0.5,0\n", "line 2: the frame is 0.5"),
        ("a,b\n1,2\n1,2,3\n", "line 3: 3 cells under a header of 2"),
        ("#DIV/0!,1\n2,3\n", "line 1: 0 is '#DIV/0!'"),
        ("video,a\nx,1\ny,2\n", "holds 2 videos"),
    ],
)
def test_refusals_name_the_cause(read, text, cause):
    with pytest.raises(BaselineError, match=cause):
        read(text)


def test_an_array_of_another_shape_is_refused(tmp_path):
    np.save(tmp_path / "a.npy", np.zeros((2, 3, 4)))
    with pytest.raises(BaselineError, match="no array of frames x channels"):
        read_plain_file(tmp_path / "a.npy")


def test_all_videos_of_one_table_count_their_frames_alike(read):
    table = read("video,frame,a\nx,0,1\nx,1,2\ny,1,3\ny,2,4\n", read_plain_table)
    assert [own.frames.tolist() for own in table.values()] == [[0, 1], [1, 2]]


def test_a_row_may_have_thousands_of_channels(tmp_path):
    np.savetxt(tmp_path / "a.txt", np.full((2, 4096), 0.5))
    assert len(read_plain_file(tmp_path / "a.txt").series) == 4096
