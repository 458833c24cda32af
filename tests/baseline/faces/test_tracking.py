import csv
import weakref

import cv2
import numpy as np
import pytest

from baseline.faces import tracking
from baseline.faces.registration import LBP_FACE, Template
from baseline.video import gray_frames
from benchmarks.reference_features import find_eyes
from tests.baseline.support import BLANK, drawn, eye_errors, eyes_of

VIDEOS = (
    "s1_an_1.avi s1_di_1.avi s1_ha_1.avi bbaf2n.mpg brbk7n.mpg lbax4n.mpg lbbc2a.mpg lrwp9a.mpg"
)


@pytest.fixture(scope="module")
def portraits(shared):
    folder = shared / "faces" / "portraits"
    _, *rows = csv.reader((folder / "pupils.csv").read_text().splitlines())
    pupils = np.array([row[1:] for row in rows], float).view(complex)
    return [next(gray_frames(folder / row[0])) for row in rows], pupils


def test_portraits_are_registered_though_every_frame_is_a_cut(portraits):
    frames, pupils = portraits
    errors = eye_errors(eyes_of(frames), pupils)
    assert np.mean(errors < 0.15) >= 0.97
    assert np.median(errors) <= 0.05


@pytest.mark.parametrize(
    ("roll", "zoom", "size"),
    [
        (25, 1, (675, 675)),
        (-30, 1, (675, 675)),
        (0, 0.3, (200, 200)),
        (0, 0.4, (1280, 720)),
        (0, 2.5, (1920, 1080)),
    ],
)
def test_tilted_small_and_large_faces_are_found(portraits, roll, zoom, size):
    errors = []
    for frame, pupils in list(zip(*portraits, strict=True))[::9]:
        move = cv2.getRotationMatrix2D((337, 337), roll, zoom)
        move[:, 2] += np.divide(size, 2) - 337
        moved = pupils * complex(*move[:, 0]) + complex(*move[:, 2])
        errors += list(eye_errors(eyes_of([cv2.warpAffine(frame, move, size)]), moved[None]))
    assert max(errors) < 0.1


@pytest.mark.slow
@pytest.mark.parametrize("name", VIDEOS.split())
def test_tracking_stays_near_detection_in_every_frame(shared, name):
    frames = list(gray_frames(shared / "faces" / "videos" / name))
    tracked = eyes_of(frames)
    errors = eye_errors(tracked, eyes_of(frames, detect_every=1))
    assert np.median(errors) <= 0.03
    assert np.percentile(errors, 95) <= 0.10
    # The plain extractor shares no code with ours, and so would show a bias of both.
    plain = find_eyes(frames[-1])
    assert eye_errors(tracked[-1:], plain.view(complex).T) < 0.1


def test_dim_and_flickering_light_do_not_lose_the_face():
    frames, centres = drawn(5, 20)
    lit = [(frame * (0.2 + 0.03 * (n % 2))).astype(np.uint8) for n, frame in enumerate(frames)]
    assert abs(eyes_of(lit).mean(axis=1) - centres).max() < 5


def test_a_cut_triggers_detection_and_blank_frames_have_no_face():
    (first, centres), (second, later_centres) = drawn(1, 8), drawn(2, 8)
    shifted = [np.roll(frame, 70, axis=1) for frame in second]
    eyes = eyes_of([BLANK, *first, *shifted, BLANK, BLANK, *first], detect_every=100)
    truth = np.array([np.nan, *centres, *np.add(later_centres, 70), np.nan, np.nan, *centres])
    assert np.array_equal(np.isnan(eyes[:, 0]), np.isnan(truth))
    assert np.nanmax(abs(eyes.mean(axis=1) - truth)) < 5


def test_frames_before_the_first_detection_are_tracked_backwards(monkeypatch):
    frames, centres = drawn(3, 12)
    detect = tracking.detect_face

    def from_the_sixth(frame, thorough=True):
        return None if any(frame is early for early in frames[:5]) else detect(frame, thorough)

    monkeypatch.setattr(tracking, "detect_face", from_the_sixth)
    assert abs(eyes_of(frames).mean(axis=1) - centres).max() < 5


def test_flow_alone_does_not_keep_a_face_for_ever(monkeypatch):
    frame = drawn(3, 5)[0][0]
    faces = [tracking.detect_face(frame)]
    monkeypatch.setattr(tracking, "detect_face", lambda *_, **__: faces.pop() if faces else None)
    monkeypatch.setattr(tracking, "detect_eyes", lambda *_: None)
    found = np.isfinite(eyes_of([frame] * 100)[:, 0])
    assert found[: tracking.PATIENCE].all()
    assert not found[-10:].any()


def test_only_a_few_frames_are_in_memory_at_once():
    frame, alive = drawn(4, 5)[0][0], []

    def frames():
        for _ in range(120):
            alive.append(weakref.ref(fresh := frame.copy()))
            yield fresh

    held = [sum(ref() is not None for ref in alive) for _ in tracking.follow(frames(), 1000)]
    assert len(held) == 120
    assert max(held) <= tracking.HELD_FRAMES + 2


@pytest.mark.parametrize("template", [LBP_FACE, Template(60, 20, 25)])
def test_registration_puts_the_eyes_in_their_places(template):
    eyes = np.array([200 + 180j, 320 + 230j])
    frame = np.zeros((480, 640), np.uint8)
    for eye in eyes:
        cv2.circle(frame, (int(eye.real), int(eye.imag)), 20, 255, -1)
    face = template.cut(frame, eyes).astype(float)
    rows, columns = np.indices(face.shape)
    for side, expected in zip((-1, 1), template.eyes, strict=True):
        spot = face * (np.sign(columns - template.size / 2) == side)
        assert abs(np.average(columns + 1j * rows, weights=spot) - expected) < 0.1
