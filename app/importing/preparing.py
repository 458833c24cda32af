"""Makes a data set from a folder of clips and a sheet of their subjects and labels."""

import json
import random
import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import scorer
from app.core.errors import Invalid
from app.core.formats import csv_table
from app.core.progress import Progress, reported, unreported
from app.core.tables import Json
from app.core.text import Input, OptionalLine, OptionalParagraph
from app.datasets.media.decoding import UNREADABLE, decoded_lengths, hash_of
from app.datasets.media.tags import stripped_copies
from app.importing.layout import CHALLENGE_FILE, children_of, files_under
from app.importing.sheets import Clip, read_sheet
from app.importing.splitting import choose_unseen, split_clips
from scorer import Fault, Findings

_EMOTION_HEADINGS = ("emotion", "emotions", "label", "labels", "expression", "class")
_NUMBER = re.compile(r"-?\d+([.,]\d+)?")
_COPIES = Fault("duplicate_video", "Two clips are the same file", "Keep one in the sheet.")


class Choices(Input, frozen=True):
    # Subjects with commas between them. Without any, the seed chooses.
    unseen: OptionalParagraph = ""
    seed: int = 0
    # The heading of the label's column, where the sheet leaves a doubt.
    label: OptionalLine = ""


@dataclass(frozen=True)
class Prepared:
    track: str
    # The part of challenge.toml that gives the track's rules.
    track_table: str
    name_table: bytes
    # For each column, such as "Test, unseen", the clips of each class.
    counts: dict[str, dict[str, int]]
    notes: list[str]
    ignored: list[str]


def prepare(
    folder: Path, sheet: Path, out: Path, choices: Choices, progress: Progress = unreported
) -> Prepared:
    """Writes the data set to `out`, whole or not at all. The same input gives the same data set."""
    if out.exists() and (not out.is_dir() or children_of(out)):
        raise Invalid(f"{out} is not empty. Name a new folder.")
    files = files_under(folder)
    media = [path for path in files if scorer.is_media_file(path.name)]
    heading, listed = read_sheet(sheet, media, choices.label)
    clips = _with_one_spelling(listed)
    track, keys = _rules_for(heading, clips)
    rules = _checked(heading, keys)
    paths = [clip.path for clip in clips]
    sha256 = {path: hash_of(path) for path in reported(paths, "Reading the clips", progress)}
    # With the clips' hashes in the seed, nobody can repeat the shuffle from a list of names.
    rng = random.Random(" ".join([str(choices.seed), *sha256.values()]))
    named = [name.strip() for name in re.split("[,;\n]", choices.unseen) if name.strip()]
    unseen = choose_unseen({clip.subject for clip in clips}, named, rng)
    splits = split_clips(clips, unseen, rng)
    videos = {name: _with_ids(name, each) for name, each in splits.items()}
    table = _toml_table(track, keys)
    out.absolute().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.absolute().parent) as temporary:
        draft = Path(temporary, "dataset")
        copies = _clean_copies(sha256, Path(temporary), progress)
        _write_track(draft / track, rules, videos, copies)
        (draft / CHALLENGE_FILE).write_text(_toml_head(out.absolute().name) + table, "utf-8")
        shutil.rmtree(out, ignore_errors=True)
        draft.rename(out)
    rows = [
        (video, clip.path.relative_to(folder).as_posix(), clip.subject, clip.label, split)
        for split, by_id in videos.items()
        for video, clip in by_id.items()
    ]
    counts = _counts(rules, splits, unseen)
    return Prepared(
        track=track,
        track_table=table,
        name_table=csv_table(("video", "file", "subject", heading, "split"), rows),
        counts=counts,
        notes=_notes(rules, counts, unseen),
        ignored=[
            path.relative_to(folder).as_posix()
            for path in files
            if path not in sha256 and not path.samefile(sheet)
        ],
    )


def _with_one_spelling(clips: Sequence[Clip]) -> list[Clip]:
    """Writes each subject as it first occurs, and labels in lower case."""
    subjects: dict[str, str] = {}
    return [
        replace(
            clip,
            subject=subjects.setdefault(scorer.subject_key(clip.subject), clip.subject),
            label=" ".join(clip.label.lower().split()),
        )
        for clip in clips
    ]


def _rules_for(heading: str, clips: Sequence[Clip]) -> tuple[str, Json]:
    """Gives the track's name and keys. Words are classes, and numbers are ratings."""
    labels = sorted({clip.label for clip in clips})
    slug, name = (
        re.sub(r"[^a-z0-9]+", "-", heading).strip("-")[:40] or "label",
        heading.capitalize(),
    )
    if all(map(_NUMBER.fullmatch, labels)):
        if heading in _EMOTION_HEADINGS and all(map(str.isdigit, labels)):
            raise Invalid(
                f"The column {heading} holds whole numbers. If they are classes, name them. "
                "If they are ratings, name the column after what is rated."
            )
        ends = [function(map(_as_number, labels)) for function in (min, max)]
        keys = {"unit": "video", "values": "real", "targets": [heading], "range": ends}
        return slug, {"name": name} | keys | {"metric": "mse"}
    if heading in _EMOTION_HEADINGS:
        return "emotion", {"preset": "emotion", "classes": labels, "outside_data": ""}
    keys = {"unit": "video", "values": "class", "classes": labels, "metric": "recall"}
    return slug, {"name": name} | keys


def _as_number(label: str) -> float:
    return float(label.replace(",", "."))


def _checked(heading: str, keys: Json) -> scorer.Rules:
    try:
        return scorer.rules_from_dict(keys)
    except ValueError as error:
        raise Invalid(f"The sheet's column {heading} cannot be the label: {error}") from None


def _with_ids(split: str, clips: Sequence[Clip]) -> dict[str, Clip]:
    digits = max(3, len(str(len(clips))))
    return {f"{split}_{number:0{digits}d}": clip for number, clip in enumerate(clips, 1)}


def _clean_copies(
    sha256: Mapping[Path, str], scratch: Path, progress: Progress
) -> dict[Path, Path]:
    lengths, findings = decoded_lengths(sha256, scratch, "Decoding the clips", progress), Findings()
    first: dict[str, Path] = {}
    for path, hash_ in sha256.items():
        if not lengths[path]:
            findings.add(UNREADABLE, path.name)
        elif first.setdefault(hash_, path) != path:
            findings.add(_COPIES, path.name, first[hash_].name)
    findings.refuse_if_any()
    (scratch / "copies").mkdir()
    return stripped_copies(sha256, lengths, scratch / "copies", progress)


def _write_track(
    folder: Path,
    rules: scorer.Rules,
    videos: Mapping[str, Mapping[str, Clip]],
    copies: Mapping[Path, Path],
) -> None:
    rows = []
    for split, clips in videos.items():
        labels = {
            video: [_as_number(clip.label)] if rules.targets else clip.label
            for video, clip in clips.items()
        }
        for video, name, content in scorer.label_files(scorer.make_truth(rules, labels)):
            place, copy = folder / split / video, copies[clips[video].path]
            place.mkdir(parents=True)
            (place / name).write_bytes(content)
            copy.rename(place / f"{video}{copy.suffix}")
            rows.append((video, clips[video].subject, split))
    (folder / "subjects.csv").write_bytes(csv_table(("video", "subject", "split"), rows))


def _toml_head(folder: str) -> str:
    slug = re.sub(r"[^a-z0-9]+", "-", folder.lower()).strip("-")[:40] or "challenge"
    name = json.dumps(slug.replace("-", " ").capitalize())
    return f'slug = "{slug}"\nname = {name}\n\n'


def _toml_table(track: str, keys: Json) -> str:
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items()]
    return f"[tracks.{track}]\n{''.join(lines)}"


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
        title: {name: sum(clip.label == name for clip in clips) for name in classes}
        | {"All videos": len(clips)}
        for title, clips in columns.items()
    }


def _notes(
    rules: scorer.Rules, counts: Mapping[str, Mapping[str, int]], unseen: Sequence[str]
) -> list[str]:
    notes = [f"In the test set only: subject {scorer.listed(unseen, 30)}."]
    if rules.range:
        low, high = rules.range
        notes.append(f"The labels are read as ratings from {low} to {high}, ranked by their MSE.")
    train, total = counts["Train"], counts["Total"]
    if lone := [name for name in total if train[name] in (0, total[name])]:
        notes.append(f"Only one of the two splits has {scorer.listed(lone)}. Try another seed.")
    return notes
