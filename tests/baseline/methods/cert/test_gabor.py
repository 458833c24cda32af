import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from baseline.methods.cert import gabor

FACE = np.random.default_rng(0).integers(0, 256, (96, 96), np.uint8)


def test_magnitudes_equal_direct_convolution():
    found = gabor.magnitudes(FACE)
    assert found.shape == (72, 96, 96)
    assert found.dtype == np.float32
    for magnitudes, kernel in zip(found, gabor.kernels(), strict=True):
        padded = np.pad(FACE.astype(complex), len(kernel) // 2, mode="wrap")
        # Every fifth pixel, both borders among them, keeps the plain sums quick.
        patches = sliding_window_view(padded, kernel.shape)[::5, ::5]
        direct = np.abs(np.einsum("yxij,ij->yx", patches, kernel[::-1, ::-1]))
        np.testing.assert_allclose(magnitudes[::5, ::5], direct, atol=1e-4)


@pytest.mark.parametrize("step", [2, 3])
def test_a_step_samples_the_full_result(step):
    full = gabor.magnitudes(FACE)
    np.testing.assert_allclose(gabor.magnitudes(FACE, step), full[:, ::step, ::step], atol=1e-4)


@pytest.mark.parametrize(
    ("wavelength", "degrees", "scale", "orientation"),
    [(2, 0, 0, 0), (4, 22.5, 2, 1), (8, 135, 4, 6), (11.3, 157.5, 5, 7), (32, 90, 8, 4)],
)
def test_a_grating_excites_its_own_filter_most(wavelength, degrees, scale, orientation):
    y, x = np.mgrid[:96, :96]
    angle = np.radians(degrees)
    grating = np.cos(2 * np.pi * (x * np.cos(angle) + y * np.sin(angle)) / wavelength)
    assert gabor.magnitudes(grating)[:, 48, 48].argmax() == scale * 8 + orientation


def test_features_are_unit_vectors_blind_to_brightness_and_contrast():
    plain, dimmed, other = map(gabor.features, [FACE, FACE * 0.3 + 40, FACE.T])
    assert plain.shape == (gabor.FEATURES,)
    assert np.linalg.norm(plain) == pytest.approx(1)
    np.testing.assert_allclose(dimmed, plain, atol=1e-6)
    assert np.linalg.norm(other - plain) > 0.1


def test_features_keep_where_things_are():
    face = np.zeros((96, 96), np.uint8)
    face[18:22, 74:78] = 255
    cells = gabor.features(face).reshape(72, 12, 12).sum(axis=0)
    assert np.unravel_index(cells.argmax(), cells.shape) == (2, 9)


def test_a_blank_face_gives_zeros():
    assert not gabor.features(np.full((96, 96), 77, np.uint8)).any()
