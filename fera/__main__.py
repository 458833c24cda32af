"""Starts the `fera` command. The library never loads this module."""

import sys
from importlib import import_module

from fera.packages import INSTALLED_IN, hidden_by


def main() -> None:
    """Runs the command, also where another app, baseline or scorer is on the path."""
    if any(hidden_by(name) for name in ("app", "baseline", "scorer")):
        sys.path.insert(0, str(INSTALLED_IN))
    import_module("app.cli.main").cli(prog_name="fera")


if __name__ == "__main__":
    main()
