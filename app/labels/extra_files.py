"""Finds test labels in an extra file, which participants would get as it is."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

import scorer
from app.challenges.lookup import tracks_of
from app.challenges.stored_sets import stored_test_sets
from app.core.actor import Actor
from app.core.site import Db
from app.datasets.known_sets import is_over
from app.labels.hidden import truth_under
from app.models.challenges import Challenge
from scorer import Fault, Findings

# Test labels by their track's short name and their test set's name.
Truths = Mapping[tuple[str, str], scorer.Truth]

# No file of labels is larger, and no kit has more tables.
MOST_LABEL_BYTES, _MOST_TABLES = 2**28, 50
_MOST_MEMBERS, _ANY_SIZE = 1_000_000, 2**60
# An earlier version of the labels gives as much away, while a baseline's answers differ more.
_SAME_SHARE, _FEWEST_SAME = 0.98, 20
_HOLDS_LABELS = Fault(
    "labels_in_extra_file",
    "An extra file holds test labels, and participants would get it",
    "Take the test labels out of the extra files, until the test set's phases are over.",
)


def refuse_labels_in(db: Db, actor: Actor, challenge: Challenge, upload: scorer.Upload) -> None:
    actor.require_organiser(challenge.id)
    findings = Findings()
    check_extra(db, challenge, upload, {}, findings)
    findings.refuse_if_any()


def check_extra(
    db: Db, challenge: Challenge | None, extra: scorer.Upload, uploaded: Truths, findings: Findings
) -> None:
    """Compares the file with the test sets that are not over, of which some are being uploaded."""
    truths = dict(uploaded)
    for track in tracks_of(db, challenge) if challenge else ():
        for name, test_set in stored_test_sets(db, track).items():
            if is_over(db, test_set):
                truths.pop((track.slug, name), None)
            elif (track.slug, name) not in truths:
                truths[track.slug, name] = truth_under(db, test_set.id, test_set.label_version)
    for (slug, name), truth in truths.items():
        with tempfile.TemporaryDirectory(dir=db.site.scratch) as folder:
            if any(_are_labels(each, truth) for each in _sources(extra, truth, Path(folder))):
                findings.add(_HOLDS_LABELS, None, f"{extra.name} ({slug}, test set “{name}”)")


def _sources(extra: scorer.Upload, truth: scorer.Truth, folder: Path) -> Iterator[scorer.Source]:
    """Yields the file, then each table in it, and each set of files that are named after videos."""
    if extra.file.seek(0, 2) <= MOST_LABEL_BYTES:
        # The reader would pass over a file with a name such as notes.csv.
        yield scorer.Upload("labels" + PurePosixPath(extra.name).suffix, extra.file)
    try:
        members = scorer.read_archive(extra.file, most_files=_MOST_MEMBERS, most_bytes=_ANY_SIZE)
    except scorer.Refused:
        return
    room, tables = MOST_LABEL_BYTES, 0
    places: dict[tuple[str, ...], Path] = {}
    for number, member in enumerate(members):
        path = PurePosixPath(member.path)
        if not member.is_text or member.size > room or scorer.is_clutter(path.name):
            continue
        videos, rest = truth.manifest.index.find(member.path)
        tables += not videos
        if videos or tables <= _MOST_TABLES:
            place = places.setdefault(rest, folder / str(len(places)))
            # A folder for each file, since names may repeat.
            name = path.name[-200:] if videos else f"labels{path.suffix}"
            (copy := place / f"_{number}" / name).parent.mkdir(parents=True)
            with copy.open("wb") as file, suppress(scorer.Refused):
                file.writelines(member.chunks())
            room -= member.size
    yield from places.values()


def _are_labels(source: scorer.Source, truth: scorer.Truth) -> bool:
    try:
        read = scorer.load_truth(truth.rules, source)
    except scorer.Refused:
        return False
    ours = set(truth.manifest.videos)
    if truth.rules.has_events:  # A table of events need not list the videos without any.
        ours = set(filter(truth.labels, ours)) or ours
    shared, same = ours & set(read.manifest.videos), ours - set(truth.changed_videos(read))
    return len(same) >= max(min(_FEWEST_SAME, len(ours)), _SAME_SHARE * len(shared))
