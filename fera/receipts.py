"""What the portal says of predictions: before an attempt is spent, and after."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any

from fera.display import (
    DIGITS,
    Block,
    Displayed,
    Exportable,
    readable_interval,
    readable_score,
    readable_time,
)
from fera.errors import PortalError
from fera.replies import Json, Reply

if TYPE_CHECKING:
    import scorer


@dataclass(frozen=True, repr=False)
class Check(Reply, Displayed):
    """A summary of predictions that the portal would accept.

    Attributes:
        videos: How many videos were read.
        frames: How many frames were read, or None if the track scores whole videos.
        confidences: Whether the predictions came with confidences.
        classes: What was predicted for each class or target, such as its share of the frames.
        ignored: Files that are not predictions.
        warnings: What may be worth a look, such as a class that is never predicted.
        suspicions: Likely slips, such as shifted columns. They need `accept_suspicions=True`.
        scored_in: The phases in which these very predictions are already scored.
    """

    videos: int
    frames: int | None
    confidences: bool
    classes: dict[str, Any]
    ignored: list[str]
    warnings: list[str]
    scored_in: list[str]
    suspicions: list[str] = field(default_factory=list)

    @classmethod
    def from_dict(cls, json: Json) -> "Check":
        return cls._from_json(json, scored_in=[each["phase"] for each in json["scored_before"]])

    def _blocks(self) -> list[Block]:
        import scorer

        blocks: list[Block] = [f"The submission is valid: {self._json['description']}."]
        blocks.append(scorer.summary_table(self._json))
        if self.ignored:
            blocks.append(f"Ignored: {', '.join(self.ignored)}")
        blocks += [f"Warning: {text}" for text in [*self.warnings, *self.suspicions]]
        return blocks + [f"These are already scored in {phase}." for phase in self.scored_in]


@dataclass(frozen=True, repr=False)
class Receipt(Reply, Exportable):
    """A scored submission, with as much of its result as the phase shows.

    Attributes:
        is_new: Whether the call that returned this spent the attempt.
        status: "active", or why it is off the leaderboard, such as "withdrawn".
        unranked: None, or why it is listed without a rank: "analysis" or "organiser".
        result: The result as `fera score --json` gives it, less what the phase withholds.
        part: What `result` rests on: the "whole" test set, or its "public" part.
        choice: Whether it is scored on the private part: None, by "default", by your "own"
            choice, or "scored" for good.
        private_result: Its result on the private part, once that is shown.
        url: Its page on the portal, where you can describe or withdraw it.
    """

    id: int
    track: str
    phase: str
    attempt: int
    attempts_left: int
    received_at: datetime
    sha256: str
    status: str
    method: str
    description: str
    paper_url: str
    training_data: str
    result: Json | None
    url: str
    is_new: bool = False
    code_url: str = ""
    unranked: str | None = None
    part: str = "whole"
    choice: str | None = None
    private_result: Json | None = None

    @classmethod
    def from_dict(cls, json: Json, portal_url: str, *, is_new: bool = False) -> "Receipt":
        return cls._from_json(json, url=f"{portal_url}/submissions/{json['id']}", is_new=is_new)

    @property
    def score(self) -> float | None:
        """The track's score, or None while the phase withholds it or no class has one."""
        return self.result["score"] if self.result else None

    @property
    def private_score(self) -> float | None:
        """The score on the private part, which ranks, or None unless that is shown."""
        return self.private_result["score"] if self.private_result else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """The score's 95% interval, if it is shown."""
        if not (self.result and self.result.get("interval")):
            return None
        low, high = self.result["interval"]
        return low, high

    @property
    def signature(self) -> str | None:
        """Equal for results that can be compared, or None while the score is withheld."""
        return self.result["signature"] if self.result else None

    @property
    def choice_in_words(self) -> str:
        """Its score on the private part, or whether it is going to get one."""
        if self.private_result:
            return f"Score on the private part: {readable_score(self.private_score)}"
        if not self.choice:
            return "Only chosen entries are ranked on the private part. See `fera choose --help`."
        how = " by default" if self.choice == "default" else ""
        return f"It is chosen{how} for the private part, which decides the ranks."

    def table(self) -> "scorer.Table":
        """Returns the scores by class and partition."""
        import scorer

        if self.result is None:
            raise PortalError("The score is withheld for now.")
        return scorer.score_table(self.result, DIGITS)

    def _lines(self) -> list[str]:
        what = "Submission" if self.is_new else "Already scored as submission"
        lines = [
            f"{what} #{self.id} in {self.phase}, received {readable_time(self.received_at)}. "
            f"Attempts left: {self.attempts_left}.",
            f"SHA-256 {self.sha256}",
        ]
        if self.status != "active":
            lines.append(f"It is {self.status}, so it does not rank.")
        elif self.unranked:
            lines.append("It is listed without a rank.")
        if self.part == "public":
            lines.append(self.choice_in_words)
        if not self.is_new:
            lines.append(f"Nothing was spent. To rename or withdraw it: {self.url}")
        return lines

    def _blocks(self) -> list[Block]:
        import scorer

        if self.result is None:
            return ["Received. The score is withheld for now.", *self._lines()]
        interval = f" (95% interval {readable_interval(self.interval)})" if self.interval else ""
        tables = scorer.result_tables(self.result, DIGITS)
        notes = [f"Note: {note}" for note in self.result.get("notes", ())]
        if self.interval and not tables and "resampling" in self.result:
            notes.append(self.result["resampling"]["note"])
        signature = f"Signature: {self.result['signature']}"
        title = "Score on the public part" if self.part == "public" else "Score"
        score = f"{title}: {readable_score(self.result['score'])}{interval}"
        return [*tables, score, *notes, signature, *self._lines()]
