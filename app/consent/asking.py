"""Holds back every transaction of an organiser until they have agreed to its consequences.

A request, a job and a command each call `require_consent` once. No use case has to remember it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress

from sqlalchemy import Connection, UpdateBase, event

from app.consent.comparison import consequences
from app.consent.snapshots import COMPARED_TABLES, Snapshot, take_snapshots
from app.core.actor import Actor
from app.core.site import Db

# The consequences of one change, by the name of the challenge that they concern.
Consequences = Mapping[str, Sequence[str]]


class _RehearsalOver(Exception):
    """Rolls the transaction back."""


def require_consent(db: Db, actor: Actor) -> None:
    """Makes any transaction with unconfirmed consequences roll back and raise NeedsConfirmation."""
    db.guard = _Guard(db, actor) if actor.organises_any else nullcontext


def question_about(found: Consequences) -> str:
    lines = []
    for name, own in found.items():
        lines += [f"In “{name}”, this would:", *(f"- {line}" for line in own)]
    return "\n".join(lines)


def rehearse(db: Db, change: Callable[[], object], name: str, more: Sequence[str] = ()) -> None:
    """Asks about a change before the slow work that it needs, by making it and rolling it back.

    `more` are consequences for the challenge `name` that no comparison can see. The answer covers
    the transactions that follow, as long as they have no further consequence.
    """
    guard = db.guard
    if not isinstance(guard, _Guard) or guard.actor.confirms_all:
        return
    with suppress(_RehearsalOver), db.writing():
        guard.more = {name: list(more)} if more else {}
        change()
        guard.ask()
        raise _RehearsalOver


class _Guard:
    """Surrounds the body of each transaction in one session."""

    def __init__(self, db: Db, actor: Actor) -> None:
        self.db, self.actor = db, actor
        self.more: dict[str, list[str]] = {}
        self._before: dict[int, Snapshot] | None = None
        self._agreed: set[str] = set()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        connection, self._before, self.more = self.db.connection(), None, {}
        event.listen(connection, "before_execute", self._note_state)
        try:
            yield
            self.ask()
        finally:
            event.remove(connection, "before_execute", self._note_state)

    def _note_state(self, connection: Connection, statement: object, *_: object) -> None:
        """Takes the first snapshot just before anything that it holds is written."""
        is_change = isinstance(statement, UpdateBase) and _table_of(statement) in COMPARED_TABLES
        if is_change and self._before is None:
            self._before = take_snapshots(connection)

    def ask(self) -> None:
        found = self._consequences()
        lines = {line for own in found.values() for line in own}
        if not lines <= self._agreed:
            self.actor.require_confirmed(question_about(found))
            self._agreed |= lines

    def _consequences(self) -> Consequences:
        self.db.flush()
        found: dict[str, list[str]] = {}
        if self._before is not None:
            after, now = take_snapshots(self.db.connection()), self.db.now
            for id_ in self._before | after:
                old, new = self._before.get(id_, Snapshot()), after.get(id_)
                if lines := consequences(self.db, old, new, now):
                    found.setdefault(old.name or after[id_].name, []).extend(lines)
        for name, more in self.more.items():
            found.setdefault(name, []).extend(more)
        return found


def _table_of(statement: UpdateBase) -> str:
    return str(getattr(statement.table, "name", ""))
