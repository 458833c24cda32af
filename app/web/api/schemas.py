"""The JSON that the API sends and takes, beyond the use cases' own results."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from app.core.text import Email, Input, Line
from app.datasets.downloads import Offer
from app.datasets.extras import OfferedExtra
from app.models.submissions import Unranked
from app.papers.papers import PaperReceipt
from app.submissions.receipts import Receipt


@dataclass
class Problem:
    code: str
    video: str | None
    message: str


@dataclass
class ProblemDocument:
    """RFC 9457."""

    type: str
    title: str
    status: int
    detail: str
    problems: list[Problem] | None = None


@dataclass
class ManifestVideo:
    """`numbers` is there if the frames are not simply counted from 1. It lists runs of them."""

    id: str
    frames: int | None
    numbers: list[list[int]] | None = None


@dataclass
class Manifest:
    track: str
    protocol: dict[str, Any]
    videos: list[ManifestVideo]
    signature: str
    limits: dict[str, int]


@dataclass
class EarlierSubmission:
    id: int
    phase: str


@dataclass
class SummaryRow:
    name: str
    text: str
    bar: float


@dataclass
class CheckReport:
    """`rows` is a table of what was sent, under `headings`. `classes` has a number for each row.

    `scored_before` lists your submissions of these very predictions, in any phase.
    `suspicions` are likely slips, which must be accepted before an attempt is spent.
    """

    videos: int
    frames: int | None
    confidences: bool
    classes: dict[str, float]
    ignored: list[str]
    warnings: list[str]
    suspicions: list[str]
    description: str
    headings: list[str]
    rows: list[SummaryRow]
    scored_before: list[EarlierSubmission]


@dataclass
class Submissions:
    submissions: list[Receipt]


@dataclass
class ChallengeName:
    slug: str
    name: str


@dataclass
class Me:
    name: str
    email: str
    challenges: list[ChallengeName]


@dataclass
class TrackStatus:
    """`extended_until` is the end of your own extension beyond the deadline.

    `next_attempt_at` is set while the day's attempts are spent. Days follow the phase's zone.
    `refusal` says why you cannot submit now, and is null if you can.
    `unranked` says why your next submission would take no rank.
    `rank` is null while you have none, or the leaderboard is hidden.
    With `has_private_part`, it is the rank on the public part until the close, and
    `choices_left` says how many more entries you can choose for the private one.
    """

    track: str
    name: str
    phase: str
    phase_name: str
    is_current: bool
    state: str
    test_release_at: datetime
    closes_at: datetime | None
    extended_until: datetime | None
    attempts_allowed: int
    attempts_left: int
    attempts_per_day: int | None
    next_attempt_at: datetime | None
    refusal: str | None
    unranked: Unranked | None
    rank: int | None
    has_private_part: bool
    choices_left: int
    downloads: list[Offer]
    submissions: list[Receipt]


@dataclass
class Status:
    eula: str
    next_step: str
    tracks: list[TrackStatus]
    paper: PaperReceipt | None
    extras: list[OfferedExtra]


class TeamName(Input, frozen=True):
    name: Line


class Invitee(Input, frozen=True):
    email: Email
    accept_unranked: bool = False
