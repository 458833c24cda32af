import shutil

import numpy as np
import pytest

from baseline import video as decoding
from baseline.cache import compute_missing
from baseline.faces import extraction
from baseline.methods.cert.extractor import CertExtractor
from baseline.methods.lbp.extractor import LbpExtractor
from baseline.settings import Extraction
from baseline.subjects.looks import cached_look
from baseline.video import Clip
from baseline.workers import ALONE
from tests.baseline.support import BLANK, cached, drawn, fera, write_video

LBP, CERT = LbpExtractor(Extraction()), CertExtractor(Extraction())


@pytest.fixture
def videos(tmp_path):
    return [write_video(tmp_path / f"clip{seed}.avi", drawn(seed, 6)[0]) for seed in range(3)]


@pytest.mark.parametrize("bins", [10, 59])
def test_the_command_writes_features_and_eyes(videos, tmp_path, bins):
    result = fera("features", *videos, "--out", tmp_path / "out", "--jobs", 1, "--bins", bins)
    assert result.exit_code == 0
    arrays = np.load(tmp_path / "out" / "clip1.npz")
    assert (arrays["features"].reshape(6, 100, bins).sum(axis=2) == 400).all()
    left, right = arrays["eyes"].astype(float).view(complex)[..., 0].T
    assert (left.real < right.real).all()
    assert abs((left + right) / 2 - drawn(1, 6)[1]).max() < 4


def test_a_corrupt_video_costs_no_other_its_features(videos, tmp_path):
    videos[0].write_bytes(b"not a video")
    result = fera("features", *videos, "--out", tmp_path / "out", "--jobs", 1)
    assert result.exit_code == 1
    assert "clip0.avi cannot be read" in result.stderr
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["clip1.npz", "clip2.npz"]


def test_two_videos_of_one_name_are_refused(videos, tmp_path):
    twin = shutil.copy(videos[0], tmp_path / "clip0.mp4")
    result = fera("features", videos[0], twin, "--out", tmp_path / "out")
    assert (result.exit_code, "have the same name" in result.stderr) == (1, True)


def test_a_frame_without_a_face_takes_the_nearest_ones_features(tmp_path):
    first, second = drawn(0, 5)[0][0], drawn(1, 5)[0][0]
    video = write_video(tmp_path / "gap.avi", [BLANK, first, BLANK, BLANK, second, BLANK])
    arrays = LBP.extract(Clip(video)) | CERT.extract(Clip(video))
    assert arrays["found"].tolist() == [False, True, False, False, True, False]
    assert np.array_equal(np.isnan(arrays["eyes"]).all(axis=1), ~arrays["found"])
    for name in ("features", "gabor"):
        assert np.array_equal(arrays[name], arrays[name][[1, 1, 1, 4, 4, 4]])
        assert not np.array_equal(arrays[name][1], arrays[name][4])


def test_the_cache_goes_by_content_and_settings(videos, tmp_path):
    def place(video, **settings):
        return cached(video, LbpExtractor(Extraction(**settings)), tmp_path).path("features")

    assert place(shutil.copy(videos[0], tmp_path / "renamed.avi")) == place(videos[0])
    others = [place(videos[1]), place(videos[0], bins=59), place(videos[0], detect_every=1)]
    assert len({place(videos[0]), *others}) == 4


def test_a_killed_run_resumes_and_a_damaged_entry_is_made_again(videos, tmp_path, monkeypatch):
    entries = [cached(video, LBP, tmp_path / "cache") for video in videos]
    extracted, extract = [], LbpExtractor.extract

    def dying_once(self, clip, eyes):
        extracted.append(clip.path.stem)
        if len(extracted) == 3:
            raise KeyboardInterrupt
        return extract(self, clip, eyes)

    monkeypatch.setattr(LbpExtractor, "extract", dying_once)
    with pytest.raises(KeyboardInterrupt):
        compute_missing(entries, ALONE)
    damaged = entries[0].path("features")
    damaged.write_bytes(damaged.read_bytes()[:-1])
    compute_missing(entries, ALONE)
    assert extracted == ["clip0", "clip1", "clip2", "clip0", "clip2"]
    assert [entry.video.frame_count() for entry in entries] == [6, 6, 6]


def test_methods_bins_and_looks_share_the_eyes(tmp_path, monkeypatch):
    video = write_video(tmp_path / "clip.avi", [BLANK, *drawn(0, 5)[0]])
    others = (CERT, LbpExtractor(Extraction(bins=59)))
    fresh = [extractor.extract(Clip(video)) for extractor in others]
    cached(video, LBP, tmp_path).compute()
    monkeypatch.delattr(extraction, "follow")
    for extractor, arrays in zip(others, fresh, strict=True):
        (features := cached(video, extractor, tmp_path)).compute()
        del arrays["face"]  # a picture of the data set, which is never cached
        for name, values in arrays.items():
            np.testing.assert_array_equal(features[name], values)
    look = cached_look(features)

    monkeypatch.delattr(decoding, "_decode")
    lbp = cached(video, LBP, tmp_path)
    assert (lbp.missing(), lbp.video.frame_count()) == ([], 6)
    np.testing.assert_array_equal(cached_look(lbp), look)
