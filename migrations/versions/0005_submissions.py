"""Large predictions as files, code links, extensions, and who may read a pooled entry"""

from collections import defaultdict

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_NEVER_REUSE_IDS = {"sqlite_autoincrement": True}


def upgrade() -> None:
    for name in ("submissions", "drafts"):
        with op.batch_alter_table(name, table_kwargs=_NEVER_REUSE_IDS) as table:
            table.add_column(sa.Column("predictions_file_id", sa.Integer()))
            table.create_foreign_key(
                f"fk_{name}_predictions_file_id", "files", ["predictions_file_id"], ["id"]
            )
    for column in (
        sa.Column("is_withdrawn", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("code_url", sa.Text(), server_default="", nullable=False),
        sa.Column("draft_id", sa.Integer()),
        sa.Column("unranked", sa.Text()),
    ):
        op.add_column("submissions", column)
    for name in ("predictions_file_id", "draft_id"):
        op.create_index(f"ix_submissions_{name}", "submissions", [name])
    op.execute("UPDATE submissions SET is_withdrawn = TRUE WHERE status = 'withdrawn'")
    with op.batch_alter_table("grants") as table:
        table.add_column(sa.Column("ends_at", sa.DateTime()))
        table.add_column(sa.Column("submission_id", sa.Integer()))
        table.create_foreign_key(
            "fk_grants_submission_id", "submissions", ["submission_id"], ["id"]
        )
    op.add_column(
        "attempts", sa.Column("is_readable", sa.Boolean(), server_default=sa.true(), nullable=False)
    )
    _hide_strangers_entries()
    _mark_withdrawn_before_ruling()


def _mark_withdrawn_before_ruling() -> None:
    """Finds in the audit log the disqualified entries that their owners had withdrawn."""
    run = op.get_bind().execute
    choices = sa.text(
        "SELECT detail, action FROM audit_events "
        "WHERE action IN ('submission.withdrawn', 'submission.restored') ORDER BY id"
    )
    mark = sa.text(
        "UPDATE submissions SET is_withdrawn = TRUE WHERE id = :id AND status = 'disqualified'"
    )
    last_choices: dict[str, str] = dict(run(choices).all())
    for detail, action in last_choices.items():
        if action == "submission.withdrawn":
            run(mark, {"id": int(detail.removeprefix("#"))})


def _hide_strangers_entries() -> None:
    """Replays the audit log to learn who has ever been in a team with whom."""
    run = op.get_bind().execute
    members: defaultdict[str, set[int]] = defaultdict(set)
    mates: set[tuple[int, frozenset[int]]] = set()
    changes = sa.text(
        "SELECT action, detail, COALESCE(user_id, actor_id), challenge_id FROM audit_events "
        "WHERE action IN ('team.joined', 'team.left') ORDER BY id"
    )
    for action, team, user, challenge in run(changes).all():
        if action == "team.joined":
            mates.update((challenge, frozenset((user, mate))) for mate in members[team])
            members[team].add(user)
        else:
            members[team].discard(user)
    pooled = sa.text(
        "SELECT attempts.id, attempts.user_id, submissions.user_id, phases.challenge_id "
        "FROM attempts JOIN submissions ON submissions.id = attempts.submission_id "
        "JOIN rounds ON rounds.id = attempts.round_id JOIN phases ON phases.id = rounds.phase_id "
        "WHERE attempts.user_id != submissions.user_id"
    )
    for attempt, user, sender, challenge in run(pooled).all():
        if (challenge, frozenset((user, sender))) not in mates:
            run(sa.text("UPDATE attempts SET is_readable = FALSE WHERE id = :id"), {"id": attempt})
