"""How large an input may be. Sizes follow from the manifest, never from a compression ratio."""

from dataclasses import dataclass

from scorer.problems import Fault, Refused

MIB = 2**20
MOST_FRAMES = 5_000_000
MOST_VIDEOS = 100_000
LAST_FRAME = 10**9
MOST_EVENT_ROWS = 250_000
# Matching takes time in proportion to this number times the number of predicted events.
MOST_TRUE_EVENTS_AT_ONCE = 20
WIDEST_CELL = len("-1.000000000000000000e+00,")


@dataclass(frozen=True)
class Limits:
    upload_bytes: int
    unpacked_bytes: int
    entries: int
    line_bytes: int
    lines: int

    @classmethod
    def for_size(cls, videos: int, frames: int, columns: int, files: int = 0) -> "Limits":
        """Leaves room for labels and confidences in numpy's widest format, unzipped or as UTF-16.

        `files` is the number of further files that a video's rows may be spread over.
        """
        upload = 16 * MIB + 4096 * videos + 2 * frames * columns * WIDEST_CELL
        return cls(
            upload_bytes=upload,
            unpacked_bytes=2 * upload,
            entries=2000 + (16 + files) * videos,
            line_bytes=64 * 1024,
            lines=50_000 + 100 * videos + (8 + 2 * files) * frames,
        )


# Labels define the manifest, so theirs cannot follow from one.
LABEL_LIMITS = Limits.for_size(MOST_VIDEOS, MOST_FRAMES, columns=50, files=12)


def too_large(what: str, limit: int, unit: str) -> Fault:
    return Fault(
        "too_large",
        f"{what} is over the limit of {limit:,} {unit}",
        "Send only the tables, without videos, models or features.",
    )


def too_much(limit: int, unit: str) -> Refused:
    """Returns the refusal of labels that make too large a set."""
    cause = f"The labels are over the limit of {limit:,} {unit}"
    return Fault("too_large", cause, "Split them into several tracks.").refusal()
