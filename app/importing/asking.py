"""Asks about an import before its zips are packed, which can take an hour."""

from collections.abc import Callable

from sqlalchemy import select

import scorer
from app.consent.asking import question_about, rehearse
from app.core.actor import Actor
from app.core.site import Db
from app.importing.planning import Plan
from app.importing.storing_settings import changed_keys, overwritten_texts
from app.label_fixes.preview import effect_of
from app.labels.reports import listed_counts
from app.models.challenges import Challenge

_MOST_KINDS = 20


def ask_about(
    db: Db,
    actor: Actor,
    challenge: Challenge | None,
    plan: Plan,
    store: Callable[[], None],
    *,
    rescores: bool,
    is_named: bool,
) -> None:
    """Rehearses `store` for the comparison, and adds what only the data set's files can tell.

    `is_named` says that the challenge was chosen, and is not merely the default one.
    """
    name = challenge.name if challenge else plan.dataset.file.name
    more = _doubts(db, challenge, plan, is_named)
    if rescores:
        more += _rescorings(db, plan)
    rehearse(db, store, name, more)
    if misaligned := _misaligned_labels(plan):
        actor.require_confirmed(question_about({name: misaligned}), "--accept-misaligned")
    if telling := _doubtful_ids(plan):
        actor.require_confirmed(question_about({name: telling}), "--accept-ids")
    if unchecked := _unchecked_files(plan):
        actor.require_confirmed(question_about({name: unchecked}), "--accept-unchecked")


def _doubts(db: Db, challenge: Challenge | None, plan: Plan, is_named: bool) -> list[str]:
    """Lists the signs that the data set is out of date, unsafe or meant for another challenge."""
    file = plan.dataset.file
    lines = [] if is_named else _default_challenge(db, challenge, plan)
    lines += [doubt for each in plan.splits for doubt in each.split.doubts]
    if not challenge:
        return lines
    is_for_another = "slug" in file.model_fields_set and file.slug != challenge.slug
    if is_for_another and changed_keys(challenge, file):
        lines.append(f"Use a challenge.toml that was written for another challenge, {file.slug}.")
    if texts := overwritten_texts(db, challenge, file):
        lines.append(f"Overwrite what was written in the browser: {', '.join(texts)}.")
    return lines


def _misaligned_labels(plan: Plan) -> list[str]:
    return [
        f"Accept the labels' frame counts in {each.title}, although the decoded frames differ for "
        f"{listed_counts(each.split.miscounts)}."
        for each in plan.splits
        if each.split.miscounts and each.needs_zip
    ]


def _doubtful_ids(plan: Plan) -> list[str]:
    return [
        f"Show the ids of {test.title} to participants, although {found}. That is harmless only "
        "if the ids start with a person or a recording, whose label nobody can look up. "
        "Otherwise, number the videos in a random order."
        for track in plan.tracks
        for name, test in track.test_sets.items()
        if test.has_new_labels and (found := track.contents.doubtful_ids.get(name))
    ]


def _unchecked_files(plan: Plan) -> list[str]:
    """Lists the files that are served unchanged, and in which test labels could take any form."""
    files = [
        f"{scorer.listed(kinds, _MOST_KINDS)} in {test.title}"
        for track in plan.tracks
        for test in track.test_sets.values()
        if test.needs_zip and (kinds := test.split.media.companion_kinds)
    ]
    files += [f"the extra file {extra.title}" for extra in plan.extras]
    return [
        f"Serve {each} unchanged. The portal cannot rule out that test labels lie inside, such "
        "as in a column or a variable, so look for yourself first."
        for each in files
    ]


def _rescorings(db: Db, plan: Plan) -> list[str]:
    """Says how the scores move under each label fix."""
    return [
        f"Put the new labels of {test.title} in force. "
        f"{effect_of(db, test.stored, test.split.truth)}"
        for track in plan.tracks
        for test in track.test_sets.values()
        if test.stored and test.is_fix
    ]


def _default_challenge(db: Db, challenge: Challenge | None, plan: Plan) -> list[str]:
    """Warns of new tracks in the default challenge, where they may be meant for another."""
    slug = plan.dataset.file.slug
    others = db.scalars(select(Challenge.slug).where(Challenge.slug != slug)).all()
    new = [track.slug for track in plan.dataset.tracks if not track.stored]
    if not (others and new):
        return []
    target = slug if challenge else f"a new, public challenge {slug}"
    return [
        f"Add {scorer.listed(new)} to {target}, since the data set names no challenge. "
        f"For another, give --challenge, one of: {', '.join(others)}."
    ]
