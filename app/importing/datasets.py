"""Loads a data set whole or not at all, and asks before it replaces data or moves a score."""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import select

import scorer
from app.challenges.lookup import tracks_of
from app.core.actor import Actor
from app.core.errors import Conflict, Invalid
from app.core.files import StoredFile, placeholder, storing
from app.core.progress import Progress, unreported
from app.core.site import Db
from app.datasets.extras import MEDIA_TYPE, set_extra
from app.importing.asking import ask_about
from app.importing.challenge_file import ChallengeFile, read_challenge_file
from app.importing.checks.copies import check_copies
from app.importing.checks.dataset import check_dataset
from app.importing.planning import Plan, data_state, plan_import
from app.importing.reading import read_dataset
from app.importing.storing_data import pack, store_track
from app.importing.storing_settings import apply_file, changed_keys, create_from_file
from app.importing.unpacking import unpack
from app.label_fixes.deciding import put_in_force
from app.labels.versions import LabelFix, switch_version
from app.models.challenges import Challenge
from app.models.datasets import TestSet
from app.organising.parts import settle_rounds
from app.organising.tracks import set_track
from scorer.datasets.layout import LAYOUT, dataset_root

_MOST_NAMED = 1000


@dataclass
class Outcome:
    challenge: Challenge
    has_changes: bool
    ignored: list[str]
    fixes: list[LabelFix]
    # What putting each fix in force did, if that was part of the import.
    rescorings: list[str] = field(default_factory=list)


def import_dataset(
    db: Db,
    actor: Actor,
    source: Path,
    progress: Progress = unreported,
    challenge: Challenge | None = None,
) -> Outcome:
    """Loads a folder or archive into `challenge`, or the one that it describes, and rescores."""
    actor.require_admin()
    with ExitStack() as stack:
        if source.is_file():
            upload = scorer.Upload(source.name, stack.enter_context(source.open("rb")))
            source = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=db.site.scratch)))
            unpack([upload], source, db.site.settings.max_data_bytes, progress)
        return load_folder(db, actor, challenge, source, rescores=True, progress=progress)


def load_folder(
    db: Db,
    actor: Actor,
    challenge: Challenge | None,
    folder: Path,
    *,
    note: str = "",
    rescores: bool = False,
    ignored: Sequence[str] = (),
    progress: Progress = unreported,
) -> Outcome:
    """Loads a data set into `challenge` or, without one, into the one that its file names.

    Raises `NeedsConfirmation` before anything is replaced. New labels for a test set with
    submissions wait as a label fix; with `rescores`, the question covers putting them in force.
    `ignored` names what was ignored in making the folder.
    """
    if challenge:
        actor.require_organiser(challenge.id)
    else:
        actor.require_admin()
    if not (root := dataset_root(folder, _known_tracks(db, challenge))):
        raise Invalid(
            f"This is not a data set. {LAYOUT} "
            "To start from clips and a sheet of labels, prepare them first."
        )
    file = read_challenge_file(root)
    is_named = bool(challenge) or "slug" in file.model_fields_set
    challenge = challenge or _named_by(db, file)
    state = data_state(db, challenge)
    dataset = read_dataset(db, challenge, root, file, progress)
    check_dataset(db, challenge, dataset, progress)
    plan = plan_import(db, challenge, dataset, state)
    plan.dataset.ignored += ignored
    has_changes = plan.changes_data or bool(changed_keys(challenge, file))
    ask_about(
        db,
        actor,
        challenge,
        plan,
        lambda: _store_unpacked(db, actor, challenge, plan, rescores),
        rescores=rescores,
        is_named=is_named,
    )
    with ExitStack() as stack:
        for track in plan.tracks:
            pack(db, stack, track, progress)
        extras = [_stored_file(db, stack, extra.path) for extra in plan.extras]
        with db.writing():
            check_copies(db, dataset.tracks)  # somebody may have downloaded labels meanwhile
            challenge, fixes = _store(db, actor, challenge, plan, extras, note)
    outcome = Outcome(challenge, has_changes, plan.dataset.ignored, fixes)
    if rescores:
        outcome.rescorings = [put_in_force(db, actor, challenge, fix, progress) for fix in fixes]
    return outcome


def _known_tracks(db: Db, challenge: Challenge | None) -> set[str]:
    """Lists the folder names that mean a track without a challenge.toml to say so."""
    challenge = challenge or _named_by(db, ChallengeFile())
    stored = [track.slug for track in tracks_of(db, challenge)] if challenge else []
    return {*scorer.presets(), *stored}


def _named_by(db: Db, file: ChallengeFile) -> Challenge | None:
    return db.scalar(select(Challenge).filter_by(slug=file.slug))


def _stored_file(db: Db, stack: ExitStack, path: Path) -> StoredFile:
    with path.open("rb") as content:
        return stack.enter_context(storing(db, content, MEDIA_TYPE))


def _store_unpacked(
    db: Db, actor: Actor, existing: Challenge | None, plan: Plan, rescores: bool
) -> None:
    """Makes all of an import's changes for a rehearsal, with placeholders for its files."""
    for split in plan.splits:
        split.zip = placeholder(db) if split.needs_zip else None
    extras = [placeholder(db, extra.sha256) for extra in plan.extras]
    _, fixes = _store(db, actor, existing, plan, extras, "")
    for fix in fixes if rescores else ():
        switch_version(db, db.find(TestSet, fix.test_set_id), fix.number)


def _store(
    db: Db,
    actor: Actor,
    existing: Challenge | None,
    plan: Plan,
    extras: list[StoredFile],
    note: str,
) -> tuple[Challenge, list[LabelFix]]:
    if data_state(db, existing) != plan.state:
        raise Conflict("The challenge changed while this was being checked. Try again.")
    dataset, fixes = plan.dataset, []
    challenge = existing or create_from_file(db, actor, dataset.file)
    for each in plan.tracks:
        track = set_track(db, actor, challenge, each.contents.slug, each.contents.rules)
        fixes += store_track(db, actor, track, each, note)
    for extra, file in zip(plan.extras, extras, strict=True):
        set_extra(db, actor, challenge, extra.title, extra.test_set, file=file)
    apply_file(db, actor, challenge, dataset.file, is_new=not existing)
    settle_rounds(db, challenge)
    challenge.ignored = {"names": dataset.ignored[:_MOST_NAMED], "count": len(dataset.ignored)}
    return challenge, fixes
