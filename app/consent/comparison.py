"""Lists the consequences of a change to a challenge, each as a sentence that starts with a verb.

What is erased or cannot be undone is always listed. Other changes are listed only if the challenge
is published.
"""

from collections.abc import Iterator
from datetime import datetime

from app.consent.data import data_losses, extra_changes, release_changes
from app.consent.phases import finalisations, phase_changes, probing
from app.consent.snapshots import Snapshot
from app.core.formats import readable_time
from app.core.site import Db
from app.eula.versions import STARTER_TEXT
from app.models.challenges import DEFAULT_NAME, DEFAULT_SLUG
from scorer import counted, listed

_RULE_TITLES = {"title": "name", "outside_data": "rule on outside data"}


def consequences(db: Db, before: Snapshot, after: Snapshot | None, now: datetime) -> list[str]:
    """Compares two snapshots. The database is in the later state, and gives further details."""
    if not after:
        copies = counted(sum(before.agreements.values()), "signed EULA")
        return [f"Erase the challenge, with its data, pages, teams and {copies}."]
    lines = [
        *data_losses(db, before, after),
        *_removals(before, after),
        *_cancelled_agreements(before, after),
        *finalisations(db, before, after),
        *probing(db, before, after),
    ]
    if before.is_published and not after.is_published:
        lines.append("Hide the challenge. Nobody can then see it, download or submit.")
    elif before.is_published:
        lines += _identity_changes(before, after)
        lines += _track_changes(before, after)
        lines += phase_changes(db, before, after, now)
        lines += extra_changes(before, after)
        lines += release_changes(before, after, now)
    if _is_unlicensed(after) and not _is_unlicensed(before):
        opening = after.release_of("") or now
        when = "at once" if opening <= now else f"from {readable_time(opening)}"
        lines.append(
            f"Offer the data {when} under the starter EULA, which may not be its licence. "
            "To use your own, first set it under EULA, or as eula in challenge.toml."
        )
    return lines


def _is_unlicensed(snapshot: Snapshot) -> bool:
    """Tells whether data is on offer under the starter EULA, which has FERA 2011's terms."""
    if not (snapshot.is_published and snapshot.splits):
        return False
    is_default = (snapshot.slug, snapshot.name) == (DEFAULT_SLUG, DEFAULT_NAME)
    return snapshot.eula.text == STARTER_TEXT.strip() and not is_default


def _removals(before: Snapshot, after: Snapshot) -> Iterator[str]:
    for slug in before.tracks:
        if slug not in after.tracks:
            yield f"Remove the track {slug}."
    for phase in before.phases.values():
        if phase.id not in after.phases:
            yield f"Delete the phase “{phase.name}”."
    for post in before.posts.values():
        if post.id not in after.posts:
            yield f"Erase the {post.kind} “{post.title}”."


def _cancelled_agreements(before: Snapshot, after: Snapshot) -> Iterator[str]:
    if after.agreements.get("outdated", 0) > before.agreements.get("outdated", 0):
        approved, waiting = (before.agreements.get(state, 0) for state in ("approved", "pending"))
        yield (
            f"Cancel {counted(approved, 'approval')} and {counted(waiting, 'waiting EULA')}. "
            "These people cannot download or submit until a new copy is approved."
        )


def _identity_changes(before: Snapshot, after: Snapshot) -> Iterator[str]:
    if after.name != before.name:
        yield f"Rename the challenge to “{after.name}”."
    if after.eula.number != before.eula.number:
        text = "the same" if after.eula.text == before.eula.text else "another"
        yield f"Publish version {after.eula.number} of the EULA, with {text} text."


def _track_changes(before: Snapshot, after: Snapshot) -> Iterator[str]:
    for slug, rules in before.tracks.items():
        old, new = rules.keys_and_values(), after.tracks.get(slug, rules).keys_and_values()
        changed = [key for key in old | new if old.get(key) != new.get(key) and key != "breakdowns"]
        if changed:
            titles = [_RULE_TITLES.get(key, key.replace("_", " ")) for key in changed]
            yield f"Change these rules of the track {slug}: {listed(titles, len(titles))}."
    for slug in dict.fromkeys(split.track for split in after.splits.values()):
        if slug not in before.tracks:
            yield f"Add the public track {slug}, and serve its data under this challenge's EULA."
