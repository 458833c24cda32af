"""What a phase requires of its entries, and whose code has been checked"""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"

_FLAGS = {
    "phases": ("needs_description", "needs_code", "needs_paper"),
    "submissions": ("is_code_checked",),
}


def upgrade() -> None:
    for table, names in _FLAGS.items():
        for name in names:
            op.add_column(
                table, sa.Column(name, sa.Boolean(), server_default=sa.false(), nullable=False)
            )
