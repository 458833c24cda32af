"""Puts into words what an import needs the organiser's consent for."""

from sqlalchemy import select

import scorer
from app.core.site import Db
from app.datasets.extras import find_extra
from app.importing.applying import changed_keys
from app.importing.plans import Plan
from app.label_fixes.preview import effect_of
from app.labels.reports import listed_counts
from app.models.challenges import Challenge


def question_about(
    db: Db, challenge: Challenge | None, plan: Plan, rescores: bool, is_named: bool
) -> str:
    """Lists what would change, or gives "" if nothing is replaced and no score moves.

    `is_named` says that the challenge was chosen, and is not merely the default one.
    """
    file = plan.dataset.file
    splits = [split for track in plan.tracks for split in track.splits]
    lines = [loss for split in splits for loss in split.losses]
    lines += [doubt for each in splits for doubt in each.split.doubts]
    lines += [
        f"Accept the labels' frame counts in {each.title}, although the decoded frames differ for "
        f"{listed_counts(each.split.miscounts)}."
        for each in splits
        if each.split.miscounts and each.needs_zip
    ]
    lines += [
        f"Replace the extra file {extra.title}."
        for extra in plan.extras
        if find_extra(db, challenge, extra.title)
    ]
    keys = sorted(changed_keys(challenge, file))
    if challenge and keys and "slug" in file.model_fields_set and file.slug != challenge.slug:
        lines.append(f"Use a challenge.toml that was written for another challenge, {file.slug}.")
    if not is_named:
        lines += _default_challenge(db, challenge, plan)
    # A label fix that waits is not asked about here, since its preview does that.
    if lines or rescores:
        lines += _label_fixes(db, plan, rescores)
    if not lines:
        return ""
    if challenge and keys:
        lines.append(f"Take these from challenge.toml: {', '.join(keys)}.")
    name = challenge.name if challenge else file.name
    return "\n".join([f"In “{name}”, this import would:", *(f"- {line}" for line in lines)])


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


def _label_fixes(db: Db, plan: Plan, rescores: bool) -> list[str]:
    waits = "" if rescores else " You see how ranks move, and decide, before that takes effect."
    return [
        f"{test.relabelling} {effect_of(db, test.stored, test.split.truth)}{waits}"
        for track in plan.tracks
        for test in track.test_sets.values()
        if test.stored and test.is_fix
    ]
