"""The archive reader that the scorer, the portal's import and the baselines share."""

import io
import random
import struct
import tarfile
import tracemalloc
import zipfile
import zlib

import inflate64
import pytest

import scorer
from tests.scorer.builders import tar_bytes, zip_bytes

FILES = {"a/clip.avi": random.Random(0).randbytes(700_000), "a/labels.txt": b"0,1\n" * 200_000}


def deflate64_zip(content, declared=None):
    deflater = inflate64.Deflater()
    packed = deflater.deflate(content) + deflater.flush()
    data = bytearray(zip_bytes({"a.txt": packed}, zipfile.ZIP_STORED))
    record = data.rindex(b"PK\1\2")
    struct.pack_into("<H", data, record + 10, 9)
    struct.pack_into("<I", data, record + 16, zlib.crc32(content))
    struct.pack_into("<I", data, record + 24, declared or len(content))
    return bytes(data)


def contents(data, most_files=10, most_bytes=10**8):
    files = scorer.read_archive(io.BytesIO(data), most_files=most_files, most_bytes=most_bytes)
    return {file.path: b"".join(file.chunks()) for file in files}


@pytest.mark.parametrize("pack", [zip_bytes, tar_bytes])
def test_files_come_whole_and_within_limits(pack):
    assert contents(pack(FILES)) == FILES
    for limit in {"most_files": 1}, {"most_bytes": 1_000_000}:
        with pytest.raises(scorer.Refused, match="over the limit"):
            contents(pack(FILES), **limit)


def test_links_are_left_out():
    link = tarfile.TarInfo("link")
    link.type, link.linkname = tarfile.SYMTYPE, "elsewhere"
    assert contents(link.tobuf() + tar_bytes({"a": "b"}, "w")) == {"a": b"b"}


def test_deflate64():
    content = b"".join(FILES.values())
    assert contents(deflate64_zip(content)) == {"a.txt": content}


def test_deflate64_that_holds_more_than_it_declares_is_not_inflated():
    data = deflate64_zip(bytes(60_000_000), declared=100)
    tracemalloc.start()
    try:
        with pytest.raises(scorer.Refused, match="damaged"):
            contents(data)
        assert tracemalloc.get_traced_memory()[1] < 40_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("declared", [300, 3999, 4001])
def test_a_member_of_another_size_than_it_declares_is_refused(declared):
    data = bytearray(zip_bytes({"a.txt": b"0,1\n" * 1000}))
    struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, declared)
    with pytest.raises(scorer.Refused, match="damaged"):
        contents(bytes(data))


@pytest.mark.parametrize("size", [0, 255, 256, 2**18, 2**18 + 1, 2**23 - 1, 2**23])
def test_members_of_any_size_come_whole(size):
    content = (b"0,1\n" * 2**21)[:size]
    assert contents(zip_bytes({"é.txt": content})) == {"é.txt": content}


@pytest.mark.parametrize("pack", [deflate64_zip, lambda content: zip_bytes({"a.txt": content})])
def test_a_damaged_member_is_refused(pack):
    choose, content = random.Random(0), repr(list(range(2000))).encode()
    data = pack(content)
    for _ in range(200):
        damaged = bytearray(data)
        damaged[choose.randrange(40, len(data) - 100)] ^= 0xFF
        with pytest.raises(scorer.Refused, match="damaged"):
            contents(bytes(damaged))
