"""Parsed predictions become files, and edits are counted, so that entries are quick to list"""

import hashlib
import secrets

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"

_NEW_FILE = sa.text(
    "INSERT INTO files (key, sha256, size, media_type, content)"
    " VALUES (:key, :sha256, :size, 'application/octet-stream', :content) RETURNING id"
)
_COUNTERS = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))


def upgrade() -> None:
    for name in ("submissions", "drafts"):
        _move_to_files(name)
        _drop_column(name)
    op.add_column("revision", sa.Column("edits", sa.Integer(), nullable=False, server_default="0"))


def _move_to_files(name: str) -> None:
    connection = op.get_bind()
    table = sa.table(name, *map(sa.column, ("id", "predictions", "predictions_file_id")))
    in_row = sa.select(table.c.id).where(table.c.predictions_file_id.is_(None))
    for id_ in connection.scalars(in_row.order_by(table.c.id)).all():
        is_this = table.c.id == id_
        content = bytes(connection.scalars(sa.select(table.c.predictions).where(is_this)).one())
        file = {"key": secrets.token_hex(16), "sha256": hashlib.sha256(content).hexdigest()}
        file_id = connection.scalar(_NEW_FILE, {**file, "size": len(content), "content": content})
        emptied = {"predictions": b"", "predictions_file_id": file_id}
        connection.execute(table.update().where(is_this).values(emptied))


def _drop_column(name: str) -> None:
    """SQLite builds the table anew, and would forget the ids of its last rows if they are gone."""
    connection, is_this = op.get_bind(), _COUNTERS.c.name == name
    is_sqlite = connection.dialect.name == "sqlite"
    last_id = connection.scalar(sa.select(_COUNTERS.c.seq).where(is_this)) if is_sqlite else None
    with op.batch_alter_table(name, table_kwargs={"sqlite_autoincrement": True}) as table:
        table.drop_column("predictions")
        table.alter_column("predictions_file_id", existing_type=sa.Integer(), nullable=False)
    if last_id:
        connection.execute(_COUNTERS.delete().where(is_this))
        connection.execute(_COUNTERS.insert().values(name=name, seq=last_id))
