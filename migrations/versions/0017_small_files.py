"""The bytes of small uploads, which lie in their own rows"""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.add_column("files", sa.Column("content", sa.LargeBinary()))
