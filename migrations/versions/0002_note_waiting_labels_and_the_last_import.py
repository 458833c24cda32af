"""Note waiting labels and the last import, and never use a deleted row's id again"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("challenges", sa.Column("imported", sa.JSON(), nullable=True))
    op.add_column(
        "label_versions",
        sa.Column("is_waiting", sa.Boolean(), server_default=sa.false(), nullable=False),
    )
    op.execute(
        "UPDATE label_versions SET is_waiting = number > "
        "(SELECT label_version FROM test_sets WHERE test_sets.id = label_versions.test_set_id)"
    )
    deleted = "SELECT id FROM users WHERE deleted_at IS NOT NULL"
    op.execute(f"DELETE FROM memberships WHERE user_id IN ({deleted})")
    if op.get_bind().dialect.name == "sqlite":
        for table in ("phases", "submissions", "evaluations"):
            options = {"sqlite_autoincrement": True}
            with op.batch_alter_table(table, recreate="always", table_kwargs=options):
                pass
