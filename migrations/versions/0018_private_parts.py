"""A public and a private part of a test set. Every phase so far ranks on the whole set"""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"

_KEEP_IDS = {"sqlite_autoincrement": True}


def upgrade() -> None:
    op.create_table(
        "private_parts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("test_set_id", sa.Integer(), nullable=False),
        sa.Column("videos", sa.JSON(), nullable=False),
        sa.Column("is_given", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["test_set_id"],
            ["test_sets.id"],
            name="fk_private_parts_test_set_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_private_parts"),
        sa.UniqueConstraint("test_set_id", name="uq_private_parts_test_set_id"),
        sqlite_autoincrement=True,
    )
    op.add_column(
        "phases", sa.Column("private_part", sa.Text(), server_default="off", nullable=False)
    )
    op.add_column("submissions", sa.Column("choice", sa.Text()))
    with op.batch_alter_table("rounds", table_kwargs=_KEEP_IDS) as table:
        table.add_column(sa.Column("private_part_id", sa.Integer()))
        table.create_foreign_key(
            "fk_rounds_private_part_id",
            "private_parts",
            ["private_part_id"],
            ["id"],
            ondelete="SET NULL",
        )
    with op.batch_alter_table("evaluations", table_kwargs=_KEEP_IDS) as table:
        table.add_column(sa.Column("part", sa.Text(), server_default="whole", nullable=False))
        table.drop_constraint("uq_evaluations_submission_id_label_version", type_="unique")
        table.create_unique_constraint(
            "uq_evaluations_submission_id_label_version_part",
            ["submission_id", "label_version", "part"],
        )
