"""Applies challenge.toml: all of it at first, and later only what has changed in it.

Whatever organisers have set in the browser since, such as a later deadline, therefore survives.
"""

from collections.abc import Sequence

from app.challenges.lookup import phases_of
from app.challenges.rounds import has_submissions
from app.core.actor import Actor
from app.core.errors import Invalid
from app.core.site import Db
from app.core.text import Input
from app.datasets.extras import set_extra
from app.eula.versions import NewVersion, publish_version
from app.importing.challenge_file import ChallengeFile, last_imported
from app.models.challenges import Challenge, Phase, Round
from app.organising.editing import (
    NewChallenge,
    Texts,
    create_challenge,
    edit_texts,
    set_published,
    texts_of,
)
from app.organising.phase_settings import PhaseSettings, resolve_times, settings_of
from app.organising.phases import delete_phase, save_phase
from app.organising.posts import PostText, add_post, edit_post, posts_of
from app.organising.tracks import order_tracks

_TIMES = {"time_zone", "opens_at", "test_release_at", "closes_at"}
_DEFAULT_PHASE = "benchmark"


def create_from_file(db: Db, actor: Actor, file: ChallengeFile) -> Challenge:
    return create_challenge(db, actor, NewChallenge(slug=file.slug, name=file.name), file.eula)


def changed_keys(challenge: Challenge | None, file: ChallengeFile) -> set[str]:
    """Lists the keys that the file sets, and that it did not set so at its last import."""
    before = last_imported(challenge)
    unchanged = before.model_fields_set - _differing(before, file)
    return file.model_fields_set - unchanged - {"slug"}


def overwritten_texts(db: Db, challenge: Challenge, file: ChallengeFile) -> list[str]:
    """Names the texts that the file would replace, and that did not come from its last import."""
    before, changed = last_imported(challenge), changed_keys(challenge, file)
    names = [
        f"the {key}"
        for key, text in texts_of(challenge).items()
        if key in changed - {"name"} and text not in ("", getattr(before, key), getattr(file, key))
    ]
    replaced = {page.title for page in file.pages if page not in before.pages}
    for page in posts_of(db, challenge, "page"):
        text = PostText(title=page.title, body=page.body)
        if page.title in replaced and text not in (*before.pages, *file.pages):
            names.append(f"the page “{page.title}”")
    return names


def apply_file(
    db: Db, actor: Actor, challenge: Challenge, file: ChallengeFile, is_new: bool
) -> None:
    """Applies all but the tracks' rules. A new challenge is published, with at least one phase."""
    before, changed = last_imported(challenge), changed_keys(challenge, file)
    if file.eula and "eula" in changed:
        publish_version(db, actor, challenge, NewVersion(text=file.eula))
    texts = {key: getattr(file if key in changed else challenge, key) for key in Texts.model_fields}
    edit_texts(db, actor, challenge, Texts(**texts))
    order_tracks(db, challenge, file.track_order)
    _apply_pages(db, actor, challenge, [page for page in file.pages if page not in before.pages])
    for link in [link for link in file.links if link not in before.links]:
        set_extra(db, actor, challenge, link.title, link.test_set, url=link.url)
    phases: Sequence[PhaseSettings] = file.phases
    if is_new and not phases:
        phases = [PhaseSettings(slug=_DEFAULT_PHASE, name="Benchmark", opens_at=db.now)]
    elif not before.phases and _displace_default_phase(db, challenge, phases):
        delete_phase(db, actor, challenge, _DEFAULT_PHASE)
    _apply_phases(db, actor, challenge, before.phases, phases)
    if is_new:
        set_published(db, actor, challenge, True)
    as_json = file.model_dump(mode="json", exclude_unset=True)
    challenge.imported = (challenge.imported or {}) | as_json


def _displace_default_phase(db: Db, challenge: Challenge, phases: Sequence[PhaseSettings]) -> bool:
    """Tells whether the file's first phases overlap the default benchmark, and that is unused."""
    stored = {phase.slug: phase for phase in phases_of(db, challenge)}
    if list(stored) != [_DEFAULT_PHASE] or any(phase.slug in stored for phase in phases):
        return False
    default = stored[_DEFAULT_PHASE]
    if default.closes_at or has_submissions(db, Round.phase_id == default.id):
        return False
    ends = [
        resolve_times(Phase(), phase, db.now)["closes_at"]
        for phase in phases
        if phase.test_set == default.test_set
    ]
    return any(not end or end > default.opens_at for end in ends)


def _apply_pages(db: Db, actor: Actor, challenge: Challenge, pages: Sequence[PostText]) -> None:
    stored = {page.title: page.id for page in posts_of(db, challenge, "page")}
    for page in pages:
        if page.title in stored:
            edit_post(db, actor, challenge, stored[page.title], page)
        else:
            add_post(db, actor, challenge, "page", page)


def _apply_phases(
    db: Db,
    actor: Actor,
    challenge: Challenge,
    before: Sequence[PhaseSettings],
    phases: Sequence[PhaseSettings],
) -> None:
    stored = {phase.slug: phase for phase in phases_of(db, challenge)}
    slugs, earlier = [phase.slug for phase in phases], {phase.slug: phase for phase in before}
    if twice := [slug for slug in slugs if slugs.count(slug) > 1]:
        raise Invalid(f"challenge.toml has two phases called {twice[0]}.")
    changed = [p for p in phases if p.slug not in earlier or _differing(earlier[p.slug], p)]
    for place, phase in enumerate(changed):
        known, later = stored.get(phase.slug), [each.slug for each in changed[place + 1 :]]
        settings = _merged(known, earlier.get(phase.slug), phase) if known else phase
        try:
            save_phase(db, actor, challenge, settings, known.slug if known else None, later)
        except Invalid as error:
            raise Invalid(f"challenge.toml, phase {phase.slug}: {error}") from None


def _merged(stored: Phase, before: PhaseSettings | None, new: PhaseSettings) -> PhaseSettings:
    """Merges a phase's settings. Its times depend on each other, so they are replaced together."""
    changed = _differing(before, new) if before else new.model_fields_set
    keys = changed | _TIMES if changed & _TIMES else changed
    return settings_of(stored).model_copy(update={key: getattr(new, key) for key in keys})


def _differing(before: Input, after: Input) -> set[str]:
    return {key for key, value in after if getattr(before, key) != value}
