"""Decoding: a video file in, grey frames out, one at a time."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from baseline.errors import BaselineError

Image = NDArray[np.uint8]

# In these the first plane is the grey image already; converting would cost as much as decoding.
LUMA_FIRST = {"gray", "yuv420p", "yuv422p", "yuv444p", "yuvj420p", "yuvj422p", "yuvj444p"}


def count_frames(path: Path) -> int:
    """The number of frames that decode, which containers often misreport."""
    return sum(1 for _ in _decode(path))


def gray_frames(path: Path) -> Iterator[Image]:
    """Each frame's luma, turned upright as a player would show it."""
    for frame in _decode(path):
        yield np.ascontiguousarray(np.rot90(_luma(frame), round(frame.rotation / 90)))


def _luma(frame: av.VideoFrame) -> Image:
    plane = frame.planes[0]
    if frame.format.name not in LUMA_FIRST or plane.line_size < 0:
        return np.asarray(frame.to_ndarray(format="gray"), np.uint8)
    return np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]


def _decode(path: Path) -> Iterator[av.VideoFrame]:
    decoded = 0
    try:
        # An absolute path keeps FFmpeg from reading "name:..." as a protocol.
        with av.open(str(path.absolute()), metadata_errors="ignore") as container:
            if not container.streams.video:
                raise _unreadable(path, "it has no video stream")
            stream = container.streams.video[0]
            stream.thread_count = 1  # Videos are spread over cores instead.
            for packet in container.demux():
                is_video = packet.stream is stream
                # A cut that falls in the sound matters only if pictures are missing too.
                if packet.is_corrupt and (is_video or decoded + 1 < stream.frames):
                    raise _unreadable(path, f"it is cut off or damaged after frame {decoded}")
                for frame in stream.decode(packet) if is_video else ():
                    decoded += 1
                    yield frame
    except av.FFmpegError as error:
        place = f" after frame {decoded}" if decoded else ""
        raise _unreadable(path, f"{error.strerror}{place}") from error
    if not decoded:
        raise _unreadable(path, "no frame of it decodes")


def _unreadable(path: Path, cause: str) -> BaselineError:
    return BaselineError(
        f"{path} cannot be read as a video: {cause}. Replace it with an intact copy."
    )
