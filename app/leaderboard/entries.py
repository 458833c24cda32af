"""What a leaderboard is made of."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

import scorer
from app.core.tables import Json
from app.models.challenges import Part
from app.models.submissions import Unranked

# How much a board shows: rounded overall scores, rounded class scores too, or every digit.
View = Literal["score", "classes", "organiser"]
Entrant = tuple[Literal["user", "team"], int | None]


@dataclass(slots=True)
class Entry:
    """One row. `rank` is null for a baseline, and for an entry that `unranked` gives a reason for.

    A quoted baseline has only a name and a score. `score` is null, and so is `rank`, if
    no class has a score under the labels.

    On a private part's board, `public_score` is the same entry's score on the public part. `move`
    is how many places the entrant stands higher than the ranked entrants' public scores put them.
    An entrant who is `not_chosen` has chosen no entry, and is listed with a public score alone.
    """

    rank: int | None
    name: str
    score: float | None
    interval: list[float] | None = None
    tied_with_leader: bool = False
    method: str = ""
    paper_url: str = ""
    submitted_at: datetime | None = None
    submission_id: int | None = None
    partitions: Json = field(default_factory=dict)
    institution: str = ""
    code_url: str = ""
    unranked: Unranked | Literal["not_chosen"] | None = None
    code_checked: bool = False
    public_score: float | None = None
    move: int | None = None

    def score_in(self, partition: str, label: str = "") -> float | None:
        """Gives the score of one class in a partition or, without a label, of the partition."""
        if partition == "overall" and not label:
            return self.score
        if not (found := self.partitions.get(partition)):
            return None
        score: float | None = found["classes"].get(label) if label else found["score"]
        return score


@dataclass(frozen=True)
class Board:
    view: View
    part: Part
    metric: scorer.Metric
    classes: tuple[str, ...]
    # The title of each partition that the entries have scores for, by its name.
    partitions: dict[str, str]
    label_version: int
    signature: str
    # For whom the intervals and ties hold, as a sentence.
    resampling: str
    # The ranked entries, best first. Names need not be unique, so they go by entrant.
    by_entrant: dict[Entrant, Entry]
    unranked: list[Entry]
    references: list[Entry]

    @property
    def ranked(self) -> list[Entry]:
        return list(self.by_entrant.values())

    @property
    def entries(self) -> list[Entry]:
        return self.ranked + self.unranked


def sort_key(metric: scorer.Metric, score: float | None) -> float:
    """Gives a number that puts better scores first, and missing ones last."""
    if score is None:
        return float("inf")
    return -score if metric.higher_is_better else score


def sorted_by(board: Board, partition: str = "overall", label: str = "") -> list[Entry]:
    """Orders all rows by one column as it is shown, with the unranked entries last.

    Rows that look equal stay in the order of their ranks.
    """

    def key(entry: Entry) -> float:
        return sort_key(board.metric, entry.score_in(partition, label))

    return sorted(board.ranked + board.references, key=key) + sorted(board.unranked, key=key)
