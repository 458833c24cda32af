"""Files in the store that wait to be recorded or deleted: uploads in flight, and erased files.

Each has a row here while it waits, so neither a kill nor a failed delete loses track of it. The
sweep deletes only what has such a row. It therefore cannot touch the files of another installation
on the same store, or those that a restore is putting back.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial

from sqlalchemy import Connection, delete, select, update
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Mapped, mapped_column

from app.core.actor import Actor
from app.core.errors import Conflict
from app.core.site import Db, log_failure
from app.core.tables import Table

_LONGEST_UPLOAD = timedelta(days=1)


class PendingFile(Table):
    __tablename__ = "loose_files"

    key: Mapped[str] = mapped_column(unique=True)
    since: Mapped[datetime]
    # False while an upload may still claim it.
    is_unwanted: Mapped[bool]
    # Why the last try to delete it failed.
    error: Mapped[str] = mapped_column(default="")


def expect(db: Db, key: str) -> None:
    """Notes a key before its bytes go to the store."""
    with _writing_aside(db) as aside:
        aside.insert(PendingFile(key=key, since=db.now, is_unwanted=False))


def claim(connection: Connection, key: str) -> None:
    """Takes a key off the list, in the transaction that records its file."""
    expected = delete(PendingFile).where(PendingFile.key == key, ~PendingFile.is_unwanted)
    if not connection.execute(expected).rowcount:
        raise Conflict("This upload took more than a day, so it was cleared away. Send it again.")


def remove_after_commit(db: Db, key: str) -> None:
    db.add(PendingFile(key=key, since=db.now, is_unwanted=True))
    db.after_commit.append(partial(remove, db, key))


def remove(db: Db, key: str) -> None:
    """Deletes pending files from the store. A failure is left to the next sweep."""
    failure = None
    try:
        db.site.store.delete(key)
    except OSError as error:
        failure = error
        log_failure("deleting a file failed", error)
    try:
        with _writing_aside(db) as aside:
            if failure:
                noted = update(PendingFile).values(is_unwanted=True, error=str(failure)[:300])
                aside.execute(noted.filter_by(key=key))
            else:
                aside.execute(delete(PendingFile).filter_by(key=key))
    except DBAPIError as error:
        log_failure("tidying up failed", error)


def sweep(db: Db) -> None:
    """Deletes what uploads left behind, and tries failed deletes again."""
    abandoned = update(PendingFile).where(PendingFile.since < db.now - _LONGEST_UPLOAD)
    # Marking comes first and takes the write lock, so no upload can claim deleted bytes.
    with db.writing():
        db.execute(abandoned.values(is_unwanted=True))
    for key in db.scalars(select(PendingFile.key).where(PendingFile.is_unwanted)).all():
        remove(db, key)


def failed_deletes(db: Db, actor: Actor) -> Sequence[PendingFile]:
    actor.require_admin()
    return db.scalars(
        select(PendingFile).where(PendingFile.error != "").order_by(PendingFile.id)
    ).all()


@contextmanager
def _writing_aside(db: Db) -> Iterator[Db]:
    """Opens a transaction that leaves the rows that the caller has loaded as they are."""
    if db.is_writing:
        yield db
    else:
        with db.site.session() as aside, aside.writing():
            yield aside
