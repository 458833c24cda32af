"""Validation sets, extra files and links, tables of first names, and background jobs"""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    with op.batch_alter_table("training_sets") as table:
        table.add_column(sa.Column("split", sa.Text(), server_default="train", nullable=False))
        table.drop_constraint("uq_training_sets_track_id", type_="unique")
        table.create_unique_constraint("uq_training_sets_track_id_split", ["track_id", "split"])
    op.add_column(
        "test_sets",
        sa.Column("is_stripped", sa.Boolean(), server_default=sa.false(), nullable=False),
    )
    op.add_column("challenges", sa.Column("ignored", sa.JSON()))
    op.create_table(
        "extras",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("challenge_id", sa.Integer(), sa.ForeignKey("challenges.id"), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("file_id", sa.Integer(), sa.ForeignKey("files.id")),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("test_set", sa.Text(), nullable=False),
        sa.UniqueConstraint("challenge_id", "title"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "name_tables",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("track_id", sa.Integer(), sa.ForeignKey("tracks.id"), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.UniqueConstraint("track_id"),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("challenge_id", sa.Integer(), sa.ForeignKey("challenges.id"), nullable=False),
        sa.Column("user_id", sa.Integer(), sa.ForeignKey("users.id"), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("arguments", sa.JSON(), nullable=False),
        sa.Column("confirmed", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("crashes", sa.Integer(), nullable=False),
        sa.Column("step", sa.Text(), nullable=False),
        sa.Column("done", sa.Integer(), nullable=False),
        sa.Column("total", sa.Integer(), nullable=False),
        sa.Column("outcome", sa.JSON(), nullable=False),
        sqlite_autoincrement=True,
    )
