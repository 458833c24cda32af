"""The JSON that the API sends and takes, beyond the use cases' own results."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from app.core.text import Email, Input, Line
from app.datasets.downloads import Offer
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
    id: str
    frames: int | None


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
class CheckReport:
    """`classes` holds each AU's share of active frames, or each emotion's number of videos.

    `scored_before` lists your submissions of these very predictions, in any phase.
    """

    videos: int
    frames: int | None
    confidences: bool
    classes: dict[str, float]
    ignored: list[str]
    warnings: list[str]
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
    track: str
    phase: str
    is_current: bool
    state: str
    test_release_at: datetime
    closes_at: datetime | None
    attempts_allowed: int
    attempts_left: int
    downloads: list[Offer]
    submissions: list[Receipt]


@dataclass
class Status:
    eula: str
    next_step: str
    tracks: list[TrackStatus]
    paper: PaperReceipt | None


class TeamName(Input, frozen=True):
    name: Line


class Invitee(Input, frozen=True):
    email: Email
