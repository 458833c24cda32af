"""The Gabor bank against an OpenCV loop, and EDVA against a `polyfit` loop, on one core."""

from collections.abc import Iterator

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from baseline.channels import PAPER_CHANNELS, Channels
from baseline.edva import WINDOWS, edva
from baseline.methods.cert import gabor
from benchmarks.harness import Row, duration, race, seconds_of


def polyfit_edva(signal: np.ndarray) -> list[float]:
    """EDVA of one channel, straight from its definition. The tests use it as their oracle."""

    def leading(values: np.ndarray, degree: int) -> float:
        return np.polyfit(np.arange(len(values)), values, degree)[0] if len(values) > degree else 0

    measures = [signal.mean(), leading(signal, 1)]
    for width in (min(width, len(signal)) for width in WINDOWS):
        windows = [signal[start : start + width] for start in range(len(signal) - width + 1)]
        accelerations = [2 * leading(window, 2) for window in windows]
        measures += [max(window.mean() for window in windows)]
        measures += [max(leading(window, 1) for window in windows)]
        measures += [max(accelerations), min(accelerations)]
    return measures


def race_gabor(face: np.ndarray) -> Row:
    # The plain side gets every fair advantage: float32, no padding, kernels made beforehand.
    parts = [(k.real.astype(np.float32), k.imag.astype(np.float32)) for k in gabor.kernels()]

    def plain() -> list[np.ndarray]:
        return [cv2.magnitude(*(cv2.filter2D(face, -1, part) for part in pair)) for pair in parts]

    # OpenCV mirrors the border where the bank wraps it, so compare where neither reaches.
    inside = np.s_[: -gabor.ORIENTATIONS, 34:-34, 34:-34]
    np.testing.assert_allclose(gabor.magnitudes(face)[inside], np.array(plain())[inside], atol=1e-3)
    what = "72 Gabor filters on a 96x96 face, against `cv2.filter2D`"
    return race(what, lambda: gabor.magnitudes(face), plain, target=4, repeats=25)


def race_edva(signals: np.ndarray) -> Row:
    series = dict(zip(PAPER_CHANNELS, signals, strict=True))
    channels = Channels.of_every_frame(series, np.ones(signals.shape[1]))

    def plain() -> list[list[float]]:
        return [polyfit_edva(signal) for signal in signals]

    np.testing.assert_allclose(list(edva(channels).values()), plain(), atol=1e-9)
    what = f"EDVA of 25 channels of {signals.shape[1]} frames, against `numpy.polyfit`"
    return race(what, lambda: edva(channels), plain, target=20, repeats=5)


def measure() -> Iterator[Row]:
    random = np.random.default_rng(0)
    faces = random.uniform(0, 255, (100, gabor.FACE_SIZE, gabor.FACE_SIZE)).astype(np.float32)
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1):
            yield race_gabor(faces[0])
            gabor.features(faces[0])
            each = seconds_of(lambda: list(map(gabor.features, faces))) / len(faces)
            yield Row("Gabor feature vector of one face", duration(each))
            yield race_edva(random.normal(size=(len(PAPER_CHANNELS), 75)))
    finally:
        cv2.setNumThreads(threads)
