import struct
import tarfile
import tracemalloc
import zlib

import pytest

import scorer
from tests.scorer.builders import (
    AU,
    MANIFEST,
    WORD_MANIFEST,
    au_files,
    problems_of,
    tar_bytes,
    upload,
    zip_bytes,
)

LIMITS = MANIFEST.limits
NAME = "test_001/test_001-au.dat"


def lying_zip():
    """Declares 100 bytes, and holds 40 MB."""
    data = bytearray(zip_bytes({NAME: b"0" * 40_000_000}))
    struct.pack_into("<I", data, data.index(b"PK\1\2") + 24, 100)
    return bytes(data)


def huge_tar_header(kind):
    member = tarfile.TarInfo(NAME)
    member.type, member.size = kind, 2**32
    return zlib.compress(member.tobuf() + bytes(1_000_000), wbits=31)


def many_entries():
    return {f"{n}": "" for n in range(LIMITS.entries + 1)}


@pytest.mark.parametrize(
    ("content", "phrase"),
    [
        (lambda: b"0\n" * (LIMITS.upload_bytes // 2 + 1), "The upload"),
        (lambda: zip_bytes({"stray.bin": bytes(LIMITS.unpacked_bytes + 1)}), "unpacked size"),
        (lambda: huge_tar_header(tarfile.REGTYPE), "unpacked size"),
        (lambda: huge_tar_header(tarfile.XHDTYPE), "list of files"),
        (lambda: zip_bytes(many_entries()), "number of files"),
        (lambda: tar_bytes(many_entries()), "number of files"),
        (lambda: zip_bytes({NAME: "0," * 10_000_000}), "A line"),
        (lambda: zip_bytes({NAME: au_files()[NAME] + "\n" * 20_000_000}), "lines"),
        (lambda: zip_bytes({NAME: au_files()[NAME] * 20_000}), "lines"),
        (lying_zip, "damaged"),
    ],
)
def test_past_a_limit_the_refusal_takes_little_memory(content, phrase):
    source = upload(content())
    tracemalloc.start()
    try:
        problem = problems_of(source)[0]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert problem.code == ("damaged_archive" if phrase == "damaged" else "too_large")
    assert phrase in problem.message
    assert peak < 10_000_000


def test_limits_hold_for_many_files_and_for_emotions():
    half = b"\n" * (LIMITS.upload_bytes // 2 + 1)
    assert problems_of([upload(half, "a.png"), upload(half, "b.png")])[0].code == "too_large"
    assert problems_of(upload("a,joy\n" * 100_000), WORD_MANIFEST)[0].code == "too_large"


def test_a_million_frames_of_the_widest_text_are_within_the_limits():
    limits = scorer.Manifest(AU, ("a",), (1_000_000,)).limits
    labels_and_confidences = 2 * 1_000_000 * 50 * len(f"{-0.5:.18e},")
    assert labels_and_confidences < limits.upload_bytes <= limits.unpacked_bytes
    assert limits.lines > 4 * 1_000_000


def test_the_stated_limits_of_a_set():
    assert (scorer.MOST_FRAMES, scorer.MOST_VIDEOS) == (5_000_000, 100_000)
    rows = "0\n" * scorer.MOST_FRAMES
    assert scorer.load_truth("abaw-expr", upload(rows, "a.txt")).manifest.frames == (5_000_000,)
    with pytest.raises(scorer.Refused, match="limit of 5,000,000 frames"):
        scorer.load_truth("abaw-expr", upload(rows + "0\n", "a.txt"))
    clips = "video,label\n" + "".join(f"c{number},0\n" for number in range(scorer.MOST_VIDEOS))
    assert len(scorer.load_truth("emotiw", upload(clips)).manifest.videos) == 100_000
    with pytest.raises(scorer.Refused, match="limit of 100,000 videos"):
        scorer.load_truth("emotiw", upload(clips + "more,0\n"))


def test_the_limits_hold_for_feras_files_too(monkeypatch):
    monkeypatch.setattr("scorer.reading.filling.MOST_FRAMES", sum(MANIFEST.frames) - 1)
    with pytest.raises(scorer.Refused, match="limit of 33 frames"):
        scorer.load_truth("au", upload(zip_bytes(au_files())))
    monkeypatch.setattr("scorer.reading.ids.MOST_VIDEOS", 2)
    with pytest.raises(scorer.Refused, match="limit of 2 videos"):
        scorer.load_truth("au", upload(zip_bytes(au_files())))
