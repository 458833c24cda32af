"""Leaves an image's pixels, colours and orientation, and drops all else."""

import re
import struct
import zlib
from contextlib import suppress
from pathlib import Path

# Their tags lie among the pixels' own fields, so they are stored as PNG, which loses nothing.
CONVERTED = (".tif", ".tiff", ".webp")
_PNG_START = b"\x89PNG\r\n\x1a\n"
_PNG_KEPT = {b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"gAMA", b"cHRM", b"sRGB", b"sBIT"}
_JPEG_SCAN, _JPEG_END, _JPEG_COMMENT = 0xDA, 0xD9, 0xFE
_JPEG_APPLICATIONS = range(0xE0, 0xF0)
_JPEG_COLOURS = (b"ICC_PROFILE\0", b"Adobe")
# Inside a scan, FF is followed by 00 or by the number of a restart.
_JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_EXIF_START = b"Exif\0\0"
_ORIENTATION, _UPRIGHT = 0x0112, 1
# Exif's number for each display matrix.
_ORIENTATIONS = {
    (1, 0, 0, 1): _UPRIGHT,
    (-1, 0, 0, 1): 2,
    (-1, 0, 0, -1): 3,
    (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5,
    (0, 1, -1, 0): 6,
    (0, -1, -1, 0): 7,
    (0, -1, 1, 0): 8,
}


def without_tags(path: Path) -> bytes:
    """Copies an image by what its first bytes say, as endings are often wrong.

    Raises ValueError if it is cut off.
    """
    content = path.read_bytes()
    try:
        if path.suffix.lower() not in CONVERTED:
            if content.startswith(b"\xff\xd8"):
                return _jpeg_without_tags(content)
            if content.startswith(_PNG_START):
                return _png_without_tags(content)
            if content.startswith(b"BM"):  # BMP has no tags.
                return content
    except struct.error as error:
        raise ValueError("The image is cut off.") from error
    return _as_png(path)


def _png_without_tags(content: bytes, orientation: int | None = None) -> bytes:
    """Keeps the chunks that make the picture, and its own orientation unless one is given."""
    kept, start, kind = [], len(_PNG_START), b""
    while kind != b"IEND":
        size, kind = struct.unpack_from(">I4s", content, start)
        end = start + 12 + size
        if kind in _PNG_KEPT:
            kept.append(content[start:end])
        elif kind == b"eXIf" and not orientation:
            orientation = _orientation_in(content[start + 8 : end - 4].removeprefix(_EXIF_START))
        start = end
    header, *rest = kept
    return b"".join([_PNG_START, header, _png_chunk(orientation or _UPRIGHT), *rest])


def _jpeg_without_tags(content: bytes) -> bytes:
    kept, end = [content[:2]], 2
    while (marker := _JPEG_MARKER.search(content, end)) and marker[0][1] != _JPEG_END:
        start, kind = marker.start(), marker[0][1]
        end = start + 2 + struct.unpack_from(">H", content, start + 2)[0]
        body = content[start + 4 : end]
        if kind == _JPEG_SCAN:
            following = _JPEG_MARKER.search(content, end)
            end = following.start() if following else len(content)
        is_tag = kind in _JPEG_APPLICATIONS or kind == _JPEG_COMMENT
        if body.startswith(_EXIF_START):
            kept.append(_jpeg_segment(_orientation_in(body.removeprefix(_EXIF_START))))
        elif body.startswith(_JPEG_COLOURS) or not is_tag:
            kept.append(content[start:end])
    return b"".join([*kept, b"\xff\xd9"])


def _orientation_in(exif: bytes) -> int:
    """Reads the orientation from Exif data. Without one that can be read, it is upright."""
    order = "<" if exif.startswith(b"II") else ">"
    with suppress(struct.error):
        (directory,) = struct.unpack_from(f"{order}I", exif, 4)
        (count,) = struct.unpack_from(f"{order}H", exif, directory)
        for start in range(directory + 2, directory + 2 + 12 * count, 12):
            tag, _, _, value = struct.unpack_from(f"{order}HHIH", exif, start)
            if tag == _ORIENTATION:
                return int(value)
    return _UPRIGHT


def _exif(orientation: int) -> bytes:
    """Makes Exif data that hold the orientation alone."""
    return b"MM" + struct.pack(">HIHHHIHHI", 42, 8, 1, _ORIENTATION, 3, 1, orientation, 0, 0)


def _jpeg_segment(orientation: int) -> bytes:
    if orientation == _UPRIGHT:
        return b""
    body = _EXIF_START + _exif(orientation)
    return b"\xff\xe1" + struct.pack(">H", len(body) + 2) + body


def _png_chunk(orientation: int) -> bytes:
    if orientation == _UPRIGHT:
        return b""
    body = b"eXIf" + _exif(orientation)
    return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))


def _as_png(path: Path) -> bytes:
    """Converts any image that decodes."""
    import av

    from baseline.video import display_matrix, open_container

    with open_container(path) as container:
        frame = next(container.decode(video=0))
    encoder = av.CodecContext.create("png", "w")
    formats = [each.name for each in encoder.codec.video_formats or ()]
    # TIFF holds 16 bits in either byte order, and PNG in one.
    wanted = re.sub("le$", "be", frame.format.name)
    encoder.width, encoder.height = frame.width, frame.height
    encoder.pix_fmt = wanted if wanted in formats else "rgba"
    content = b"".join(map(bytes, encoder.encode(frame) + encoder.encode(None)))
    return _png_without_tags(content, _ORIENTATIONS[display_matrix(frame)])
