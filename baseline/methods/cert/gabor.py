"""CERT's bank of 72 Gabor filters, and the feature vectors that the AU detectors read."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft

FACE_SIZE = 96
ORIENTATIONS = 8
WAVELENGTHS = tuple(2 * 2 ** (step / 2) for step in range(9))  # pixels a cycle, 2 to 32
FILTERS = len(WAVELENGTHS) * ORIENTATIONS
GRID = 12  # a feature is one filter's mean magnitude in one cell of a GRID x GRID division
FEATURES = FILTERS * GRID * GRID

_SIGMA = 0.5  # of the envelope, in wavelengths: a bandwidth of just over an octave
_REACH = 3  # a kernel's radius, in sigmas
_FEATURE_STEP = 2  # magnitudes are smooth, so a cell's mean needs only every second pixel
_POOL = np.repeat(np.eye(GRID, dtype=np.float32), FACE_SIZE // _FEATURE_STEP // GRID, axis=1)


def kernels() -> list[NDArray[np.complex128]]:
    """Give the filters as plain kernels: finest scale first, each from 0 to 157.5 degrees."""
    angles = np.pi * np.arange(ORIENTATIONS) / ORIENTATIONS
    return [_kernel(wavelength, angle) for wavelength in WAVELENGTHS for angle in angles]


def magnitudes(face: np.ndarray, step: int = 1) -> NDArray[np.float32]:
    """Convolve a grey 96x96 face with each of `kernels()`, wrapping at its border: 72x96x96.

    With `step`, a divisor of 96, only every step-th row and column is computed.
    """
    side = FACE_SIZE // step
    spectrum = fft.fft2(np.asarray(face, np.float32)) / step**2
    result = np.empty((len(WAVELENGTHS), ORIENTATIONS, side, side), np.float32)
    for responses, out in zip(_frequency_responses(), result, strict=True):
        filtered = responses * spectrum  # a scale at a time fits the processor's cache
        if step > 1:  # folding a spectrum onto itself samples its image
            filtered = filtered.reshape(-1, step, side, step, side).sum(axis=(1, 3))
        np.abs(fft.ifft2(filtered, overwrite_x=True), out=out)
    return result.reshape(FILTERS, side, side)


def features(face: np.ndarray) -> NDArray[np.float32]:
    """Give a unit vector of `FEATURES` numbers for a grey 96x96 face.

    Every filter is scaled to the same length, so brightness and contrast have no effect and the
    strong coarse scales do not drown the fine ones. A blank face gives zeros.
    """
    cells = (_POOL @ magnitudes(face - face.mean(), _FEATURE_STEP) @ _POOL.T).reshape(FILTERS, -1)
    lengths = np.linalg.norm(cells, axis=1, keepdims=True) * np.sqrt(FILTERS)
    return np.asarray(cells / np.where(lengths > 0, lengths, 1), np.float32).ravel()


def _kernel(wavelength: float, angle: float) -> NDArray[np.complex128]:
    sigma = _SIGMA * wavelength
    radius = round(_REACH * sigma)
    y, x = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    envelope = np.exp(-(x**2 + y**2) / (2 * sigma**2))
    wave = np.exp(2j * np.pi * (x * np.cos(angle) + y * np.sin(angle)) / wavelength)
    return np.asarray(wave * envelope / envelope.sum())


@cache
def _frequency_responses() -> NDArray[np.complex64]:
    wrapped = np.zeros((FILTERS, FACE_SIZE, FACE_SIZE), complex)
    for image, kernel in zip(wrapped, kernels(), strict=True):
        places = (np.arange(len(kernel)) - len(kernel) // 2) % FACE_SIZE
        np.add.at(image, np.ix_(places, places), kernel)  # the widest kernels overlap themselves
    responses = np.asarray(fft.fft2(wrapped), np.complex64)
    return responses.reshape(len(WAVELENGTHS), ORIENTATIONS, FACE_SIZE, FACE_SIZE)
