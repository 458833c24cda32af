"""When a job was last seen on a server, and whether it has taken effect"""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("seen_at", sa.DateTime()))
    op.execute("UPDATE jobs SET seen_at = created_at")
    with op.batch_alter_table("jobs", table_kwargs={"sqlite_autoincrement": True}) as table:
        table.alter_column("seen_at", existing_type=sa.DateTime(), nullable=False)
        table.add_column(
            sa.Column("has_taken_effect", sa.Boolean(), server_default=sa.false(), nullable=False)
        )
