"""Who has seen the full analysis, and the institutions in final rankings"""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    _add_disclosures()
    _record_what_was_visible()
    _record_former_organisers()
    _unrank_organisers()
    op.create_table(
        "affiliations",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("submission_id", sa.Integer(), _key("submissions", "CASCADE"), nullable=False),
        sa.Column("user_id", sa.Integer(), _key("users"), nullable=False),
        sa.Column("institution", sa.Text(), nullable=False),
        sa.UniqueConstraint("submission_id", "user_id"),
    )


def _add_disclosures() -> None:
    op.create_table(
        "disclosures",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("user_id", sa.Integer(), _key("users"), nullable=False),
        sa.Column("test_set_id", sa.Integer(), _key("test_sets", "CASCADE")),
        sa.Column("challenge_id", sa.Integer(), _key("challenges", "CASCADE")),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("round_id", sa.Integer(), _key("rounds", "SET NULL")),
        sa.Column("shown_at", sa.DateTime(), nullable=False),
    )
    op.create_index("ix_disclosures_user_id_test_set_id", "disclosures", ["user_id", "test_set_id"])


def _record_what_was_visible() -> None:
    """Counts whoever could see the full analysis as having seen it: version 1.0 kept no record.

    A granted attempt makes no difference, since it mostly came after the last one was spent.
    """
    is_full = "phases.feedback = 'full'"
    statement = sa.text(
        f"""
        INSERT INTO disclosures (user_id, test_set_id, cause, round_id, shown_at)
        SELECT DISTINCT
            spent.user_id,
            rounds.test_set_id,
            CASE WHEN {is_full} THEN 'full_feedback' ELSE 'upgrade' END,
            CASE WHEN {is_full} THEN rounds.id END,
            :now
        FROM (
            SELECT user_id, round_id, COUNT(*) AS number FROM attempts GROUP BY user_id, round_id
        ) AS spent
        JOIN rounds ON rounds.id = spent.round_id
        JOIN phases ON phases.id = rounds.phase_id
        WHERE rounds.test_set_id IS NOT NULL AND (
            {is_full}
            OR phases.finalised_at IS NOT NULL
            OR phases.closes_at <= :now
            OR (
                phases.feedback = 'rationed'
                AND phases.closes_at IS NULL
                AND spent.number >= phases.attempts
            )
        )
        """
    )
    now = datetime.now(UTC).replace(tzinfo=None)
    op.execute(statement.bindparams(sa.bindparam("now", now, sa.DateTime())))


def _record_former_organisers() -> None:
    """Finds in the audit log who lost the role after a challenge's labels were loaded."""
    op.execute(
        """
        INSERT INTO disclosures (user_id, challenge_id, cause, shown_at)
        SELECT demoted.user_id, loaded.challenge_id, 'organiser', MAX(demoted.at)
        FROM audit_events AS demoted JOIN audit_events AS loaded ON loaded.id < demoted.id
        WHERE demoted.action = 'account.demote' AND loaded.action = 'labels.uploaded'
        GROUP BY demoted.user_id, loaded.challenge_id
        """
    )


def _unrank_organisers() -> None:
    """Marks their entries for good, except in rankings that are final."""
    op.execute(
        """
        UPDATE submissions SET unranked = 'organiser'
        WHERE id IN (
            SELECT attempts.submission_id FROM attempts
            JOIN users ON users.id = attempts.user_id
            JOIN rounds ON rounds.id = attempts.round_id
            JOIN phases ON phases.id = rounds.phase_id
            JOIN submissions AS entry ON entry.id = attempts.submission_id
            WHERE users.is_admin AND phases.finalised_at IS NULL AND (
                entry.user_id = users.id OR (entry.made_by_team AND attempts.is_readable)
            )
        )
        """
    )


def _key(table: str, ondelete: str | None = None) -> sa.ForeignKey:
    return sa.ForeignKey(f"{table}.id", ondelete=ondelete)
