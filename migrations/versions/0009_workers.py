"""The server processes, which finalising asks for unanswered uploads"""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "workers",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("key", sa.Text(), nullable=False, unique=True),
        sa.Column("caught_up_to", sa.DateTime(), nullable=False),
        sa.Column("is_asked", sa.Boolean(), nullable=False),
    )
