import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from baseline.channels import GROUPS, PAPER_CHANNELS, Channels, select
from baseline.edva import KINDS, MEASURES, edva
from benchmarks.bench_cert import polyfit_edva


def measures(values, frames=None, has_face=None):
    frames = np.arange(len(values)) if frames is None else np.array(frames)
    has_face = np.ones(len(values), bool) if has_face is None else np.array(has_face, bool)
    channels = Channels({"x": np.array(values, float)}, frames, has_face)
    return dict(zip(MEASURES, edva(channels)["x"], strict=True))


@pytest.mark.parametrize("length", [1, 2, 3, 4, 5, 8, 15, 16, 17, 40])
@settings(max_examples=15)
@given(data=st.data())
def test_equals_polyfit(length, data):
    values = st.floats(-1e3, 1e3, allow_subnormal=False)
    a, b = data.draw(arrays(float, (2, length), elements=values, fill=st.nothing()))
    found = edva(Channels.of_every_frame({"a": a, "b": b}, [True] * length))
    np.testing.assert_allclose(
        [found["b"], found["a"]], [polyfit_edva(b), polyfit_edva(a)], atol=1e-8
    )


def test_order_and_units_on_a_parabola():
    found = measures(np.arange(20) ** 2)
    assert list(found.values())[:6] == pytest.approx([123.5, 19, 307.5, 35, 2, 2])
    assert MEASURES[-2:] == ("max acceleration 16", "min acceleration 16")
    assert [KINDS.count(kind) for kind in ("mean", "slope", "acceleration")] == [4, 4, 6]


def test_slopes_stay_per_frame_when_frames_are_skipped():
    found = measures([0, 10, 20, 30], frames=[0, 10, 20, 30])
    assert found == pytest.approx(measures(np.arange(31)), abs=1e-12)


def test_frames_without_a_face_count_for_nothing():
    found = measures([99, 0, 1, 99, 3, 4, np.nan], has_face=[0, 1, 1, 0, 1, 1, 0])
    assert found == pytest.approx(measures([0, 1, 2, 3, 4]), abs=1e-12)


def test_a_long_gap_adds_no_weight():
    values, frames = [0, 0, 0, 8], [0, 1, 2, 1000]
    found = measures(values, frames)
    assert (found["mean"], found["slope"]) == pytest.approx((2, np.polyfit(frames, values, 1)[0]))


def test_no_face_gives_no_numbers():
    assert edva(Channels.of_every_frame({"x": [1, 2]}, [False, False])) == {}


def test_the_papers_channels_and_groups():
    assert len(set(PAPER_CHANNELS)) == 25
    assert [len(names) for names in GROUPS.values()] == [4, 21, 5, 25]


def test_eye_closure_stands_in_for_blinks_only_where_they_are_lacking():
    assert select(["AU1", "AU45", "smile"], {"AU1", "AU43"}) == (["AU1", "AU43"], ["AU45", "smile"])
    assert select(["AU45"], {"AU43", "AU45"}) == (["AU45"], [])
