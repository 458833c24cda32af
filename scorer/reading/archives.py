"""Zip and tar archives, read in bounded pieces and never unpacked to disk."""

import gzip
import io
import re
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, cast

from scorer.limits import MIB, too_large
from scorer.problems import Fault, quoted
from scorer.reading.entries import CHUNK_BYTES, Allowance, Entry, chunks_of, entry_at

DAMAGED = Fault(
    "damaged_archive",
    "The archive is damaged or cut off",
    "Make the zip again, check that it opens, and send it once more.",
)
ENCRYPTED = Fault("encrypted_archive", "The archive is encrypted", "Zip it without a password.")
UNSUPPORTED = Fault(
    "unsupported_format",
    "This kind of file cannot be read",
    "Save the tables as text (.csv or .dat) and send them in an ordinary zip or tar.gz.",
)
OTHER_FORMATS = {
    b"Rar!\x1a": "a RAR archive",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"BZh": "a bzip2 archive",
    b"\xfd7zXZ": "an xz archive",
    b"\x28\xb5\x2f\xfd": "a Zstandard archive",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"\x93NUMPY": "a numpy array",
    b"MATLAB 5.0": "a MAT-file",
    b"MATLAB 7.3": "a MAT-file",
    b"%PDF-": "a PDF",
}
# What the standard library raises for broken archives, well beyond its documented errors.
BREAKAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    struct.error,
    OSError,
    EOFError,
    ValueError,
    IndexError,
    OverflowError,
    NotImplementedError,
    RecursionError,
)
ZIP_DIRECTORY_RECORD = b"PK\x01\x02"


def archive_entries(file: IO[bytes], allowance: Allowance) -> list[Entry] | None:
    """The files of an archive, or None if the content is not an archive's."""
    file.seek(0)
    head = file.read(512)
    file.seek(0)
    for magic, kind in OTHER_FORMATS.items():
        if head.startswith(magic):
            raise UNSUPPORTED.refusal(f"it is {kind}")
    try:
        if head.startswith((b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")):
            return _zip_entries(file, allowance)
        if head.startswith(b"\x1f\x8b"):
            inflated = cast(IO[bytes], gzip.GzipFile(fileobj=file, mode="rb"))
            if not _is_tar(inflated.read(512)):
                raise UNSUPPORTED.refusal("it is a gzip file without a tar archive inside")
            inflated.seek(0)
            return _tar_entries(inflated, allowance)
        if _is_tar(head):
            return _tar_entries(file, allowance)
    except BREAKAGE as error:
        raise DAMAGED.refusal() from error
    return None


def _is_tar(head: bytes) -> bool:
    return head[257:262] == b"ustar" and b"\0" in head


class _Listing:
    """Stands in for a file while a library lists it, since they trust the sizes it declares."""

    def __init__(self, file: IO[bytes], most: int, inspect: Callable[[bytes], None]) -> None:
        self._file, self._most, self._inspect = file, most, inspect
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1) -> bytes:
        data = self._file.read(size if 0 <= size <= self._most else self._most + 1)
        if len(data) > self._most:
            raise too_large("The archive's list of files", self._most, "bytes").refusal()
        self._inspect(data)
        return data


def _zip_entries(file: IO[bytes], allowance: Allowance) -> list[Entry]:
    def count_records(data: bytes) -> None:
        allowance.check_entries(data.count(ZIP_DIRECTORY_RECORD))

    listing = _Listing(file, min(1024 * allowance.limits.entries, 64 * MIB), count_records)
    entries = []
    for member in zipfile.ZipFile(cast(IO[bytes], listing)).infolist():
        name = member.filename
        allowance.spend_entry(name, max(member.file_size, member.compress_size))
        if name in ("xl/workbook.xml", "META-INF/manifest.xml"):
            raise UNSUPPORTED.refusal("it is a spreadsheet workbook")
        if not name.endswith(("/", "\\")):
            entries.append(entry_at(name, partial(_zip_chunks, file, member)))
    return entries


def _zip_chunks(file: IO[bytes], member: zipfile.ZipInfo) -> Iterator[bytes]:
    """Inflates no more than the declared size, which is what the limits were charged.

    ZipFile.open costs more than inflating a typical file, and cannot bound bzip2 or LZMA.
    """
    if member.flag_bits & 1:
        raise ENCRYPTED.refusal()
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UNSUPPORTED.refusal("the zip uses a compression method other than Deflate")
    inflater = zlib.decompressobj(-15) if member.compress_type else None
    packed, size, checksum = member.compress_size, 0, 0
    try:
        file.seek(member.header_offset)
        name_length, extra_length = struct.unpack("<26x2H", file.read(30))
        file.seek(name_length + extra_length, io.SEEK_CUR)
        data = b""
        while size < member.file_size:
            if not data:
                data = file.read(min(packed, CHUNK_BYTES))
                packed -= len(data)
            chunk = inflater.decompress(data, CHUNK_BYTES) if inflater else data
            size += len(chunk)
            checksum = zlib.crc32(chunk, checksum)
            # Checked before the last piece is handed on, so that damage is not called a typo.
            is_last = size >= member.file_size or not (data or chunk) or (inflater and inflater.eof)
            if is_last and (size, checksum) != (member.file_size, member.CRC):
                raise zipfile.BadZipFile
            data = inflater.unconsumed_tail if inflater else b""
            yield chunk
    except BREAKAGE as error:
        raise DAMAGED.refusal(f"{quoted(member.filename)} cannot be unpacked") from error


def _tar_entries(file: IO[bytes], allowance: Allowance) -> list[Entry]:
    header_bytes = 0

    def count_headers(data: bytes) -> None:
        nonlocal header_bytes
        header_bytes += len(data)
        allowance.check_entries(header_bytes // 4096)
        if re.search(rb"\d{300}", data):  # takes quadratic time in tarfile before Python 3.11.10
            raise tarfile.ReadError

    listing = cast(IO[bytes], _Listing(file, 16 * 1024, count_headers))
    entries = []
    with tarfile.open(fileobj=listing, mode="r:") as archive:
        for member in archive:
            if member.size < 0 or member.issparse():
                raise tarfile.ReadError
            allowance.spend_entry(member.name, member.size)
            if member.isfile():
                entries.append(entry_at(member.name, partial(_tar_chunks, file, member)))
            elif not member.isdir():
                entries.append(Entry(f"{member.name} (a link)", lambda: iter(()), is_text=False))
    # Reading on to the end verifies gzip's checksum. Anything there but padding means that
    # tarfile stopped at a broken header, which it does without a word.
    for chunk in chunks_of(file):
        allowance.spend_bytes(len(chunk))
        if chunk.count(0) != len(chunk):
            raise tarfile.ReadError
    return entries


def _tar_chunks(file: IO[bytes], member: tarfile.TarInfo) -> Iterator[bytes]:
    file.seek(member.offset_data)
    for start in range(0, member.size, CHUNK_BYTES):
        yield file.read(min(CHUNK_BYTES, member.size - start))
