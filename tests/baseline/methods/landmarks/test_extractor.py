import cv2
import numpy as np
import pytest

from baseline.methods.landmarks import networks, runtime
from baseline.methods.landmarks.extractor import CHANNELS, LandmarkExtractor
from baseline.methods.landmarks.measuring import FaceMeter
from baseline.synth.drawing import Pose, draw
from baseline.synth.people import Person
from baseline.video import Clip
from tests.baseline.support import BLANK, PIXELS, eye_errors, fera, write_video

SMILE = CHANNELS.index("mouthSmileLeft")


@pytest.fixture
def extract(face_model):
    return lambda path, side=None: LandmarkExtractor(face_model).extract(Clip(path, side))


@pytest.fixture
def portrait(shared):
    def read(name, side=288):
        picture = cv2.imread(str(shared / f"faces/portraits/{name}.jpg"), cv2.IMREAD_GRAYSCALE)
        return cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)

    return read


def as_points(pairs):
    return np.ascontiguousarray(pairs, float).reshape(-1, 2, 2).view(complex)[..., 0]


@pytest.mark.parametrize("clip", ["01-01-03_01", "05-02-06_01"])
def test_the_command_agrees_with_mediapipe_and_skips_most_frames(
    shared, face_model, tmp_path, monkeypatch, clip
):
    measured, measure = [], FaceMeter.measure
    monkeypatch.setattr(FaceMeter, "measure", lambda *a: measured.append(1) or measure(*a))
    video = shared / f"faces/acted/{clip}.mp4"
    assert fera("features", video, "--method", "landmarks", "--out", tmp_path).exit_code == 0
    ours = np.load(tmp_path / f"{clip}.npz")
    table = np.genfromtxt(shared / f"models/expected-{clip}.csv", delimiter=",", names=True)
    theirs = np.array(table.tolist())
    assert table.dtype.names[5:] == CHANNELS[:52]
    errors = eye_errors(as_points(ours["eyes"]), as_points(theirs[:, 1:5]) - (0.5 + 0.5j))
    assert errors.max() < 0.03
    assert abs(ours["channels"][:, :52] - theirs[:, 5:]).mean() < 0.01
    assert len(measured) < len(theirs) / 2


def test_opencv_gives_what_litert_gives(shared, face_model, monkeypatch):
    rgb = cv2.imread(str(shared / "faces/portraits/001-smiling.jpg"), cv2.IMREAD_COLOR_RGB)
    usual = FaceMeter(networks.Networks(face_model)).measure(rgb)
    monkeypatch.setattr(runtime, "find_spec", lambda name: None)
    other = FaceMeter(networks.Networks(face_model)).measure(rgb)
    assert other.channels == pytest.approx(usual.channels, abs=0.01)


def test_one_frame_of_a_smile_and_frames_without_a_face_are_not_skipped(
    extract, portrait, tmp_path
):
    frames = [portrait("001-neutral")] * 20
    frames[3], frames[13] = portrait("001-smiling"), np.zeros_like(frames[0])
    arrays = extract(write_video(tmp_path / "a.avi", frames))
    assert np.flatnonzero(arrays["channels"][:, SMILE] > 0.3).tolist() == [3]
    assert np.flatnonzero(~arrays["found"]).tolist() == [13]


def test_a_video_without_a_face(extract, tmp_path):
    arrays = extract(write_video(tmp_path / "a.avi", [BLANK] * 3))
    assert np.isnan(arrays["channels"]).all()
    assert arrays["found"].tolist() == [False] * 3


def test_two_small_faces_are_told_by_side(extract, portrait, tmp_path):
    frame = np.full((720, 1280), 200, np.uint8)
    frame[200:488, 700:988] = portrait("001-smiling")
    frame[200:488, 980:1268] = portrait("002-neutral")
    video = write_video(tmp_path / "a.avi", [frame] * 3)
    left, right = (extract(video, side)["channels"][:, SMILE] for side in ("left", "right"))
    assert (left > 0.3).all()
    assert (right < 0.1).all()
    assert extract(video)["found"].all()


def test_a_folder_of_tight_crops_with_a_gap_is_a_video(extract, portrait, tmp_path):
    for number, name in ((1, "001-neutral"), (2, "001-neutral"), (5, "001-smiling")):
        cv2.imwrite(str(tmp_path / f"{number:05d}.jpg"), portrait(name)[95:207, 88:200])
    assert (extract(tmp_path)["channels"][:, SMILE] > 0.3).tolist() == [0, 0, 0, 1, 1]


@pytest.mark.parametrize("axis", range(3))
def test_pose_turns_the_way_that_the_head_does(face_model, axis):
    person, angles = Person.invent(np.random.default_rng(0)), []
    for degrees in (-15, 15):
        pose = Pose(*np.eye(3)[axis] * degrees, eye_distance=55, centre=180 + 120j)
        rgb = cv2.cvtColor(draw(person, {}, pose, PIXELS), cv2.COLOR_GRAY2RGB)
        angles.append(FaceMeter(networks.networks(face_model)).measure(rgb).channels[52:])
    change = angles[1] - angles[0]
    assert 10 < change[axis] < 35  # The drawn heads are flatter than real ones.
    assert abs(np.delete(change, axis)).max() < 6
