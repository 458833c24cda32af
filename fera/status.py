"""Where a participant stands in a challenge."""

from dataclasses import dataclass
from datetime import datetime

from fera.display import Block, Displayed, readable_score, readable_time, text_table
from fera.errors import PortalError
from fera.receipts import Receipt
from fera.replies import Json, Reply


@dataclass(frozen=True)
class Offer(Reply):
    """A file to download. `size` and `sha256` are None until its release."""

    split: str
    name: str
    released_at: datetime
    size: int | None
    sha256: str | None


@dataclass(frozen=True)
class Extra(Reply):
    """A further file of the challenge, such as features, or a link to one in `url`."""

    id: int
    title: str
    released_at: datetime | None
    url: str
    size: int | None
    sha256: str | None


@dataclass(frozen=True)
class Round(Reply):
    """One track in one phase, with your attempts and submissions.

    Attributes:
        extended_until: The end of an extension that you were given beyond the deadline.
        next_attempt_at: When you may submit again, if today's attempts are spent.
        rank: Your rank, if you have one and the leaderboard is public.
        unranked: Why your next submission would take no rank, if so.
        has_private_part: Whether scores are from a public part, and a private one ranks.
        choices_left: How many more entries you can choose for the private part.
        phase_name: The phase's name as the pages show it. Older portals leave it empty.
    """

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
    extended_until: datetime | None = None
    next_attempt_at: datetime | None = None
    rank: int | None = None
    unranked: str | None = None
    has_private_part: bool = False
    choices_left: int = 0
    phase_name: str = ""

    @classmethod
    def from_dict(cls, json: Json, portal_url: str) -> "Round":
        return cls._from_json(
            json,
            downloads=[Offer._from_json(each) for each in json["downloads"]],
            submissions=[Receipt.from_dict(each, portal_url) for each in json["submissions"]],
        )


@dataclass(frozen=True, repr=False)
class Status(Reply, Displayed):
    """Your dashboard.

    Attributes:
        eula: "approved" once you may download and submit.
        next_step: What to do next, as a sentence.
        rounds: Every track in every phase, the current ones first.
        extras: Further files and links, beside the tracks' data.
    """

    eula: str
    next_step: str
    rounds: list[Round]
    extras: list[Extra]

    @classmethod
    def from_dict(cls, json: Json, portal_url: str) -> "Status":
        rounds = [Round.from_dict(each, portal_url) for each in json["tracks"]]
        extras = [Extra._from_json(each) for each in json.get("extras", ())]
        return cls._from_json(json, rounds=rounds, extras=extras)

    @property
    def submissions(self) -> list[Receipt]:
        """Your own and your team's, in all rounds."""
        return [receipt for each in self.rounds for receipt in each.submissions]

    @property
    def attempts_left(self) -> dict[str, int]:
        """The attempts left for each track in its current phase."""
        return {each.track: each.attempts_left for each in self.rounds if each.is_current}

    def select(self, track: str | None = None, phase: str | None = None) -> list[Round]:
        """Returns the rounds of one track or all, in the named phase or the current one."""
        found = [each for each in self.rounds if track in (None, each.track)]
        if not found:
            tracks = ", ".join(dict.fromkeys(each.track for each in self.rounds)) or "none yet"
            raise PortalError(f"This challenge has no such track. Its tracks: {tracks}.")
        if not phase:
            return [each for each in found if each.is_current]
        if phase not in (phases := dict.fromkeys(each.phase for each in found)):
            raise PortalError(f"This challenge has no such phase. Its phases: {', '.join(phases)}.")
        return [each for each in found if each.phase == phase]

    def round_of(self, submission: int) -> Round:
        """Returns the round of one of your submissions, given by its id."""
        for each in self.rounds:
            if any(receipt.id == submission for receipt in each.submissions):
                return each
        raise PortalError(f"You have no submission #{submission} in this challenge.")

    def _blocks(self) -> list[Block]:
        headings = ("Track", "Phase", "State", "Deadline", "Attempts left", "Rank")
        blocks: list[Block] = [f"EULA: {self.eula}", f"Next: {self.next_step}"]
        blocks.append(text_table(headings, [_round_row(each) for each in self.rounds]))
        if self.submissions:
            blocks.append(_submissions_table(self.submissions))
        return blocks


def _submissions_table(receipts: list[Receipt]) -> Block:
    rows = []
    for each in receipts:
        score = "withheld" if each.score is None else readable_score(each.score)
        if each.private_result:
            score += f", private {readable_score(each.private_score)}"
        status = f"{each.status}, chosen" if each.choice else each.status
        rows.append((each.id, each.track, each.phase, each.attempt, score, status, each.method))
    return text_table(("Id", "Track", "Phase", "Attempt", "Score", "Status", "Method"), rows)


def _round_row(round_: Round) -> tuple[str, ...]:
    state, deadline = round_.state, round_.closes_at
    if round_.extended_until:
        state, deadline = "extended", round_.extended_until
    attempts = f"{round_.attempts_left} of {round_.attempts_allowed}"
    if round_.next_attempt_at:
        attempts += f", the next at {readable_time(round_.next_attempt_at)}"
    if round_.unranked:
        attempts += ", unranked"
    if state in ("closed", "final"):
        attempts = ""
    until = readable_time(deadline) if deadline else "none"
    return round_.track, round_.phase, state, until, attempts, str(round_.rank or "")
