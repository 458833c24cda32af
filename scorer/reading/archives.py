"""Zip and tar archives, listed within limits and read in pieces of a bounded size."""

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

import deflate

from scorer.limits import MIB, Limits, too_large
from scorer.problems import Fault, quoted
from scorer.reading.files import CHUNK_BYTES, Budget, InputFile, chunks_of, input_file
from scorer.reading.formats import BY_FIRST_BYTES, WORKBOOK_PARTS, unsupported

DAMAGED = Fault(
    "damaged_archive",
    "The archive is damaged or cut off",
    "Make the zip again, check that it opens, and send it once more.",
)
ENCRYPTED = Fault("encrypted_archive", "The archive is encrypted", "Zip it without a password.")
ARCHIVE_ENDINGS = (".zip", ".tar", ".tar.gz", ".tgz")
# What the standard library raises for broken archives, well beyond its documented errors.
BREAKAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    deflate.DeflateError,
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
ZIP_MEMBER_HEADER = struct.Struct("<4s22xHH")
# Smaller members go to libdeflate, which holds all at once. The scorer's benchmark has its gain.
MOST_BYTES_AT_ONCE = CHUNK_BYTES
ZIP_UTF8_FLAG = 0x800
ZIP_DEFLATE64 = 9  # what Windows writes for large folders
# Deflate64 can grow 29,000 times, and its library inflates all that it is given.
DEFLATE64_STEP = 512


def read_archive(stream: IO[bytes], *, most_files: int, most_bytes: int) -> list[InputFile]:
    """Lists the files of a zip, tar or tar.gz, or raises `Refused`. Folders and links are left out.

    Read the files in their order while `stream` is open. None yields more than its `size`, and
    one that is damaged raises `Refused`. Paths are as the archive has them, `..` included.
    """
    limits = Limits(most_bytes, most_bytes, most_files, line_bytes=0, lines=0)
    files = archive_files(stream, Budget(limits))
    if files is None:
        raise DAMAGED.refusal()
    return [file for file in files if file.chunks is not _link_chunks]


def archive_files(stream: IO[bytes], budget: Budget) -> list[InputFile] | None:
    """Lists the files of an archive. Returns None if the content is not an archive's."""
    stream.seek(0)
    head = stream.read(512)
    stream.seek(0)
    for first_bytes, kind in BY_FIRST_BYTES.items():
        if head.startswith(first_bytes):
            raise unsupported(kind).refusal()
    try:
        if head.startswith((b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")):
            return _zip_files(stream, budget)
        if head.startswith(b"\x1f\x8b"):
            inflated = cast(IO[bytes], gzip.GzipFile(fileobj=stream, mode="rb"))
            if not _is_tar(inflated.read(512)):
                raise unsupported("a gzip file without a tar archive inside").refusal()
            inflated.seek(0)
            return _tar_files(inflated, budget)
        if _is_tar(head):
            return _tar_files(stream, budget)
    except BREAKAGE as error:
        raise DAMAGED.refusal() from error
    return None


def _is_tar(head: bytes) -> bool:
    return head[257:262] == b"ustar" and b"\0" in head


class _GuardedStream:
    """Limits reads while a library lists an archive, since libraries trust the declared sizes."""

    def __init__(self, stream: IO[bytes], most: int, inspect: Callable[[bytes], None]) -> None:
        self._stream, self._most, self._inspect = stream, most, inspect
        self.seek, self.tell, self.seekable = stream.seek, stream.tell, stream.seekable
        self.read: Callable[[int], bytes] = self._guarded_read

    def _guarded_read(self, size: int = -1) -> bytes:
        data = self._stream.read(size if 0 <= size <= self._most else self._most + 1)
        if len(data) > self._most:
            raise too_large("The archive's list of files", self._most, "bytes").refusal()
        self._inspect(data)
        return data

    def stop_guarding(self) -> None:
        self.read = self._stream.read


def _zip_files(stream: IO[bytes], budget: Budget) -> list[InputFile]:
    def count_records(data: bytes) -> None:
        budget.check_files(data.count(ZIP_DIRECTORY_RECORD))

    # zipfile seeks several times for each member, which costs nothing in memory.
    if stream.seek(0, io.SEEK_END) <= MIB:
        stream.seek(0)
        stream = io.BytesIO(stream.read(MIB))
    most = min(MIB + 1024 * budget.limits.entries, 256 * MIB)
    guarded = _GuardedStream(stream, most, count_records)
    archive = zipfile.ZipFile(cast(IO[bytes], guarded))
    guarded.stop_guarding()
    files = []
    for member in archive.infolist():
        name = _name_of(member)
        budget.spend_file(name, max(member.file_size, member.compress_size))
        if name in WORKBOOK_PARTS:
            raise unsupported("a spreadsheet workbook").refusal()
        if not name.endswith(("/", "\\")):
            files.append(input_file(name, member.file_size, partial(_zip_chunks, archive, member)))
    return files


def _name_of(member: zipfile.ZipInfo) -> str:
    """Gives a member's name. macOS and `zip` write UTF-8 without the flag that says so."""
    if member.filename.isascii() or member.flag_bits & ZIP_UTF8_FLAG:
        return member.filename
    try:
        return member.filename.encode("cp437").decode("utf-8")
    except UnicodeError:
        return member.filename


def _zip_chunks(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    if member.flag_bits & 1:
        raise ENCRYPTED.refusal()
    try:
        is_small = max(member.file_size, member.compress_size) <= MOST_BYTES_AT_ONCE
        if member.compress_type == zipfile.ZIP_DEFLATED and is_small:
            packed = _packed(archive, member).read(member.compress_size)
            data = bytes(deflate.deflate_decompress(packed, member.file_size))
            _verify(member, len(data), deflate.crc32(data))
            yield data
        elif member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            with archive.open(member) as content:
                for _ in range(0, member.file_size, CHUNK_BYTES):
                    yield content.read(CHUNK_BYTES)
        elif member.compress_type == ZIP_DEFLATE64:
            yield from _deflate64_chunks(archive, member)
        else:  # zipfile cannot bound what bzip2 or LZMA inflates to
            raise unsupported("a zip with a compression method other than Deflate").refusal()
    except BREAKAGE as error:
        raise DAMAGED.refusal(f"{quoted(member.filename)} cannot be unpacked") from error


def _packed(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    """Gives the archive's stream, at the start of a member's bytes as they are packed."""
    stream = cast(IO[bytes], archive.fp)
    stream.seek(member.header_offset)
    mark, name_length, extra_length = ZIP_MEMBER_HEADER.unpack(stream.read(ZIP_MEMBER_HEADER.size))
    name = stream.read(name_length + extra_length)[:name_length]
    encoding = "utf-8" if member.flag_bits & ZIP_UTF8_FLAG else "cp437"
    if mark != b"PK\x03\x04" or name.decode(encoding) != member.orig_filename:
        raise zipfile.BadZipFile
    return stream


def _verify(member: zipfile.ZipInfo, size: int, checksum: int) -> None:
    if (size, checksum) != (member.file_size, member.CRC):
        raise zipfile.BadZipFile


def _deflate64_chunks(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    try:
        import inflate64
    except ImportError:  # it is not installed on a Python that it has no wheel for
        raise unsupported("a zip compressed with Deflate64").refusal() from None

    inflater, pending, size, checksum = inflate64.Inflater(), bytearray(), 0, 0
    start = _packed(archive, member).tell()
    stream, end = cast(IO[bytes], archive.fp), start + member.compress_size
    for position in range(start, end, DEFLATE64_STEP):
        stream.seek(position)
        piece = inflater.inflate(stream.read(min(DEFLATE64_STEP, end - position)))
        size, checksum = size + len(piece), zlib.crc32(piece, checksum)
        if size > member.file_size:
            break
        pending += piece
        while len(pending) > CHUNK_BYTES:
            yield bytes(pending[:CHUNK_BYTES])
            del pending[:CHUNK_BYTES]
        if inflater.eof:
            break
    _verify(member, size, checksum)
    yield bytes(pending)


def _tar_files(stream: IO[bytes], budget: Budget) -> list[InputFile]:
    header_bytes = 0

    def count_headers(data: bytes) -> None:
        nonlocal header_bytes
        header_bytes += len(data)
        budget.check_files(header_bytes // 4096)
        if re.search(rb"\d{300}", data):  # takes quadratic time in tarfile before Python 3.11.10
            raise tarfile.ReadError

    guarded = cast(IO[bytes], _GuardedStream(stream, 16 * 1024, count_headers))
    files = []
    with tarfile.open(fileobj=guarded, mode="r:") as archive:
        for member in archive:
            if member.size < 0 or member.issparse():
                raise tarfile.ReadError
            budget.spend_file(member.name, member.size)
            if member.isfile():
                chunks = partial(_tar_chunks, stream, member)
                files.append(input_file(member.name, member.size, chunks))
            elif not member.isdir():
                files.append(InputFile(f"{member.name} (a link)", 0, _link_chunks, is_text=False))
    # Reading on to the end verifies gzip's checksum. Anything there but padding means that
    # tarfile stopped at a broken header, which it does without a word.
    for chunk in chunks_of(stream):
        budget.spend_bytes(len(chunk))
        if chunk.count(0) != len(chunk):
            raise tarfile.ReadError
    return files


def _tar_chunks(stream: IO[bytes], member: tarfile.TarInfo) -> Iterator[bytes]:
    stream.seek(member.offset_data)
    for start in range(0, member.size, CHUNK_BYTES):
        yield stream.read(min(CHUNK_BYTES, member.size - start))


def _link_chunks() -> Iterator[bytes]:
    return iter(())
