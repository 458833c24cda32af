"""The outcomes of sent forms, and the text of refused ones"""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "form_records",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("digest", sa.Text(), nullable=False, unique=True),
        sa.Column("content", sa.LargeBinary()),
        sa.Column("expires_at", sa.DateTime(), nullable=False, index=True),
    )
