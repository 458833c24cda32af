"""The folders of a data set, and what each name means."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from scorer.data.split_names import split_named
from scorer.problems import Fault, Findings
from scorer.reading.sources import is_clutter, walk_folder

CHALLENGE_FILE, RULES_FILE, EXTRAS, MEDIA = "challenge.toml", "protocol.json", "extras", "media"
LAYOUT = (
    "It needs a folder for each track, such as au/ or emotion/, with train/, val/ or test/ inside. "
    "A folder that is not named after a preset needs [tracks.NAME] in challenge.toml."
)
_UNKNOWN_SPLIT = Fault(
    "unknown_split",
    "A folder's name is not that of a split",
    "Call each split's folder train, val, test or, for a further test set, test-NAME.",
)
_SPLIT_TWICE = Fault("two_folders", "Two folders hold the same split", "Give a split one folder.")


@dataclass
class TrackFolder:
    splits: dict[str, Path] = field(default_factory=dict)  # By their usual names.
    subjects: Path | None = None
    shared: list[Path] = field(default_factory=list)  # In its own media/ and in the data set's.
    others: list[Path] = field(default_factory=list)


def children_of(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not is_clutter(path.name))


def child_named(folder: Path, name: str) -> Path | None:
    """Finds a file or folder, whatever its letter case."""
    return next((path for path in children_of(folder) if path.name.lower() == name), None)


def splits_in(folder: Path) -> set[str]:
    """Gives the usual names of the splits in what may be a track's folder."""
    if not folder.is_dir() or folder.name.lower() in (MEDIA, EXTRAS):
        return set()
    return set(filter(None, (split_named(path.name) for path in children_of(folder))))


def dataset_root(folder: Path, tracks: Collection[str]) -> Path | None:
    """Looks through wrapping folders for the one with challenge.toml, extras or a track."""
    children = children_of(folder)
    inner = [path for path in children if path.is_dir()]
    names = {path.name.lower() for path in children}
    if names & {CHALLENGE_FILE, EXTRAS} or any(_is_track(path, tracks) for path in inner):
        return folder
    return dataset_root(inner[0], tracks) if len(inner) == 1 else None


def _is_track(folder: Path, tracks: Collection[str]) -> bool:
    names = {path.name.lower() for path in children_of(folder)}
    # A wrapping folder may well be named after the one track inside it.
    is_named = folder.name.lower() in tracks and not names & {CHALLENGE_FILE, *tracks}
    return is_named or RULES_FILE in names


def scan_track(folder: Path) -> TrackFolder:
    """Finds a track's splits, subjects table and shared media. Misnamed splits are refused."""
    track, findings = TrackFolder(), Findings()
    for path in children_of(folder):
        name, place = path.name.lower(), f"{folder.name}/{path.name}"
        if path.is_file() and path.stem.lower() == "subjects" and not track.subjects:
            track.subjects = path
        elif path.is_dir() and (split := split_named(name)):
            if track.splits.setdefault(split, path) != path:
                findings.add(_SPLIT_TWICE, None, f"{place} and {track.splits[split].name}")
        elif path.is_dir() and name.startswith(("test", "train", "val")):
            findings.add(_UNKNOWN_SPLIT, None, place)
        elif name not in (MEDIA, RULES_FILE):
            track.others.append(path)
    findings.refuse_if_any()
    for parent in (folder.parent, folder):
        if (media := child_named(parent, MEDIA)) and media.is_dir():
            track.shared += walk_folder(media)
    return track
