"""Counts the transactions that change what a cached page may show."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, CursorResult, UpdateBase, event

# No cached page reads these tables, so writing them leaves every cache as it is.
BOOKKEEPING = frozenset(
    {
        "audit_events",
        "drafts",
        "files",
        "form_records",
        "jobs",
        "loose_files",
        "outbox",
        "tallies",
        "workers",
    }
)
# The tables that a leaderboard's rows are read from, and those in which a new row leaves the
# rows of other submissions as they are. See `app.leaderboard.rows`.
_SAFE_TO_ADD_TO = frozenset({"attempts", "evaluations", "submissions", "teams", "users"})
OF_ENTRIES = _SAFE_TO_ADD_TO | {"affiliations", "memberships"}


def read_revision(connection: Connection) -> int:
    """Reads the count. Every cached page asks, so this does without the ORM."""
    return int(connection.exec_driver_sql("SELECT number FROM revision").scalar_one())


@contextmanager
def counting_changes(connection: Connection) -> Iterator[None]:
    """Increments the count at the end, unless only bookkeeping tables were written."""
    has_changed = has_edited = False

    @event.listens_for(connection, "after_execute", named=True)
    def note(clauseelement: object, result: CursorResult[Any], **_: object) -> None:
        nonlocal has_changed, has_edited
        if _is_change(clauseelement, result):
            has_changed, has_edited = True, has_edited or _edits_entries(clauseelement)

    yield
    if has_changed:
        edits = ", edits = edits + 1" if has_edited else ""
        connection.exec_driver_sql(f"UPDATE revision SET number = number + 1{edits}")


def _is_change(statement: object, result: CursorResult[Any]) -> bool:
    if not isinstance(statement, UpdateBase):
        return not getattr(statement, "is_select", False)
    if getattr(statement.table, "name", None) in BOOKKEEPING:
        return False
    # Only a plain update or delete reports at once how many rows it matched.
    return statement.is_insert or bool(statement.exported_columns) or result.rowcount != 0


def _edits_entries(change: object) -> bool:
    """Tells whether a change may have done more to a leaderboard's entries than add to them."""
    table = getattr(getattr(change, "table", None), "name", None)
    if not isinstance(change, UpdateBase) or table is None:
        return True
    return table in OF_ENTRIES and not (change.is_insert and table in _SAFE_TO_ADD_TO)
