"""A track's ranking."""

from dataclasses import dataclass, fields
from datetime import datetime
from importlib import import_module
from typing import TYPE_CHECKING, Any

from fera.display import DIGITS, Block, Exportable
from fera.replies import Json, Reply

if TYPE_CHECKING:
    import scorer


@dataclass(frozen=True)
class Entry(Reply):
    """One row of a leaderboard. `rank` is None for a baseline and for an unranked entry.

    On a private part's board, `public_score` is the entry's score on the public part, and `move`
    the places gained against the ranking there.
    """

    rank: int | None
    name: str
    score: float | None
    interval: list[float] | None
    tied_with_leader: bool
    method: str
    paper_url: str
    submitted_at: datetime | None
    is_reference: bool
    institution: str = ""
    code_url: str = ""
    public_score: float | None = None
    move: int | None = None


@dataclass(frozen=True, repr=False)
class Leaderboard(Reply, Exportable):
    """The ranking of one track in one phase.

    Attributes:
        entries: The participants' entries, best first.
        references: Baselines and published results, which have no rank.
        total: How many entries there are, including any that `top` left out.
        resampling: For whom the intervals and ties hold, as a sentence.
        part: What the scores rest on: the "whole" test set, or its "public" or "private" part.
    """

    track: str
    phase: str
    is_final: bool
    total: int
    entries: list[Entry]
    references: list[Entry]
    metric: str = "Score"
    higher_is_better: bool = True
    signature: str = ""
    resampling: str = ""
    part: str = "whole"

    @classmethod
    def from_dict(cls, json: Json, track: str) -> "Leaderboard":
        entries = [Entry._from_json(each, is_reference=False) for each in json["entries"]]
        references = [Entry._from_json(each, is_reference=True) for each in json["references"]]
        return cls._from_json(json, track=track, entries=entries, references=references)

    @property
    def all_entries(self) -> list[Entry]:
        """Entries and baselines together, best first, and then the unranked entries."""
        unranked = [entry for entry in self.entries if entry.rank is None]
        rows = [entry for entry in self.entries if entry.rank is not None] + self.references
        sign = -1 if self.higher_is_better else 1
        rows.sort(key=lambda row: (row.score is None, sign * (row.score or 0)))
        return rows + unranked

    def to_frame(self) -> Any:
        """Returns a pandas data frame with a row for each of `all_entries`."""
        pandas = import_module("pandas")
        columns = [each.name for each in fields(Entry) if each.repr]
        if self.part != "private":
            columns = [name for name in columns if name not in ("public_score", "move")]
        rows = [[getattr(row, column) for column in columns] for row in self.all_entries]
        return pandas.DataFrame(rows, columns=columns).astype({"rank": "Int64"})

    def table(self) -> "scorer.Table":
        """Returns the leaderboard as it is shown."""
        import scorer

        rows, tied = self.all_entries, scorer.TIED
        columns: dict[str, list[Any]] = {
            "Rank": [f"{row.rank} {tied}" if _is_tied(row) else _rank(row) for row in rows],
            "Name": [row.name for row in rows],
            "Institution": [row.institution for row in rows],
            "Method": [row.method for row in rows],
            self.metric: [None if row.score is None else float(row.score) for row in rows],
            "95% interval": [_interval(row) for row in rows],
        }
        if not any(columns["Institution"]):
            del columns["Institution"]
        text_columns = len(columns) - 2
        if self.part == "private":
            columns["Public"] = [row.public_score for row in rows]
            columns["Move"] = [scorer.format_move(row.move) for row in rows]
        part = "" if self.part == "whole" else f", {self.part} part"
        notes = [f"{len(self.entries)} of {self.total} entries."]
        if not self.higher_is_better:
            notes.append("Lower is better.")
        if any(map(_is_tied, rows)):
            notes.append(f"{tied} marks entries that a paired test cannot tell from the best.")
        return scorer.Table(
            f"{self.track}, {self.phase}{part}" + (", final" if self.is_final else ""),
            list(columns),
            list(zip(*columns.values(), strict=True)),
            note=" ".join([*notes, self.resampling]).rstrip(),
            digits=DIGITS,
            text_columns=text_columns,
        )

    def _blocks(self) -> list[Block]:
        table = self.table()
        return [table] if table.rows else [table.title, "No entries yet."]


def _rank(row: Entry) -> str:
    if row.rank is None:
        return "baseline" if row.is_reference else "unranked"
    return str(row.rank)


def _interval(row: Entry) -> tuple[float, ...] | str:
    if row.interval:
        return tuple(row.interval)
    return "quoted" if row.is_reference and not row.submitted_at else ""


def _is_tied(row: Entry) -> bool:
    return row.tied_with_leader and row.rank not in (None, 1)
