"""Drafts the next migration from the models: python -m migrations.new "What it does"."""

import sys

from alembic import command
from sqlalchemy import create_engine

from app.core.schema import VERSIONS, alembic_config

if __name__ == "__main__":
    with create_engine("sqlite://").connect() as connection:
        config = alembic_config(connection)
        command.upgrade(config, "head")
        command.revision(
            config, sys.argv[1], autogenerate=True, rev_id=f"{int(VERSIONS[-1]) + 1:04d}"
        )
