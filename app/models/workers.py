"""The table of the processes that serve requests."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from app.core.tables import Table


class Worker(Table):
    """One server process, of any replica. A process that is killed leaves its row behind."""

    __tablename__ = "workers"

    key: Mapped[str] = mapped_column(unique=True)
    # It has answered every participant's request that reached it before this instant.
    caught_up_to: Mapped[datetime]
    # Somebody waits for it to bring that instant up to date.
    is_asked: Mapped[bool] = mapped_column(default=False)
