"""A team's paper belongs to the team: its members' newest becomes that"""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"

_MEMBERS_PAPERS = sa.text(
    "SELECT memberships.team_id, papers.id FROM papers JOIN memberships "
    "ON memberships.user_id = papers.user_id AND memberships.challenge_id = papers.challenge_id "
    "ORDER BY papers.received_at, papers.id"
)


def upgrade() -> None:
    with op.batch_alter_table("papers") as table:
        table.drop_constraint("uq_papers_user_id_challenge_id", type_="unique")
        table.add_column(sa.Column("team_id", sa.Integer()))
        table.create_foreign_key("fk_papers_team_id", "teams", ["team_id"], ["id"])
        table.create_unique_constraint("uq_papers_team_id", ["team_id"])
        table.create_index("ix_papers_user_id", ["user_id"])
    connection = op.get_bind()
    newest: dict[int, int] = dict(connection.execute(_MEMBERS_PAPERS).all())
    for team_id, paper_id in newest.items():
        assign = sa.text("UPDATE papers SET team_id = :team WHERE id = :paper")
        connection.execute(assign, {"team": team_id, "paper": paper_id})
