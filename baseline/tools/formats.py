"""What is particular to CERT, FACET, OpenFace and py-feat: column names, units and flags."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from baseline.arrays import Floats
from baseline.errors import BaselineError
from baseline.settings import PoseUnit
from baseline.tools.table import NotAToolFile, Table


@dataclass(frozen=True)
class Tool:
    """How one tool writes its files. Columns are given by their keys, as `Table` spells them."""

    name: str
    intensity: str  # a pattern for AU columns, whose group is the AU's number
    scale: str  # what those columns hold
    threshold: float  # an AU counts as active above this
    first_frame: int
    frames: Callable[[Table], tuple[Table, Floats]]  # the rows that are frames, and their numbers
    pose: tuple[str, str, str]  # yaw, pitch, roll
    pose_unit: PoseUnit | None  # None where it depends on the version
    eyes: tuple[Sequence[str], Sequence[str]]  # each eye's landmarks, with {} for x or y
    face_flag: str = ""  # 0 or less in a row without a face
    version: str = ""  # said only where versions differ in their models and signs
    presence: str = ""  # like `intensity`, for columns of 0 and 1

    def aus(self, table: Table, pattern: str) -> dict[int, str]:
        """Find the keys of the columns that fit `intensity` or `presence`, by rising AU."""
        matches = (re.fullmatch(pattern, key) for key in table.keys if pattern and key)
        return dict(sorted((int(match[1]), match[0]) for match in matches if match))


def _numbered(table: Table, key: str) -> Floats:
    return table.numbers(key) if key in table.keys else np.arange(len(table.rows), dtype=float)


def _of_one_video(table: Table, frames: Floats, sources: Sequence[str]) -> tuple[Table, Floats]:
    """Refuse rows of two videos. Still images, each with a source of its own, are numbered."""
    first_rows: dict[str, int] = {}
    for row, source in enumerate(sources):
        first_rows.setdefault(source, row)
    first_rows.pop("", None)
    if len(first_rows) < 2:
        return table, frames
    starts = np.array([first_rows.get(source, row) for row, source in enumerate(sources)])
    if not np.array_equal(frames, frames[starts], equal_nan=True):
        (first, _), (second, row) = list(first_rows.items())[:2]
        raise table.fault(row, f"{second} follows {first}, but a file must hold one video")
    return table, np.unique(starts, return_inverse=True)[1].astype(float)


def _cert_frames(table: Table) -> tuple[Table, Floats]:
    """Read the File column, which holds `video.avi:12`, or the name of a still image."""
    names = table.texts("file")
    parts = [match for name in names if (match := re.fullmatch(r"(.*):(\d+)", name))]
    if not parts:
        return table, _numbered(table, "frame")
    if len(parts) < len(names):
        row = next(row for row, name in enumerate(names) if not re.search(r":\d+$", name))
        raise table.fault(row, f"File is {names[row]!r}, with no frame number after a colon")
    frames = np.array([float(part[2]) for part in parts])
    return _of_one_video(table, frames, [part[1] for part in parts])


def _facet_frames(table: Table) -> tuple[Table, Floats]:
    # The rows of an eye tracker repeat the last FACET values, so only their source marks them.
    from_facet = ["facet" in source.lower() for source in table.texts("eventsource")]
    if any(from_facet):
        table = table.where(from_facet)
    # Frame -1 is the one on screen before a stimulus begins.
    table = table.where(_numbered(table, "frameno") >= 0)
    frames = _numbered(table, "frameno")
    # iMotions cuts one recording into stimuli and numbers each from 0: join them again.
    stimuli, steps = np.array(table.texts("stimulusname")), np.diff(frames)
    later = np.diff(table.numbers("timestamp")) > 0 if np.any(steps < 0) else False
    restarts = np.where(stimuli[1:] != stimuli[:-1], steps <= 0, (steps < 0) & later)
    frames[1:] += np.cumsum(np.where(restarts, 1 - steps, 0))
    return table, frames


def _corners(side: str) -> tuple[str, str]:
    return f"{side}eyelateral{{}}", f"{side}eyemedial{{}}"


_EYES_OF_68 = ([f"{{}}{n}" for n in range(36, 42)], [f"{{}}{n}" for n in range(42, 48)])

CERT = Tool(
    name="CERT",
    # A column names the part that moves: "(AU 1) Inner Brow Raise". R puts an X before it.
    intensity=r"x?au(\d+)[a-z]*(?:brow|eye|lid|nose|cheek|lip|dimpler|chin|jaw|blink)[a-z]*",
    scale="SVM margin",
    threshold=0,
    first_frame=1,
    frames=_cert_frames,
    pose=("yaw", "pitch", "roll"),
    pose_unit="degrees",
    eyes=(["lefteyeimp{}"], ["righteyeimp{}"]),
)
FACET = Tool(
    name="FACET",
    intensity=r"au(\d+)evidence",
    scale="evidence",
    threshold=0,
    first_frame=0,
    frames=_facet_frames,
    pose=("yawdegrees", "pitchdegrees", "rolldegrees"),
    pose_unit="degrees",
    eyes=(_corners("left"), _corners("right")),  # its pupil columns hold only zeros
    face_flag="nooffaces",
)
OPENFACE = Tool(
    name="OpenFace",
    intensity=r"au(\d+)r",
    presence=r"au(\d+)c",
    scale="intensity",
    threshold=1,
    first_frame=1,
    frames=lambda table: (table, _numbered(table, "frame")),
    pose=("posery", "poserx", "poserz"),
    pose_unit="radians",
    eyes=_EYES_OF_68,
    face_flag="success",
)
PY_FEAT = Tool(
    name="py-feat",
    intensity=r"au(\d+)",
    scale="probability",
    threshold=0.5,
    first_frame=0,
    frames=lambda table: _of_one_video(table, _numbered(table, "frame"), table.texts("input")),
    pose=("yaw", "pitch", "roll"),
    pose_unit=None,
    eyes=_EYES_OF_68,
)


def recognise(table: Table) -> Tool:
    """Tell the tool from the header, and refuse a file that only resembles one of theirs."""
    if is_like_libreface(table):
        raise BaselineError(
            f"{table.path} has LibreFace's columns, such as au_1_intensity, which are not read. "
            "Use CERT, FACET, OpenFace 2 or py-feat, or train on them with --method channels."
        )
    for tool in (FACET, OPENFACE, CERT, PY_FEAT):
        if tool.aus(table, tool.intensity) or tool.aus(table, tool.presence):
            if tool is PY_FEAT and FACET.face_flag in table.keys:
                # py-feat's own reader saves FACET files without "Evidence" and "Degrees".
                pose = FACET.pose if FACET.pose[0] in table.keys else tool.pose
                return replace(FACET, intensity=tool.intensity, pose=pose)
            if tool is PY_FEAT and _has_new_layout(table):
                return replace(tool, version=" 2")
            return tool
    raise NotAToolFile(table.path)


def is_like_libreface(table: Table) -> bool:
    has_intensities = any(re.fullmatch(r"au\d+intensity", key) for key in table.keys)
    return has_intensities and not FACET.aus(table, FACET.intensity)


def infer_pose_unit(table: Table, angles: Floats) -> PoseUnit:
    """Infer py-feat's unit: degrees up to 0.6, radians since. Its files name no version.

    New files add the head's position or the frame's size, and no angle in them exceeds pi. A file
    that has the face's box but neither of those is an old one. Where columns were cut, the bound
    is a quarter turn: no head in view turns further.
    """
    if "facerectwidth" in table.keys and not _has_new_layout(table):
        return "degrees"
    bound = 3.142 if _has_new_layout(table) else np.pi / 2
    return "degrees" if np.any(np.abs(angles) > bound) else "radians"


def _has_new_layout(table: Table) -> bool:
    return "z" in table.keys or "frameheight" in table.keys


def eye_centres(table: Table, tool: Tool) -> NDArray[np.complex128]:
    """Give two rows of x + iy in pixels, NaN where a landmark is missing."""

    def point(key: str) -> NDArray[np.complex128]:
        points = table.numbers(key.format("x")) + 1j * table.numbers(key.format("y"))
        return np.where(points == 0, np.nan, points)

    return np.array([np.mean([point(key) for key in eye], axis=0) for eye in tool.eyes])
