"""Reads a whole data set folder, and refuses it if anything in it is faulty."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import scorer
from app.challenges.lookup import tracks_of
from app.challenges.stored_sets import has_data
from app.core.errors import Invalid
from app.core.progress import Progress
from app.core.site import Db
from app.datasets.extras import title_of
from app.datasets.media.decoding import hash_of
from app.importing.challenge_file import ChallengeFile, last_imported
from app.importing.inspection import TrackContents, TrackReader
from app.models.challenges import Challenge, Track
from app.organising.tracks import require_changeable
from scorer.data.split_names import test_set_named
from scorer.datasets.challenge import table_of, track_rules
from scorer.datasets.layout import CHALLENGE_FILE, EXTRAS, LAYOUT, MEDIA, children_of, splits_in


@dataclass(frozen=True)
class ExtraFile:
    title: str
    path: Path
    sha256: str
    test_set: str


@dataclass
class Dataset:
    file: ChallengeFile
    tracks: list[TrackContents] = field(default_factory=list)
    extras: list[ExtraFile] = field(default_factory=list)
    # The files and folders that play no part, by their paths in the data set.
    ignored: list[str] = field(default_factory=list)


def read_dataset(
    db: Db, challenge: Challenge | None, root: Path, file: ChallengeFile, progress: Progress
) -> Dataset:
    dataset, root = Dataset(file), root.absolute()
    children = [path for path in children_of(root) if path.name.lower() != CHALLENGE_FILE]
    folders = {path.name.lower(): path for path in children if path.is_dir()}
    stored = {track.slug: track for track in tracks_of(db, challenge)} if challenge else {}
    tables, before = file.track_tables, last_imported(challenge).track_tables
    described = [slug for slug in (*file.tracks, *stored) if table_of(tables, slug) is not None]
    unannounced = [n for n in folders if n not in stored and table_of(tables, n) is None]
    for slug in dict.fromkeys([*described, *folders]):
        # Stored rules stand, unless challenge.toml has changed since the last import.
        stand = slug in stored and table_of(tables, slug) in (None, table_of(before, slug))
        if rules := stored[slug].rules if stand else track_rules(tables, slug, folders.get(slug)):
            require_changeable(db, stored.get(slug), rules)
            dataset.tracks.append(TrackContents(slug, rules, stored.get(slug)))
    _refuse_misnamed(db, folders, unannounced, stored, dataset.tracks)
    known = {folders.get(name) for name in (MEDIA, EXTRAS, *(t.slug for t in dataset.tracks))}
    others = [path for path in children if path not in known]
    for track in [track for track in dataset.tracks if track.slug in folders]:
        TrackReader(db, track, progress).read(folders[track.slug])
        others += track.others
        if not track.splits and not track.problems:
            raise Invalid(f"{track.slug}/ holds no labels where they are expected. {LAYOUT}")
    if problems := [problem for track in dataset.tracks for problem in track.problems]:
        presumed = [t for t in dataset.tracks if t.problems and t.slug in unannounced]
        presumed = [t for t in presumed if t.rules == scorer.presets().get(t.slug)]
        raise scorer.Refused([*problems, *map(_presumed_rules, presumed)])
    if not (dataset.tracks or challenge):
        raise Invalid(f"This data set has no track. {LAYOUT}")
    if EXTRAS in folders:
        others += _read_extras(folders[EXTRAS], dataset)
    dataset.ignored = _unused(root, others, dataset)
    return dataset


def _refuse_misnamed(
    db: Db,
    folders: Mapping[str, Path],
    unannounced: Sequence[str],
    stored: Mapping[str, Track],
    tracks: Sequence[TrackContents],
) -> None:
    """Refuses a folder of splits that is no track's, while an empty track has no folder."""
    unknown = [name for name in unannounced if splits_in(folders[name])]
    empty = [slug for slug, track in stored.items() if not has_data(db, track)]
    # A folder with its own rules has become a track. If another is left over, it was
    # probably meant for one of the new tracks.
    if set(unknown) - {track.slug for track in tracks}:
        empty += [track.slug for track in tracks if not track.stored]
    if unknown and (awaited := [f"{slug}/" for slug in empty if slug not in folders]):
        names = [f"{folders[name].name}/" for name in unknown]
        raise Invalid(
            f"This challenge has no track for {scorer.listed(names)}, and still waits for "
            f"{scorer.listed(awaited)}. Name each folder after its track, or add its track under "
            f"Settings or in {CHALLENGE_FILE}."
        )


def _presumed_rules(track: TrackContents) -> scorer.Problem:
    return scorer.Problem(
        "presumed_rules",
        None,
        f"Because of its name, {track.slug}/ was read with the preset {track.slug}. "
        f"If it follows other rules, give them under [tracks.{track.slug}] in {CHALLENGE_FILE}.",
    )


def _read_extras(folder: Path, dataset: Dataset) -> list[Path]:
    """Takes the files in extras/ and in its folders test/ and test-NAME/. Returns the rest."""
    places = {folder: ""}
    for path in children_of(folder):
        if path.is_dir() and (test_set := test_set_named(path.name)):
            places[path] = test_set
    passed_over = []
    for place, test_set in places.items():
        for path in children_of(place):
            if path.is_file():
                dataset.extras.append(ExtraFile(title_of(path.name), path, hash_of(path), test_set))
            elif path not in places:
                passed_over.append(path)
    titles = [extra.title for extra in dataset.extras]
    if twice := [title for title in titles if titles.count(title) > 1]:
        raise Invalid(f"{EXTRAS}/ has two files called {twice[0]}. Rename one.")
    return passed_over


def _unused(root: Path, others: list[Path], dataset: Dataset) -> list[str]:
    used = {path for track in dataset.tracks for each in track.splits for path in each.media.sha256}
    return [
        path.relative_to(root).as_posix() + ("/" if path.is_dir() else "")
        for path in sorted(set(others) - used)
    ]
