"""The submission that each grant was spent on, and lasting marks on former organisers' entries"""

from collections import defaultdict

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column(
        "invitations",
        sa.Column("accepts_unranked", sa.Boolean(), server_default=sa.false(), nullable=False),
    )
    op.create_index("ix_grants_submission_id", "grants", ["submission_id"])
    op.execute("UPDATE disclosures SET cause = 'upgrade' WHERE cause = 'last_attempt'")
    _mark_spent_grants()
    _unrank_former_organisers()


def _mark_spent_grants() -> None:
    """Pairs each entrant's submissions beyond the phase's limit with the grants that allowed them.

    Until now, only an extension that was spent after the deadline named its submission.
    """
    run = op.get_bind().execute
    team = """
        LEFT JOIN memberships ON memberships.user_id = {}.user_id
            AND memberships.challenge_id = phases.challenge_id
    """
    grants: defaultdict[tuple[int, int, int], list[int]] = defaultdict(list)
    unspent = f"""
        SELECT grants.id, rounds.id, phases.attempts, COALESCE(-memberships.team_id, grants.user_id)
        FROM grants JOIN rounds ON rounds.id = grants.round_id
        JOIN phases ON phases.id = rounds.phase_id {team.format("grants")}
        WHERE grants.submission_id IS NULL
        ORDER BY grants.ends_at IS NOT NULL, grants.ends_at, grants.id
    """
    for grant, round_id, limit, entrant in run(sa.text(unspent)).all():
        grants[round_id, limit, entrant].append(grant)
    paid_for = f"""
        SELECT DISTINCT attempts.submission_id
        FROM attempts JOIN rounds ON rounds.id = attempts.round_id
        JOIN phases ON phases.id = rounds.phase_id {team.format("attempts")}
        WHERE rounds.id = :round AND COALESCE(-memberships.team_id, attempts.user_id) = :entrant
            AND NOT EXISTS (SELECT 1 FROM grants WHERE submission_id = attempts.submission_id)
        ORDER BY attempts.submission_id
    """
    mark = sa.text("UPDATE grants SET submission_id = :submission WHERE id = :grant")
    for (round_id, limit, entrant), own in grants.items():
        spent = run(sa.text(paid_for), {"round": round_id, "entrant": entrant}).scalars().all()
        for grant, submission in zip(own, spent[limit:], strict=False):
            run(mark, {"grant": grant, "submission": submission})


def _unrank_former_organisers() -> None:
    """Marks the entries that ranked again when their owner's role ended, unless that is final."""
    op.execute(
        """
        UPDATE submissions SET unranked = 'organiser'
        WHERE id IN (
            SELECT attempts.submission_id FROM attempts
            JOIN rounds ON rounds.id = attempts.round_id
            JOIN phases ON phases.id = rounds.phase_id
            JOIN disclosures ON disclosures.user_id = attempts.user_id
                AND disclosures.challenge_id = phases.challenge_id
            JOIN submissions AS entry ON entry.id = attempts.submission_id
            WHERE phases.finalised_at IS NULL AND (
                entry.user_id = attempts.user_id OR (entry.made_by_team AND attempts.is_readable)
            )
        )
        """
    )
