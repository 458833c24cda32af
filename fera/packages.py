"""Finds out whether someone else's module has the name of one of our packages."""

from importlib.util import find_spec
from pathlib import Path

INSTALLED_IN = Path(__file__).resolve().parents[1]


def hidden_by(package: str) -> Path | None:
    """Returns the file that Python would import in place of our `package`, if there is one."""
    spec = find_spec(package)
    if not spec or not spec.origin:
        return None
    found = Path(spec.origin).resolve()
    ours = (INSTALLED_IN / package / "__init__.py").resolve()
    return None if found == ours else found
