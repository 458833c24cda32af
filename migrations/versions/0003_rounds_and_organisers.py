"""Rounds as a table, tracks with a name, and organisers for each challenge"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_NEVER_REUSE_IDS = {"sqlite_autoincrement": True}


def upgrade() -> None:
    _name_tracks()
    _add_rounds()
    _refer_to_rounds()
    _add_organisers()
    for name in ("contact", "bibtex"):
        op.add_column("challenges", sa.Column(name, sa.Text(), server_default="", nullable=False))
    for name in ("attempts_per_day", "team_size"):
        op.add_column("phases", sa.Column(name, sa.Integer()))


def _name_tracks() -> None:
    with op.batch_alter_table("tracks") as table:
        table.drop_constraint("uq_tracks_challenge_id_kind", type_="unique")
        table.alter_column("kind", new_column_name="slug")
        table.add_column(sa.Column("name", sa.Text()))
    op.execute(
        "UPDATE tracks SET name = CASE slug WHEN 'au' THEN 'Action units' ELSE 'Emotions' END"
    )
    with op.batch_alter_table("tracks") as table:
        table.alter_column("name", nullable=False)
        table.create_unique_constraint("uq_tracks_challenge_id_slug", ["challenge_id", "slug"])


def _add_rounds() -> None:
    op.create_table(
        "rounds",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("phase_id", sa.Integer(), _key("phases", "CASCADE"), nullable=False),
        sa.Column("track_id", sa.Integer(), _key("tracks", "CASCADE"), nullable=False),
        sa.Column("test_set_id", sa.Integer(), _key("test_sets", "SET NULL")),
        sa.Column("final_label_version", sa.Integer()),
        sa.UniqueConstraint("phase_id", "track_id"),
        sqlite_autoincrement=True,
    )
    if op.get_bind().dialect.name == "sqlite":
        final = "json_extract(phases.final_labels, '$.' || tracks.slug)"
    else:
        final = "CAST(phases.final_labels ->> tracks.slug AS INTEGER)"
    op.execute(
        "INSERT INTO rounds (phase_id, track_id, test_set_id, final_label_version) "
        f"SELECT phases.id, tracks.id, test_sets.id, {final} "
        "FROM phases JOIN tracks ON tracks.challenge_id = phases.challenge_id "
        "LEFT JOIN test_sets "
        "ON test_sets.track_id = tracks.id AND test_sets.name = phases.test_set "
        "ORDER BY phases.id, tracks.id"
    )
    op.drop_column("phases", "entered_tracks")
    op.drop_column("phases", "final_labels")


def _refer_to_rounds() -> None:
    for name in ("submissions", "attempts", "grants", "quoted_scores", "drafts"):
        op.add_column(name, sa.Column("round_id", sa.Integer()))
        # Only a draft can outlive its phase. It gets the id of no round.
        op.execute(
            f"UPDATE {name} SET round_id = COALESCE((SELECT id FROM rounds "
            f"WHERE rounds.phase_id = {name}.phase_id AND rounds.track_id = {name}.track_id), 0)"
        )
        options = _NEVER_REUSE_IDS if name in ("submissions", "drafts") else {}
        with op.batch_alter_table(name, table_kwargs=options) as table:
            if name == "submissions":
                table.drop_index("ix_submissions_phase_id_track_id")
                table.create_index("ix_submissions_round_id", ["round_id"])
            if name == "attempts":
                table.drop_constraint("uq_attempts_user_id_phase_id_track_id_number")
                table.create_unique_constraint(
                    "uq_attempts_user_id_round_id_number", ["user_id", "round_id", "number"]
                )
            if name != "drafts":
                ondelete = "CASCADE" if name in ("grants", "quoted_scores") else None
                table.create_foreign_key(
                    f"fk_{name}_round_id", "rounds", ["round_id"], ["id"], ondelete=ondelete
                )
            table.alter_column("round_id", nullable=False)
            table.drop_column("phase_id")
            table.drop_column("track_id")


def _add_organisers() -> None:
    """Those who ran every challenge become administrators, and so still do."""
    op.alter_column("users", "is_organiser", new_column_name="is_admin")
    op.create_table(
        "organisers",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("user_id", sa.Integer(), _key("users"), nullable=False),
        sa.Column("challenge_id", sa.Integer(), _key("challenges", "CASCADE"), nullable=False),
        sa.UniqueConstraint("user_id", "challenge_id"),
    )


def _key(table: str, ondelete: str | None = None) -> sa.ForeignKey:
    return sa.ForeignKey(f"{table}.id", ondelete=ondelete)
