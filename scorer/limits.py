"""How large an input may be. Sizes follow from the manifest, never from a compression ratio."""

from dataclasses import dataclass

from scorer.problems import Fault

MIB = 2**20
WIDEST_CELL = len("-1.000000000000000000e+00,")


@dataclass(frozen=True)
class Limits:
    upload_bytes: int
    unpacked_bytes: int
    entries: int
    line_bytes: int
    lines: int

    @classmethod
    def for_size(cls, videos: int, frames: int, columns: int) -> "Limits":
        """Room for labels and confidences in numpy's widest format, unzipped or as UTF-16."""
        upload = 16 * MIB + 4096 * videos + 2 * frames * columns * WIDEST_CELL
        return cls(
            upload_bytes=upload,
            unpacked_bytes=2 * upload,
            entries=2000 + 16 * videos,
            line_bytes=64 * 1024,
            lines=50_000 + 100 * videos + 8 * frames,
        )


# Labels define the manifest, so theirs cannot follow from one.
LABEL_LIMITS = Limits.for_size(videos=10_000, frames=2_000_000, columns=50)


def too_large(what: str, limit: int, unit: str) -> Fault:
    return Fault(
        "too_large",
        f"{what} is over the limit of {limit:,} {unit}",
        "Send only the text files, one per video, without videos, models or features.",
    )
