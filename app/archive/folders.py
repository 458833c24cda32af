"""Writes exports to disk, and asks before it replaces a file that is not an earlier export's."""

import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from app.core.actor import Actor
from scorer import listed

# Names the files of the last export, so that the next can remove those that no longer belong.
_LISTING = ".fera-export"


def write_folder(actor: Actor, folder: Path, files: Mapping[str, bytes]) -> None:
    """Replaces an earlier export in the folder, and leaves all other files there alone."""
    listing = folder / _LISTING
    earlier = listing.read_text("utf-8").splitlines() if listing.exists() else []
    present = {path.name for path in folder.glob("*")}
    if foreign := sorted((present & files.keys()) - set(earlier)):
        actor.require_confirmed(f"This would replace {listed(foreign)} in {folder}.")
    folder.mkdir(parents=True, exist_ok=True)
    for name in present.intersection(earlier) - files.keys():
        (folder / name).unlink()
    listing.write_text("".join(f"{name}\n" for name in files), "utf-8")
    for name, content in files.items():
        (folder / name).write_bytes(content)


def write_file(actor: Actor, path: Path, pieces: Iterable[bytes]) -> None:
    """Writes a file whole or not at all, for its owner alone to read."""
    if path.exists():
        actor.require_confirmed(f"This would replace {path}.")
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        partial = Path(folder) / path.name
        partial.touch(mode=0o600)
        with partial.open("wb") as file:
            file.writelines(pieces)
        partial.replace(path)
