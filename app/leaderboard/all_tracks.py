"""One table of a phase's entrants, with their rank and score in every track."""

from dataclasses import dataclass
from statistics import fmean

import scorer
from app.challenges.rounds import current_of, rounds_of
from app.core.actor import Actor
from app.core.errors import NotFound
from app.core.site import Db
from app.leaderboard.board import get_board
from app.leaderboard.entries import Entrant, Entry
from app.leaderboard.exports import Format, records_as
from app.models.challenges import Challenge, Part, Round

_ORDER_NOTE = (
    "Each track is ranked by itself. Entrants are sorted by how many tracks they entered, and then "
    "by their mean rank. Unranked entries are left out."
)
_DIGITS = 4


@dataclass(frozen=True)
class Row:
    """An entrant or a baseline, with one entry or None for each track."""

    name: str
    institution: str
    is_reference: bool
    entries: list[Entry | None]


@dataclass(frozen=True)
class AllTracks:
    rounds: list[Round]
    rows: list[Row]
    # The part that each round's scores are from.
    parts: list[Part]

    @property
    def note(self) -> str:
        """Explains the order, and which scores are not from a whole test set."""
        notes = [_ORDER_NOTE]
        for part in ("public", "private"):
            tracks = [
                r.track.name for r, own in zip(self.rounds, self.parts, strict=True) if own == part
            ]
            if tracks:
                notes.append(f"Scored on the {part} part: {', '.join(tracks)}.")
        return " ".join(notes)


def rounds_in(db: Db, actor: Actor, challenge: Challenge, phase: str | None) -> list[Round]:
    """Lists the rounds of the named phase or, without a name, of the latest that has opened."""
    rounds = rounds_of(db, actor, challenge.slug)
    if rounds and not phase:
        phase = max(current_of(rounds, db.now), key=lambda each: each.phase.opens_at).phase.slug
    if not (chosen := [each for each in rounds if each.phase.slug == phase]):
        raise NotFound("This challenge has no such phase.")
    return chosen


def all_tracks(db: Db, actor: Actor, rounds: list[Round]) -> AllTracks:
    """Joins the rounds' leaderboards, as far as the actor may see them."""
    boards = [get_board(db, actor, round_) for round_ in rounds]
    entrants: dict[Entrant, list[Entry | None]] = {}
    references: dict[str, list[list[Entry | None]]] = {}
    for column, board in enumerate(boards):
        for entrant, entry in board.by_entrant.items():
            entrants.setdefault(entrant, [None] * len(boards))[column] = entry
        for entry in board.references:
            # Baselines of one name share a row, unless they are in the same track.
            named = references.setdefault(entry.name, [])
            if not named or named[-1][column]:
                named.append([None] * len(boards))
            named[-1][column] = entry
    rows = sorted((_row(entries, False) for entries in entrants.values()), key=_place)
    rows += [_row(entries, True) for named in references.values() for entries in named]
    return AllTracks(rounds, rows, [board.part for board in boards])


def _row(entries: list[Entry | None], is_reference: bool) -> Row:
    present = [entry for entry in entries if entry]
    institution = max((entry.institution for entry in present), key=len)
    return Row(present[0].name, institution, is_reference, entries)


def _place(row: Row) -> tuple[int, float, str]:
    ranks = [entry.rank for entry in row.entries if entry and entry.rank]
    return -len(ranks), fmean(ranks or [0]), row.name


def export_all_tracks(table: AllTracks, form: Format) -> bytes:
    if form == "tex":
        return _paper_table(table).to_latex().encode()
    columns = ("rank", "score", "method")
    fields = ["name", "institution", "reference"]
    fields += [f"{round_.track.slug}_{column}" for round_ in table.rounds for column in columns]
    rows = [
        [row.name, row.institution, row.is_reference, *_cells(row, columns)] for row in table.rows
    ]
    return records_as(form, fields, rows)


def _cells(row: Row, columns: tuple[str, ...]) -> list[str | float | None]:
    return [getattr(entry, column, None) for entry in row.entries for column in columns]


def _paper_table(table: AllTracks) -> scorer.Table:
    phase, tracks = table.rounds[0].phase, [round_.track for round_ in table.rounds]
    return scorer.Table(
        f"{phase.challenge.name}, {phase.name}: all tracks",
        ["Entrant", *(title for track in tracks for title in ("Rank", track.metric))],
        [[row.name, *_cells(row, ("rank", "score"))] for row in table.rows],
        note=table.note,
        digits=_DIGITS,
        groups=[("", 1), *((track.name, 2) for track in tracks)],
    )
