"""One installation, and the database session that use cases work through."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from functools import cache
from typing import TypeVar

import structlog
from sqlalchemy import Executable, Insert, event
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from app.core.engine import begin, connect, sqlite_url
from app.core.errors import NotFound
from app.core.revision import counting_changes, read_revision
from app.core.schema import migrate
from app.core.settings import Settings
from app.core.storage import open_store
from app.core.tables import Table

Row = TypeVar("Row", bound=Table)
LARGEST_ID = 2**31 - 1


class Site:
    def __init__(
        self,
        settings: Settings,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
        is_demo: bool = False,
    ) -> None:
        self.settings, self.clock, self.is_demo = settings, clock, is_demo
        folder = settings.data_dir.absolute()
        self.scratch = folder / "tmp"
        for private in (folder, self.scratch):
            private.mkdir(mode=0o700, parents=True, exist_ok=True)
        url = settings.database_url
        self.engine = connect(url.get_secret_value() if url else sqlite_url(folder / "fera.sqlite"))
        migrate(self.engine)
        self.store = open_store(settings.storage_url, folder / "files")
        # SQLite makes waiting writers poll; a lock lets this process's threads take turns.
        self.write_turn = threading.Lock()

    def session(self) -> "Db":
        return Db(self)

    def revision(self) -> int:
        with self.engine.connect() as connection:
            return read_revision(connection)


class Db(Session):
    def __init__(self, site: Site) -> None:
        super().__init__(site.engine, expire_on_commit=False)
        self.site = site
        self.is_writing = False
        # Runs first in every transaction, and may refuse it.
        self.precondition: Callable[[], None] | None = None
        self.after_commit: list[Callable[[], None]] = []
        # Bookkeeping that goes with the next transaction, and so costs no commit of its own.
        self.postponed: list[Executable] = []
        # Surrounds the body of every transaction, and may refuse it. See `app.consent`.
        self.guard: Callable[[], AbstractContextManager[None]] = nullcontext

    @property
    def now(self) -> datetime:
        return self.site.clock()

    def revision(self) -> int:
        return read_revision(self.connection())

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Opens a transaction that runs alone, across all processes, and commits on leaving.

        What is checked inside therefore still holds at the commit. Keep slow work outside.
        """
        if self.is_writing:
            yield
            return
        with self.site.write_turn:
            self.is_writing, self.after_commit = True, []
            try:
                connection = self.connection()
                begin(connection)
                if connection.dialect.name == "postgresql":
                    connection.exec_driver_sql("SELECT 1 FROM revision FOR UPDATE")
                self.expire_all()
                if self.precondition:
                    self.precondition()
                with counting_changes(connection), self.guard():
                    yield
                    self.flush()
                for statement in self.postponed:
                    connection.execute(statement)
                self.commit()
                self.postponed = []
            except BaseException:
                self.rollback()
                raise
            finally:
                self.is_writing = False
        for tidy_up in self.after_commit:
            try:
                tidy_up()
            except Exception as error:  # the change is made, so its reply must not be an error
                log_failure("tidying up failed", error)

    def write_postponed(self) -> None:
        """Writes the postponed bookkeeping, unless that would have to wait for another writer."""
        if self.postponed and not self.site.write_turn.locked():
            # Reading must still work on a full disk.
            with suppress(OperationalError), self.writing():
                pass

    def insert(self, row: Row) -> Row:
        """Adds the row and gives it its id."""
        self.add(row)
        self.flush()
        return row

    def insert_directly(self, row: Row) -> Row:
        """Inserts a row without the ORM session, whose bookkeeping takes longer than the insert."""
        _require_transaction(self)
        inserted = self.connection().execute(_insert_into(type(row)), _values_of(row))
        assert inserted.inserted_primary_key is not None
        row.id = inserted.inserted_primary_key[0]
        return row

    def insert_all_directly(self, rows: Sequence[Table]) -> None:
        """Inserts rows of one table in one statement. They do not learn their ids."""
        _require_transaction(self)
        if rows:
            self.connection().execute(_insert_into(type(rows[0])), list(map(_values_of, rows)))

    def find(self, table: type[Row], row_id: int) -> Row:
        row = self.get(table, row_id) if 0 < row_id <= LARGEST_ID else None
        if row is None:
            raise NotFound
        return row


@cache
def _insert_into(table: type[Table]) -> Insert:
    return Table.metadata.tables[table.__tablename__].insert()


def _values_of(row: Table) -> dict[str, object]:
    return {name: value for name, value in vars(row).items() if not name.startswith("_")}


def log_failure(what: str, error: Exception) -> None:
    """Logs the kind of error. Any message but the system's could quote labels or secrets."""
    reason = str(error)[:300] if isinstance(error, OSError) else None
    structlog.get_logger().error(what, error=type(error).__name__, reason=reason)


@event.listens_for(Db, "before_flush")
def _require_transaction(db: Db, *_: object) -> None:
    if not db.is_writing:
        raise RuntimeError("Rows may only change inside `with db.writing()`.")
