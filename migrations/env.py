"""Alembic's entry point. The caller passes its connection, already in a transaction."""

from typing import Literal

from alembic import context

from app.core.tables import UtcDateTime
from app.operations.tables import METADATA


def _without_our_types(kind: str, item: object, _: object) -> str | Literal[False]:
    return "sa.DateTime()" if kind == "type" and isinstance(item, UtcDateTime) else False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=METADATA,
    render_as_batch=True,
    render_item=_without_our_types,
)
context.run_migrations()
