"""Decoding: a video file in, upright frames out, one at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from baseline.errors import BaselineError
from baseline.settings import MOST_FRAMES

Image = NDArray[np.uint8]

# In these the first plane is the grey image already; converting would cost as much as decoding.
LUMA_FIRST = {"gray", "yuv420p", "yuv422p", "yuv444p", "yuvj420p", "yuvj422p", "yuvj444p"}
STILL_FORMATS = {"image2", "jpeg_pipe", "png_pipe", "bmp_pipe", "tiff_pipe", "webp_pipe"}


@dataclass(frozen=True)
class Clip:
    """The media of one id: a video, a still image, or a folder of numbered frames."""

    path: Path
    side: str | None = None  # "left" or "right", where it is one of two people in the picture.


def files_of(path: Path) -> list[Path]:
    """List a folder's image for each frame. One that is missing takes the nearest one's place."""
    if not path.is_dir():
        return [path]
    # Counting a video's frames does without the scorer.
    from scorer import is_clutter, is_image_file
    from scorer.datasets.media import frame_number

    images = [f for f in sorted(path.iterdir()) if is_image_file(f.name) and not is_clutter(f.name)]
    numbered = {int(frame_number(file)): file for file in images if frame_number(file)}
    numbers = np.array(sorted(numbered))
    if not numbered or numbers[-1] > MOST_FRAMES:
        raise _unreadable(path, f"its images must be numbered from 1 to at most {MOST_FRAMES}")
    wanted = np.arange(min(1, numbers[0]), numbers[-1] + 1)
    nearest = numbers[np.searchsorted((numbers[:-1] + numbers[1:]) / 2, wanted)]
    return [numbered[number] for number in nearest.tolist()]


def count_frames(path: Path) -> int:
    """Count the frames that decode, which containers often misreport."""
    return sum(1 for _ in frames(path))


def miscount_hint(path: Path, decoded: int, rows: int) -> str:
    """Explain a wrong row count that was taken from the video's header; otherwise return ""."""
    with open_container(path) as container:
        claimed = container.streams.video[0].frames
    if claimed != rows or claimed <= decoded:
        return ""
    return (
        f"Its header claims {claimed} frames, but {claimed - decoded} of them hold no picture, as "
        "when a recorder drops frames. Only the frames that decode get a row."
    )


@dataclass(frozen=True)
class Frame:
    """A decoded frame. Its pictures are made on request, as a player would show them."""

    decoded: av.VideoFrame
    upright: Callable[[Image], Image]
    reformatter: VideoReformatter  # Shared by a video's frames, as setting one up is slow.

    def gray(self) -> Image:
        return np.ascontiguousarray(self.upright(_luma(self.decoded)))

    def rgb(self) -> Image:
        converted = self.reformatter.reformat(self.decoded, format="rgb24", threads=1)
        return np.ascontiguousarray(self.upright(np.asarray(converted.to_ndarray(), np.uint8)))


def frames(path: Path) -> Iterator[Frame]:
    """Yield a video's frames in order. A still image is a video of one frame."""
    reformatter = VideoReformatter()
    for file in files_of(path):
        upright = None
        for frame in _decode(file):
            upright = upright or _orientation(frame)
            yield Frame(frame, upright, reformatter)


def gray_frames(path: Path) -> Iterator[Image]:
    return (frame.gray() for frame in frames(path))


def frame_rate(path: Path) -> float:
    """Return the frames a second that the video's header states."""
    next(frames(path))  # This refuses a file that is no video.
    with open_container(path) as container:
        stream = container.streams.video[0]
        if rate := stream.average_rate or stream.guessed_rate:
            return float(rate)
    raise _unreadable(path, "it states no frame rate")


def display_matrix(frame: av.VideoFrame) -> tuple[int, int, int, int]:
    """Return a, b, c and d, each -1, 0 or 1: pixel (x, y) is shown at (a x + c y, b x + d y)."""
    side_data = frame.side_data.get("DISPLAYMATRIX")
    if side_data is None:
        return 1, 0, 0, 1
    a, b, _, c, d = np.frombuffer(bytes(side_data), np.int32)[:5].tolist()
    if abs(b) > abs(a):
        return 0, _direction(b), _direction(c), 0
    return _direction(a), 0, 0, _direction(d)


def _orientation(frame: av.VideoFrame) -> Callable[[Image], Image]:
    """Return the function that applies the frame's display matrix to a picture."""
    a, b, c, d = display_matrix(frame)
    if b:
        return lambda image: image.swapaxes(0, 1)[::b, ::c]
    return lambda image: image[::d, ::a]


def _direction(factor: int) -> int:
    return -1 if factor < 0 else 1


def _luma(frame: av.VideoFrame) -> Image:
    plane = frame.planes[0]
    if frame.format.name not in LUMA_FIRST or plane.line_size < 0:
        return np.asarray(frame.to_ndarray(format="gray"), np.uint8)
    return np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]


def open_container(path: Path) -> av.container.InputContainer:
    """Open a media file for reading, whatever its name and its tags."""
    # Before version 19, PyAV fails on tags that are not UTF-8 unless it is told to ignore them.
    options: dict[str, Any] = {}
    if int(av.__version__.partition(".")[0]) < 19:
        options["metadata_errors"] = "ignore"
    # An absolute path keeps FFmpeg from reading "name:..." as a protocol.
    container: av.container.InputContainer = av.open(str(path.absolute()), "r", **options)
    return container


def _decode(path: Path) -> Iterator[av.VideoFrame]:
    decoded = 0
    try:
        with open_container(path) as container:
            if not container.streams.video:
                raise _unreadable(path, "it has no video stream")
            stream = container.streams.video[0]
            stream.codec_context.thread_count = 1  # Videos are spread over cores instead.
            for packet in container.demux():
                is_video = packet.stream is stream
                # A cut that falls in the sound matters only if pictures are missing too.
                if packet.is_corrupt and (is_video or decoded + 1 < stream.frames):
                    raise _unreadable(path, f"it is cut off or damaged after frame {decoded}")
                if is_video:
                    for frame in stream.decode(packet):
                        decoded += 1
                        yield frame
                # What follows a still image in its file, such as a preview, is no further frame.
                if decoded and container.format.name in STILL_FORMATS:
                    break
    except av.FFmpegError as error:
        place = f" after frame {decoded}" if decoded else ""
        raise _unreadable(path, f"{error.strerror}{place}") from error
    if not decoded:
        raise _unreadable(path, "no frame of it decodes")


def _unreadable(path: Path, cause: str) -> BaselineError:
    return BaselineError(
        f"{path} cannot be read as a video: {cause}. Replace it with an intact copy."
    )
