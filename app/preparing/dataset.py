"""Makes a data set from a folder of clips and a sheet of their subjects and labels."""

import random
import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import scorer
from app.core.errors import Invalid
from app.core.formats import csv_table
from app.core.progress import Progress, in_threads, reported, unreported
from app.core.text import Input, OptionalLine, OptionalParagraph
from app.datasets.identities import Identity, content_hash, label_digest
from app.datasets.media.decoding import UNREADABLE, decoded_lengths, hash_of
from app.datasets.media.tags import stripped_copies
from app.preparing.clips import Clip, find_clips
from app.preparing.companions import find_companions, write_companions
from app.preparing.labels import as_stored
from app.preparing.splitting import Bound, named_subjects, split_clips
from app.preparing.summary import Splits, counts_of, notes_on
from app.preparing.surroundings import Surroundings
from app.preparing.tracks import SheetTrack, challenge_toml, read_for_track
from scorer import Fault, Findings
from scorer.datasets.layout import CHALLENGE_FILE

_COPIES = Fault(
    "duplicate_video", "Two clips are the same file", "Keep one row of the sheet for each clip."
)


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
    counts: dict[str, dict[str, int]]
    notes: list[str]
    ignored: list[str]


def prepare(
    folder: Path,
    sheet: Path,
    out: Path,
    choices: Choices,
    *,
    track: SheetTrack | None = None,
    surroundings: Surroundings | None = None,
    progress: Progress = unreported,
    scratch: Path | None = None,
) -> Prepared:
    """Writes the data set to `out`, whole or not at all. The same input gives the same data set.

    With a `scratch` folder that lasts, a second run does not decode the clips again.
    """
    if is_taken(out):
        raise Invalid(f"{out} is not empty. Name a new folder.")
    around = surroundings or Surroundings()
    track, table = read_for_track(sheet, choices.label, track, list(around.tracks.values()))
    files = [p.relative_to(folder) for p in scorer.walk_folder(folder) if not p.samefile(sheet)]
    media = [path for path in files if scorer.is_media_file(path.name)]
    clips = find_clips(table.rows, folder, media, track.rules)
    names = [name.strip() for name in re.split("[,;\n]", choices.unseen) if name.strip()]
    unseen = named_subjects({clip.subject for clip in clips}, names)
    paths = dict.fromkeys(clip.path for clip in clips)
    companions = find_companions(clips, [path for path in files if path not in paths])
    paths |= dict.fromkeys(companions.sound.values())
    sha256 = {p: hash_of(folder / p) for p in reported(list(paths), "Reading the clips", progress)}
    _refuse_copies(clips, sha256)
    out.absolute().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.absolute().parent) as temporary:
        work, draft = Path(temporary), Path(temporary, "dataset")
        copies = _clean_copies(folder, sha256, work, scratch or work, progress)
        bound = Bound()
        if around.public or around.hidden:
            bound = around.bound(track, _identities(track.rules, clips, sha256, copies, progress))
        # With the clips' hashes in the seed, nobody can repeat the shuffle from a list of names.
        rng = random.Random(" ".join([str(choices.seed), *(sha256[c.path] for c in clips)]))
        splits = split_clips(clips, unseen, bound, rng)
        _require_both(splits)
        ids, place = _new_ids(splits), draft / track.slug
        truths = _write_labels(place, track.rules, splits, ids)
        _write_media(place, splits, ids, copies, companions.sound)
        used, left_out = write_companions(companions, folder, place, ids, truths["test"])
        (draft / CHALLENGE_FILE).write_text(challenge_toml(out.resolve().name, track), "utf-8")
        out.mkdir(exist_ok=True)
        for path in list(draft.iterdir()):
            path.rename(out / path.name)
    rows = [
        (ids[c], c.path.as_posix(), c.subject, split) for split in splits for c in splits[split]
    ]
    labelled = {name: [clip for clip in own if clip.label] for name, own in splits.items()}
    decoys = len(splits["test"]) - len(labelled["test"])
    return Prepared(
        track=track,
        name_table=csv_table(("video", "file", "subject", "split"), rows),
        counts=counts_of(track.rules, labelled),
        notes=notes_on(track.rules, labelled, bound, left_out, decoys),
        ignored=[path.as_posix() for path in files if path not in paths and path not in used],
    )


def is_taken(out: Path) -> bool:
    """Tells whether a path is a file, or a folder with anything in it."""
    return out.exists() and (not out.is_dir() or any(out.iterdir()))


def _refuse_copies(clips: Sequence[Clip], sha256: Mapping[Path, str]) -> None:
    first: dict[str, Path] = {}
    findings = Findings()
    for clip in clips:
        if (twin := first.setdefault(sha256[clip.path], clip.path)) != clip.path:
            findings.add(_COPIES, clip.path.as_posix(), twin.as_posix())
    findings.refuse_if_any()


def _clean_copies(
    folder: Path, sha256: Mapping[Path, str], work: Path, scratch: Path, progress: Progress
) -> dict[Path, Path]:
    """Copies the media without their tags. The paths given are within `folder`."""
    hashes, findings = {folder / path: hash_ for path, hash_ in sha256.items()}, Findings()
    lengths = decoded_lengths(hashes, scratch, "Decoding the clips", progress)
    for path in sha256:
        if not lengths[folder / path]:
            findings.add(UNREADABLE, path.as_posix())
    findings.refuse_if_any()
    copies = stripped_copies(hashes, lengths, work, scratch, progress)
    return {path: copies[folder / path] for path in sha256}


def _identities(
    rules: scorer.Rules,
    clips: Sequence[Clip],
    sha256: Mapping[Path, str],
    copies: Mapping[Path, Path],
    progress: Progress,
) -> dict[Clip, Identity]:
    def identity(clip: Clip) -> Identity:
        hashes = [sha256[clip.path], hash_of(copies[clip.path]), content_hash(copies[clip.path])]
        label = label_digest(as_stored(rules, clip.label))
        return Identity(hashes=list(filter(None, hashes)), label=label)

    return dict(in_threads(identity, clips, "Recognising the clips", progress))


def _require_both(splits: Splits) -> None:
    if not any(clip.label for clip in splits["test"]):
        raise Invalid(
            "No clip can be tested: participants have or will get the labels of these, "
            "or could work them out from those. Add clips of other people."
        )
    if not splits["train"]:
        raise Invalid("No clip is left for training, as another test set has them. Add others.")


def _new_ids(splits: Splits) -> dict[Clip, str]:
    return {
        clip: f"{split}_{number:0{max(3, len(str(len(clips))))}d}"
        for split, clips in splits.items()
        for number, clip in enumerate(clips, 1)
    }


def _write_labels(
    folder: Path, rules: scorer.Rules, splits: Splits, ids: Mapping[Clip, str]
) -> dict[str, scorer.Truth]:
    """Writes each clip's label file, and the subjects table if there are subjects."""
    truths = {}
    for split, clips in splits.items():
        labels = {
            ids[c]: c.label if isinstance(c.label, str) else list(c.label) for c in clips if c.label
        }
        truths[split] = scorer.load_truth(rules, labels)
        for video, name, content in scorer.label_files(truths[split]):
            (folder / split / video).mkdir(parents=True)
            (folder / split / video / name).write_bytes(content)
    if rows := [(ids[c], c.subject, split) for split in splits for c in splits[split] if c.subject]:
        (folder / "subjects.csv").write_bytes(
            csv_table(("video", "subject", "split"), rows, is_data=True)
        )
    return truths


def _write_media(
    folder: Path,
    splits: Splits,
    ids: Mapping[Clip, str],
    copies: Mapping[Path, Path],
    sound: Mapping[Clip, Path],
) -> None:
    for split, clips in splits.items():
        for clip in clips:
            place = folder / split / ids[clip] / ids[clip]
            place.parent.mkdir(exist_ok=True)
            copies[clip.path].rename(place.with_suffix(copies[clip.path].suffix))
            if clip in sound:  # several clips may have the same, such as silence
                shutil.copy(copies[sound[clip]], place.with_suffix(copies[sound[clip]].suffix))
