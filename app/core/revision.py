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


def read_revision(connection: Connection) -> int:
    """Reads the count. Every cached page asks, so this does without the ORM."""
    return int(connection.exec_driver_sql("SELECT number FROM revision").scalar_one())


@contextmanager
def counting_changes(connection: Connection) -> Iterator[None]:
    """Increments the count at the end, unless only bookkeeping tables were written."""
    has_changed = False

    @event.listens_for(connection, "after_execute", named=True)
    def note(clauseelement: object, result: CursorResult[Any], **_: object) -> None:
        nonlocal has_changed
        has_changed = has_changed or _is_change(clauseelement, result)

    yield
    if has_changed:
        connection.exec_driver_sql("UPDATE revision SET number = number + 1")


def _is_change(statement: object, result: CursorResult[Any]) -> bool:
    if not isinstance(statement, UpdateBase):
        return not getattr(statement, "is_select", False)
    if getattr(statement.table, "name", None) in BOOKKEEPING:
        return False
    # Only a plain update or delete reports at once how many rows it matched.
    return statement.is_insert or bool(statement.exported_columns) or result.rowcount != 0
