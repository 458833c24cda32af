"""Loads a data set whole or not at all, from a folder or from uploads."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import select

import scorer
from app.catalogue.challenges import get_track, tracks_of
from app.challenges.models import TRACK_TITLES, Challenge, Track
from app.challenges.tracks import (
    set_track,
)
from app.core.actor import Actor
from app.core.errors import Invalid
from app.core.site import Db
from app.importing.applying import apply_file
from app.importing.challenge_file import read_challenge_file
from app.importing.inspection import folder_of_test_set, inspect_track
from app.importing.loading import Packed, load, pack
from app.importing.unpacking import unpack
from app.label_fixes.rescoring import put_in_force
from app.labels.versions import LabelFix

Uploads = Sequence[scorer.Upload]
_LAYOUT = "It needs au/ or emotion/, each with train/ or test/ inside."


@dataclass(frozen=True)
class TrackFiles:
    kind: str
    train: Uploads
    test: Uploads
    subjects: Uploads
    test_set: str


def import_dataset(db: Db, actor: Actor, source: Path) -> tuple[Challenge, list[LabelFix]]:
    """Creates or updates the challenge that the folder or archive describes, and rescores."""
    actor.require_admin()
    with ExitStack() as stack:
        if source.is_file():
            upload = scorer.Upload(source.name, stack.enter_context(source.open("rb")))
            source = stack.enter_context(_unpacked(db, {"": [upload]}))
        root = _dataset_root(source)
        file = read_challenge_file(root)
        challenge = db.scalar(select(Challenge).filter_by(slug=file.slug))
        tracks = {track.slug: track for track in tracks_of(db, challenge)} if challenge else {}
        protocols = {
            kind: file.protocol(kind)
            or (tracks[kind].protocol if kind in tracks else scorer.default_protocol(kind))
            for kind in _track_folders(root)
        }
        packed = _inspect_and_pack(db, stack, root, tracks, protocols)
        with db.writing():
            challenge = apply_file(db, actor, challenge, file, tuple(protocols))
            fixes = []
            for kind, protocol in protocols.items():
                track = set_track(db, actor, challenge, protocol)
                fixes += load(db, actor, challenge, track, packed[kind], "")
    for fix in fixes:
        put_in_force(db, actor, challenge, fix.test_set_id, fix.number)
    return challenge, fixes


def upload_dataset(db: Db, actor: Actor, challenge: Challenge, uploads: Uploads) -> list[LabelFix]:
    actor.require_organiser(challenge.id)
    with _unpacked(db, {"": uploads}) as folder:
        return _load_folder(db, actor, challenge, _dataset_root(folder), "")


def upload_track(
    db: Db, actor: Actor, challenge: Challenge, files: TrackFiles, note: str
) -> list[LabelFix]:
    actor.require_organiser(challenge.id)
    if not files.train and not files.test:
        raise Invalid("Choose training files, test files or both. Subjects go along with them.")
    layout = {
        f"{files.kind}/train": files.train,
        f"{files.kind}/{folder_of_test_set(files.test_set)}": files.test,
        files.kind: [scorer.Upload("subjects.csv", each.file) for each in files.subjects],
    }
    with _unpacked(db, layout) as folder:
        return _load_folder(db, actor, challenge, folder, note)


def _load_folder(
    db: Db, actor: Actor, challenge: Challenge, root: Path, note: str
) -> list[LabelFix]:
    tracks = {kind: get_track(db, challenge, kind) for kind in _track_folders(root)}
    protocols = {kind: track.protocol for kind, track in tracks.items()}
    with ExitStack() as stack:
        packed = _inspect_and_pack(db, stack, root, tracks, protocols)
        with db.writing():
            return [
                fix
                for kind, track in tracks.items()
                for fix in load(db, actor, challenge, track, packed[kind], note)
            ]


def _inspect_and_pack(
    db: Db,
    stack: ExitStack,
    root: Path,
    tracks: Mapping[str, Track],
    protocols: Mapping[str, scorer.Protocol],
) -> dict[str, Packed]:
    found = {
        kind: inspect_track(db, tracks.get(kind), protocols[kind], folder)
        for kind, folder in _track_folders(root).items()
    }
    if problems := [problem for each in found.values() for problem in each.problems]:
        raise scorer.Refused(problems)
    if not found or not all(each.training or each.test_sets for each in found.values()):
        raise Invalid(f"This holds no labels where they are expected. {_LAYOUT}")
    return {kind: pack(db, stack, each) for kind, each in found.items()}


@contextmanager
def _unpacked(db: Db, layout: Mapping[str, Uploads]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=db.site.scratch) as folder:
        for place, uploads in layout.items():
            unpack(uploads, Path(folder, place), db.site.settings.max_data_bytes)
        yield Path(folder)


def _track_folders(root: Path) -> dict[str, Path]:
    folders = {path.name.lower(): path for path in root.iterdir() if path.is_dir()}
    return {kind: folders[kind] for kind in TRACK_TITLES if kind in folders}


def _dataset_root(folder: Path) -> Path:
    """Looks through wrapping folders."""
    while not _track_folders(folder):
        inner = [path for path in folder.iterdir() if path.is_dir() and path.name[0] not in "._"]
        if len(inner) != 1:
            raise Invalid(f"This is not a data set. {_LAYOUT}")
        folder = inner[0]
    return folder
