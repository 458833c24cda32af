"""Makes a data set from a folder of clips and a sheet of their subjects and labels."""

import random
import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import scorer
from app.core.errors import Invalid
from app.core.formats import csv_table
from app.core.progress import Progress, reported, unreported
from app.core.text import Input, OptionalLine, OptionalParagraph
from app.datasets.media.decoding import UNREADABLE, decoded_lengths, hash_of
from app.datasets.media.tags import stripped_copies
from app.preparing.sheets import Clip, read_sheet
from app.preparing.splitting import choose_unseen, split_clips
from app.preparing.tracks import ExistingTrack, SheetTrack, as_number, challenge_toml, track_for
from scorer import Fault, Findings
from scorer.datasets.layout import CHALLENGE_FILE

_COPIES = Fault("duplicate_video", "Two clips are the same file", "Keep one in the sheet.")


class Choices(Input, frozen=True):
    # Subjects with commas between them. Without any, the seed chooses.
    unseen: OptionalParagraph = ""
    seed: int = 0
    # The heading of the label's column, where the sheet leaves a doubt.
    label: OptionalLine = ""


@dataclass(frozen=True)
class Prepared:
    track: SheetTrack
    name_table: bytes
    # For each column, such as "Test, unseen", the clips of each class.
    counts: dict[str, dict[str, int]]
    notes: list[str]
    ignored: list[str]


def prepare(
    folder: Path,
    sheet: Path,
    out: Path,
    choices: Choices,
    progress: Progress = unreported,
    scratch: Path | None = None,
    existing: Sequence[ExistingTrack] = (),
) -> Prepared:
    """Writes the data set to `out`, whole or not at all. The same input gives the same data set.

    With a `scratch` folder that lasts, a second run does not decode the clips again.
    """
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise Invalid(f"{out} is not empty. Name a new folder.")
    files = scorer.walk_folder(folder)
    media = [path for path in files if scorer.is_media_file(path.name)]
    heading, clips = read_sheet(sheet, media, choices.label)
    track = track_for(heading, {clip.label for clip in clips}, existing)
    paths = [clip.path for clip in clips]
    sha256 = {path: hash_of(path) for path in reported(paths, "Reading the clips", progress)}
    # With the clips' hashes in the seed, nobody can repeat the shuffle from a list of names.
    rng = random.Random(" ".join([str(choices.seed), *sha256.values()]))
    named = [name.strip() for name in re.split("[,;\n]", choices.unseen) if name.strip()]
    unseen = choose_unseen({clip.subject for clip in clips}, named, rng)
    splits = split_clips(clips, unseen, rng)
    videos = {name: _with_ids(name, each) for name, each in splits.items()}
    out.absolute().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.absolute().parent) as temporary:
        draft = Path(temporary, "dataset")
        copies = _clean_copies(sha256, Path(temporary), scratch or Path(temporary), progress)
        _write_track(draft / track.slug, track.rules, videos, copies)
        (draft / CHALLENGE_FILE).write_text(challenge_toml(out.resolve().name, track), "utf-8")
        out.mkdir(exist_ok=True)
        for path in list(draft.iterdir()):
            path.rename(out / path.name)
    rows = [
        (video, clip.path.relative_to(folder).as_posix(), clip.subject, split)
        for split, by_id in videos.items()
        for video, clip in by_id.items()
    ]
    counts = _counts(track.rules, splits, unseen)
    return Prepared(
        track=track,
        name_table=csv_table(("video", "file", "subject", "split"), rows),
        counts=counts,
        notes=_notes(track.rules, counts, unseen),
        ignored=[
            path.relative_to(folder).as_posix()
            for path in files
            if path not in sha256 and not path.samefile(sheet)
        ],
    )


def _with_ids(split: str, clips: Sequence[Clip]) -> dict[str, Clip]:
    digits = max(3, len(str(len(clips))))
    return {f"{split}_{number:0{digits}d}": clip for number, clip in enumerate(clips, 1)}


def _clean_copies(
    sha256: Mapping[Path, str], folder: Path, scratch: Path, progress: Progress
) -> dict[Path, Path]:
    lengths, findings = decoded_lengths(sha256, scratch, "Decoding the clips", progress), Findings()
    first: dict[str, Path] = {}
    for path, hash_ in sha256.items():
        if not lengths[path]:
            findings.add(UNREADABLE, path.name)
        elif first.setdefault(hash_, path) != path:
            findings.add(_COPIES, path.name, first[hash_].name)
    findings.refuse_if_any()
    return stripped_copies(sha256, lengths, folder, scratch, progress)


def _write_track(
    folder: Path,
    rules: scorer.Rules,
    videos: Mapping[str, Mapping[str, Clip]],
    copies: Mapping[Path, Path],
) -> None:
    rows = []
    for split, clips in videos.items():
        labels = {
            video: [as_number(clip.label)] if rules.targets else clip.label
            for video, clip in clips.items()
        }
        for video, name, content in scorer.label_files(scorer.make_truth(rules, labels)):
            place, copy = folder / split / video, copies[clips[video].path]
            place.mkdir(parents=True)
            (place / name).write_bytes(content)
            copy.rename(place / f"{video}{copy.suffix}")
            rows.append((video, clips[video].subject, split))
    (folder / "subjects.csv").write_bytes(csv_table(("video", "subject", "split"), rows))


def _counts(
    rules: scorer.Rules, splits: Mapping[str, Sequence[Clip]], unseen: Sequence[str]
) -> dict[str, dict[str, int]]:
    columns = {
        "Train": splits["train"],
        "Test, seen": [clip for clip in splits["test"] if clip.subject not in unseen],
        "Test, unseen": [clip for clip in splits["test"] if clip.subject in unseen],
        "Total": [*splits["train"], *splits["test"]],
    }
    classes = () if rules.targets else rules.classes
    return {
        title: {
            name: sum(clip.label.casefold() == name.casefold() for clip in clips)
            for name in classes
        }
        | {"All videos": len(clips)}
        for title, clips in columns.items()
    }


def _notes(
    rules: scorer.Rules, counts: Mapping[str, Mapping[str, int]], unseen: Sequence[str]
) -> list[str]:
    notes = [f"In the test set only: subject {scorer.listed(unseen, 30)}."]
    if rules.range:
        low, high = rules.range
        metric = rules.ranked_by.title
        notes.append(f"The labels are read as ratings from {low} to {high}, ranked by {metric}.")
    train, total = counts["Train"], counts["Total"]
    if lone := [name for name in total if train[name] in (0, total[name])]:
        notes.append(f"Only one of the two splits has {scorer.listed(lone)}. Try another seed.")
    return notes
