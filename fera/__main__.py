"""Starts the `fera` command. The library never loads this module."""

import sys
from importlib import import_module
from pathlib import Path

_INSTALLED_IN = Path(__file__).resolve().parents[1]
_PACKAGES = ("app", "baseline", "scorer")


def main() -> None:
    """Runs the command, also where the user's own app.py or baseline.py is on the path."""
    sys.path[:] = [entry for entry in sys.path if not _hides_a_package(Path(entry))]
    import_module("app.cli.main").cli(prog_name="fera")


def _hides_a_package(folder: Path) -> bool:
    files = [file for name in _PACKAGES for file in (f"{name}.py", f"{name}/__init__.py")]
    return folder.resolve() != _INSTALLED_IN and any((folder / file).exists() for file in files)


if __name__ == "__main__":
    main()
