import wave

import av
import numpy as np
import pytest

from baseline.errors import BaselineError
from baseline.video import count_frames, gray_frames
from tests.baseline.support import drawn, write_video


@pytest.fixture(scope="module")
def frames():
    # A width that decoders pad, so that a row's stride is not its length.
    return [np.ascontiguousarray(frame[:, :350]) for frame in drawn(0, 7)[0]]


@pytest.mark.parametrize(
    ("name", "codec", "pixel_format"),
    [
        ("a.avi", "mpeg4", "yuv420p"),
        ("a.avi", "mjpeg", "yuvj422p"),
        ("a.avi", "rawvideo", "bgr24"),
        ("a.mkv", "ffv1", "yuv420p10le"),
        ("a.mp4", "libx264", "yuv420p"),
        ("a.mpg", "mpeg2video", "yuv420p"),
        ("take: 1.mov", "png", "rgb24"),
    ],
)
def test_every_codec_gives_the_same_pictures(tmp_path, frames, name, codec, pixel_format):
    path = write_video(tmp_path / name, frames, codec, pixel_format)
    decoded = np.array(list(gray_frames(path)))
    assert count_frames(path) == len(decoded) == 7
    assert np.corrcoef(decoded.ravel(), np.ravel(frames))[0, 1] > 0.99


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_phones_rotation_and_mirroring_are_applied(tmp_path, frames, turns, mirrored):
    stored = np.rot90(np.fliplr(frames[0]) if mirrored else frames[0], -turns).copy()
    with av.open(str(path := tmp_path / "phone.mp4"), "w") as container:
        stream = container.add_stream("mpeg4", 25)
        stream.height, stream.width = stored.shape
        stream.set_display_rotation(90 * turns, hflip=mirrored)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(stored, "gray")))
        container.mux(stream.encode())
    assert np.corrcoef(next(gray_frames(path)).ravel(), frames[0].ravel())[0, 1] > 0.99


def test_a_title_that_is_not_utf_8_is_no_obstacle(tmp_path, frames):
    path = write_video(tmp_path / "a.avi", frames)
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"L\xe9vf"))
    assert count_frames(path) == 7


def test_pyav_19_is_not_given_the_argument_that_it_dropped(tmp_path, frames, monkeypatch):
    path, real_open = write_video(tmp_path / "a.avi", frames), av.open
    monkeypatch.setattr(av, "__version__", "19.1.0")
    monkeypatch.setattr(av, "open", lambda file, mode="r": real_open(file, mode))
    assert count_frames(path) == 7


@pytest.mark.parametrize("kept", [0, 100, 0.7])
def test_a_cut_off_file_is_refused(tmp_path, frames, kept):
    path = write_video(tmp_path / "cut.avi", frames)
    whole = path.read_bytes()
    path.write_bytes(whole[: int(kept * len(whole)) if kept < 1 else kept])
    with pytest.raises(BaselineError, match=r"cut\.avi cannot be read as a video.*intact copy"):
        count_frames(path)


def test_a_cut_in_the_sound_of_a_real_file_is_refused(tmp_path, shared):
    whole = (shared / "faces/videos/s1_an_1.avi").read_bytes()
    (path := tmp_path / "cut.avi").write_bytes(whole[: len(whole) // 2])
    with pytest.raises(BaselineError, match="cut off or damaged after frame 8"):
        count_frames(path)


def test_sound_alone_and_an_absent_file_are_refused(tmp_path):
    with wave.open(str(tmp_path / "sound.avi"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(1600))
    with pytest.raises(BaselineError, match="no video stream"):
        count_frames(tmp_path / "sound.avi")
    with pytest.raises(BaselineError, match="No such file"):
        count_frames(tmp_path / "absent.avi")
