"""Every table, for migrations and backups."""

from importlib import import_module
from pathlib import Path

from app.core.tables import Table

# Each feature keeps its tables in `models`. These lie beside the only code that uses them.
_ELSEWHERE = ("app.core.files", "app.core.loose_files", "app.core.throttle", "app.labels.hidden")


def _define_tables() -> None:
    for path in sorted(Path(__file__).parent.parent.glob("*/models.py")):
        import_module(f"app.{path.parent.name}.models")
    for module in _ELSEWHERE:
        import_module(module)


_define_tables()
METADATA = Table.metadata
