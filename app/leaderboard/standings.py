"""What a leaderboard is made of."""

from dataclasses import dataclass, field
from datetime import datetime

from app.core.cache import LruCache
from app.core.tables import Json

# Whether it is one user rather than a team, and its id.
Entrant = tuple[bool, int]


@dataclass(slots=True)
class Standing:
    """`rank` is null for a reference. A quoted reference has a name and a score, and no more."""

    rank: int | None
    name: str
    score: float
    interval: list[float] | None = None
    tied_with_leader: bool = False
    method: str = ""
    paper_url: str = ""
    submitted_at: datetime | None = None
    submission_id: int | None = None
    partitions: Json = field(default_factory=dict)


@dataclass(frozen=True)
class Board:
    classes: tuple[str, ...]
    label_version: int
    signature: str
    entries: list[Standing]
    references: list[Standing]
    # Who each entry belongs to, since names need not be unique.
    entrants: list[Entrant]
    # Bodies rendered from this board, which go stale together with it.
    rendered: LruCache = field(default_factory=LruCache, compare=False)


def sorted_by(board: Board, partition: str, label: str) -> list[Standing]:
    """Entries and references in the order of one column. Ranks stay the official ones."""

    def value(standing: Standing) -> float:
        if partition == "overall" and not label:
            return standing.score
        if not (found := standing.partitions.get(partition)):
            return -1
        score: float | None = found["classes"].get(label) if label else found["score"]
        return -1 if score is None else score

    return sorted(board.entries + board.references, key=lambda standing: -value(standing))
