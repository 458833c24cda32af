"""Every table, for migrations and backups."""

from importlib import import_module
from pathlib import Path

from app.core.tables import Table

# Most tables are in `app.models`. These lie beside the only code that uses them.
_ELSEWHERE = ("app.core.files", "app.core.pending_files", "app.core.throttle", "app.labels.hidden")


def _define_tables() -> None:
    for path in sorted(Path(__file__).parent.parent.glob("models/[a-z]*.py")):
        import_module(f"app.models.{path.stem}")
    for module in _ELSEWHERE:
        import_module(module)


_define_tables()
METADATA = Table.metadata
