"""Every table, for migrations and backups."""

from importlib import import_module

from app.core.tables import Table

for module in (
    "accounts.models",
    "audit.log",
    "challenges.models",
    "core.files",
    "core.throttle",
    "datasets.models",
    "eula.models",
    "evaluation.scoring",
    "leaderboard.models",
    "mail.outbox",
    "submissions.models",
):
    import_module(f"app.{module}")

METADATA = Table.metadata
