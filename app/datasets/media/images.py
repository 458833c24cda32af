"""Leaves an image's pixels, colours and orientation, and drops all else."""

import re
import struct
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
_ORIENTATION = 0x0112


def without_tags(path: Path) -> bytes:
    """Goes by the file's first bytes, since endings are often wrong. Raises ValueError."""
    content = path.read_bytes()
    try:
        if path.suffix.lower() in CONVERTED:
            return _png_without_tags(_as_png(path))
        if content.startswith(b"\xff\xd8"):
            return _jpeg_without_tags(content)
        if content.startswith(_PNG_START):
            return _png_without_tags(content)
    except struct.error as error:
        raise ValueError("The image is cut off.") from error
    if content.startswith(b"BM"):  # BMP has no tags.
        return content
    raise ValueError("The image is not in the format that its name says.")


def _png_without_tags(content: bytes) -> bytes:
    kept, start, kind = [_PNG_START], len(_PNG_START), b""
    while kind != b"IEND":
        size, kind = struct.unpack_from(">I4s", content, start)
        end = start + 12 + size
        if kind in _PNG_KEPT:
            kept.append(content[start:end])
        start = end
    return b"".join(kept)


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
        if body.startswith(b"Exif\0\0"):
            kept.append(_orientation_segment(body[6:]))
        elif body.startswith(_JPEG_COLOURS) or not is_tag:
            kept.append(content[start:end])
    return b"".join([*kept, b"\xff\xd9"])


def _orientation_segment(exif: bytes) -> bytes:
    """Makes an Exif segment with the orientation alone, or nothing if there is none."""
    order = "<" if exif.startswith(b"II") else ">"
    (directory,) = struct.unpack_from(f"{order}I", exif, 4)
    (count,) = struct.unpack_from(f"{order}H", exif, directory)
    for start in range(directory + 2, directory + 2 + 12 * count, 12):
        tag, _, _, value = struct.unpack_from(f"{order}HHIH", exif, start)
        if tag == _ORIENTATION:
            body = b"Exif\0\0MM" + struct.pack(">HIHHHIHHI", 42, 8, 1, tag, 3, 1, value, 0, 0)
            return b"\xff\xe1" + struct.pack(">H", len(body) + 2) + body
    return b""


def _as_png(path: Path) -> bytes:
    import av

    from baseline.video import open_container

    with open_container(path) as container:
        frame = next(container.decode(video=0))
    encoder = av.CodecContext.create("png", "w")
    formats = [each.name for each in encoder.codec.video_formats or ()]
    # TIFF holds 16 bits in either byte order, and PNG in one.
    wanted = re.sub("le$", "be", frame.format.name)
    encoder.width, encoder.height = frame.width, frame.height
    encoder.pix_fmt = wanted if wanted in formats else "rgba"
    return b"".join(map(bytes, encoder.encode(frame) + encoder.encode(None)))
