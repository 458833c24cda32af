"""Carries the sound, signals, transcripts and features of each clip over to its new name."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import scorer
from app.preparing.clips import Clip, Key, loose_key
from scorer import Findings
from scorer.datasets.companions import could_lie_beside, folder_kind, match_companions
from scorer.datasets.leaks import check_free_of_labels

_TEXTS = (".csv", ".tsv", ".txt", ".srt", ".vtt", ".json", ".arff")
# A shorter name, or a plain word or number, would be found in any file by chance.
_DISTINCTIVE = re.compile(r"(?=.*\d)(?=.*[^\d.]).{6,}")


@dataclass
class Companions:
    """Each clip's further files, by their paths within the folder of clips."""

    sound: dict[Clip, Path] = field(default_factory=dict)
    # For each file, what it would be called if its clip's name were left out.
    files: dict[Clip, dict[Path, Path]] = field(default_factory=lambda: defaultdict(dict))


def find_companions(clips: Iterable[Clip], others: Iterable[Path]) -> Companions:
    """Takes the files that are named after a clip, beside it or in a folder of their kind."""
    by_stem: dict[Key, list[Clip]] = defaultdict(list)
    for clip in clips:
        by_stem[loose_key(clip.path.stem)].append(clip)
    found = Companions()
    for path in others:
        owner, rest = _owner(path, by_stem)
        if not owner:
            continue
        if scorer.is_media_file(path.name):
            if (
                scorer.is_audio_file(path.name)
                and scorer.is_video_file(owner.path.name)
                and not rest
            ):
                found.sound.setdefault(owner, path)
        elif folder_kind(path.parent.parts):
            shared = os.path.commonpath([path.parent, owner.path.parent])
            place = path.parent.relative_to(shared)
            place = place if folder_kind(place.parts) else path.parent
            found.files[owner][path] = place / f"_{rest}{path.suffix}"
        elif could_lie_beside(path) and path.parent == owner.path.parent:
            found.files[owner][path] = Path(f"_{rest}{path.suffix}")
    return found


def _owner(path: Path, by_stem: Mapping[Key, list[Clip]]) -> tuple[Clip | None, str]:
    """Finds the clip whose name a file's starts with, or its folder has, and the name's rest.

    Of several with that name, it takes the one that has most folders in common with the file.
    """
    key = loose_key(path.stem)
    names = [(key[:end], key[end:]) for end in range(len(key), 0, -1)]
    for name, rest in [*names, (loose_key(path.parent.name), key)]:
        if clips := by_stem.get(name):
            shared = [len({*clip.path.parent.parts} & {*path.parent.parts}) for clip in clips]
            is_clear = shared.count(max(shared)) == 1
            return clips[shared.index(max(shared))] if is_clear else None, "_".join(rest)
    return None, ""


def write_companions(
    found: Companions, folder: Path, track: Path, ids: Mapping[Clip, str], tested: scorer.Truth
) -> tuple[set[Path], list[str]]:
    """Writes the files into their clips' splits. Returns those used, and the kinds left out.

    A kind of file is left out if it would give away a test label, or a test clip's old name.
    """
    sources = {
        Path(unnamed.parent, ids[clip] + unnamed.name): (clip, path)
        for clip, files in found.files.items()
        if clip in ids
        for path, unnamed in files.items()
    }
    findings = Findings()
    named = match_companions(list(sources), Path(), list(ids.values()), findings)
    findings.refuse_if_any()
    kinds: dict[str, dict[Path, tuple[Clip, Path]]] = defaultdict(dict)
    for video, files in named.items():
        for name, key in files.items():
            copy = track / video.partition("_")[0] / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            clip, path = kinds[name.replace(video, "ID")][copy] = sources[key]
            copy.write_bytes(_renamed_inside(folder / path, clip.path.stem, video))
    used: set[Path] = set()
    left_out = []
    for kind, copies in kinds.items():
        hidden = {ids[clip]: (clip, copy) for copy, (clip, _) in copies.items()}
        if _gives_away({v: hidden[v] for v in hidden if v in tested.manifest.spans}, kind, tested):
            left_out.append(kind)
            for copy in copies:
                copy.unlink()
        else:
            used.update(path for _, path in copies.values())
    return used, sorted(left_out)


def _renamed_inside(path: Path, old: str, new: str) -> bytes:
    """Gives the file with the new name in each cell that has the old, as in openSMILE's."""
    content, name = path.read_bytes(), re.escape(os.fsencode(old))
    if path.suffix.lower() not in _TEXTS or os.fsencode(old) not in content:
        return content
    folders, ending = rb"[^\r\n,;\t\"']*[/\\]", rb"\.[A-Za-z]\w{1,3}"
    forms = [b"%s%s(?:%s)?" % (folders, name, ending), name + ending]
    # A plain word or number may as well be a line of a transcript, or a measurement.
    if not (old.isalpha() or old.replace(".", "").isdecimal()):
        forms.append(name)
    cell = rb"(?<![^\r\n,;\t\"'])(?:%s)(?![^\r\n,;\t\"'])" % b"|".join(forms)
    return re.sub(cell, new.encode(), content)


def _gives_away(copies: Mapping[str, tuple[Clip, Path]], kind: str, tested: scorer.Truth) -> bool:
    findings = Findings()
    files = {video: {kind.replace("ID", video): copy} for video, (_, copy) in copies.items()}
    check_free_of_labels(files, tested, (), findings)
    return bool(findings) or any(
        _holds_name(copy, clip.path.stem) for clip, copy in copies.values()
    )


def _holds_name(path: Path, name: str) -> bool:
    if not _DISTINCTIVE.fullmatch(name):
        return False
    content = path.read_bytes()
    encodings = ("utf-8", "utf-16-le", "utf-32-le")  # the last is that of numpy's strings
    return any(name.encode(encoding, "replace") in content for encoding in encodings)
