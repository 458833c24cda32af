"""Addresses of paper copies, the order of tracks, and boards published after a deadline"""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

_PUBLISHED_AFTERWARDS = """
    UPDATE phases SET is_published_afterwards = true
    WHERE leaderboard = 'public' AND EXISTS (
        SELECT 1 FROM audit_events AS event
        WHERE event.challenge_id = phases.challenge_id AND event.at >= phases.closes_at
        AND (
            event.action = 'leaderboard.published' AND event.detail = phases.slug
            OR event.action = 'phase.changed'
            AND event.detail LIKE phases.slug || ':%leaderboard: % public%'
        )
    )
"""


def upgrade() -> None:
    with op.batch_alter_table("paper_copies") as table:
        table.add_column(sa.Column("email", sa.Text(), server_default="", nullable=False))
        table.drop_column("reviewer_id")
    op.add_column("tracks", sa.Column("position", sa.Integer(), server_default="0", nullable=False))
    op.add_column(
        "phases",
        sa.Column(
            "is_published_afterwards", sa.Boolean(), server_default=sa.false(), nullable=False
        ),
    )
    op.execute(_PUBLISHED_AFTERWARDS)
    _add_missing_digests()


def _add_missing_digests() -> None:
    """Version 1.0 kept no digest of a training set's labels. An empty one equals no other."""
    sets = sa.table("training_sets", sa.column("id"), sa.column("report", sa.JSON()))
    for id_, report in op.get_bind().execute(sa.select(sets)).all():
        if "digest" not in report:
            renewed = sets.update().where(sets.c.id == id_).values(report=report | {"digest": ""})
            op.get_bind().execute(renewed)
