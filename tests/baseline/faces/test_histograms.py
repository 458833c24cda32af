import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from skimage.feature import local_binary_pattern

from baseline.faces.detection import detect_face
from baseline.faces.histograms import bin_of_pattern, histograms, patterns
from baseline.faces.registration import LBP_FACE
from baseline.video import gray_frames

METHODS = {10: "uniform", 59: "nri_uniform"}


def exact_ties(face):
    """Pixels that a diagonal neighbour equals, which scikit-image decides by rounding error."""
    padded = np.pad(face.astype(int), 1)

    def step(down, right):
        return np.roll(padded, (-down, -right), (0, 1))[1:-1, 1:-1] - face

    diagonals = [(down, right) for down in (-1, 1) for right in (-1, 1)]
    return np.any([(step(d, r) == 0) & (step(d, 0) == -step(0, r)) for d, r in diagonals], axis=0)


@given(arrays(np.uint8, (12, 9), elements=st.integers(0, 255), fill=st.nothing()))
def test_patterns_equal_scikit_images_but_for_exact_ties(face):
    differs = patterns(face) != local_binary_pattern(face, 8, 1)
    assert not (differs & ~exact_ties(face)).any()


@pytest.mark.parametrize("bins", METHODS)
def test_histograms_of_real_faces_equal_scikit_images(shared, bins):
    folder = shared / "faces"
    for path in [*sorted(folder.glob("videos/*")), *sorted(folder.glob("portraits/*.jpg"))[:8]]:
        frame = next(gray_frames(path))
        face = LBP_FACE.cut(frame, detect_face(frame).eyes)
        theirs = local_binary_pattern(face, 8, 1, METHODS[bins]).astype(int)
        differs = theirs != (ours := bin_of_pattern(bins)[patterns(face)])
        assert not (differs & ~exact_ties(face)).any()
        assert differs.mean() < 0.001
        blocks = np.where(differs, ours, theirs).reshape(10, 20, 10, 20).swapaxes(1, 2)
        counts = [np.bincount(block, minlength=bins) for block in blocks.reshape(100, -1)]
        assert np.array_equal(histograms(face, bins), np.concatenate(counts))
