"""What a file's path says: whose values it holds, of which target, and whether confidences."""

import re
from collections.abc import Sequence
from functools import lru_cache

from scorer.problems import Fault, quoted
from scorer.reading import fera
from scorer.reading.files import InputFile
from scorer.reading.header.headings import name_key
from scorer.reading.ids import UNKNOWN, VideoIds
from scorer.reading.origins import Origin, Schema

TWO_TARGETS = Fault(
    "conflicting_names",
    "A file's name and folder point to different targets",
    "Rename or move the file so that its path names one target.",
)
_SCORES = re.compile(r"(?:^|[-_. ]+)scores$", re.IGNORECASE)
# A word at the end of a file's name that says what the file holds, and not which video.
_CONTENT = re.compile(
    r"(?:^|[-_. ]+)(?:aus?|emotions?|labels?|(?:ground.?)?truth|gt|pred(?:ictions?)?|scores)$", re.I
)


def origins_of(
    files: Sequence[InputFile], labels: Schema, scores: Schema | None, ids: VideoIds
) -> list[Origin | None]:
    """Makes an origin of each file, or None if the file holds no data.

    An origin whose `video` is None may be a table of many videos.
    """
    rules = labels.rules
    origins: list[Origin | None] = []
    paths = []
    for file in files:
        folders, stem = fera.split_path(file.path)
        origin = Origin(file.path, labels, is_video_certain=False, is_text=file.is_text)
        is_data = not fera.DOCUMENT_NAME.fullmatch(stem) or ids.is_known(stem)
        if rules.kind.takes_confidences and _is_marked(stem, ids):
            origin.schema, stem = scores or labels, _SCORES.sub("", stem)
            is_data = is_data and scores is not None
        if (rules.targets and len(origin.schema.names) > 1) or rules.aus:
            folders, stem, is_scored = _take_target(origin, folders, stem, ids)
            is_data = is_data and is_scored
        origins.append(origin if is_data else None)
        paths.append((folders, stem))
    if rules.file_suffix:
        return fera.name_origins(origins, paths, scores, ids)
    for found, (folders, stem) in zip(origins, paths, strict=True):
        if found:
            found.video = _video_in(found, folders, stem, ids)
            found.is_video_certain = found.video is not None and not ids.is_open
    return origins


def _is_marked(stem: str, ids: VideoIds) -> bool:
    return stem[-6:].lower() == "scores" and bool(_SCORES.search(stem)) and not ids.is_known(stem)


def _take_target(
    origin: Origin, folders: list[str], stem: str, ids: VideoIds
) -> tuple[list[str], str, bool]:
    """Takes a target out of a path such as SN001_au1 or AU06/F001_T1. Says if it is scored."""
    names, rules = origin.schema.names, origin.schema.rules
    pattern = _target_pattern(rules.targets, bool(rules.aus))
    in_stem = pattern.search(stem)
    if in_stem and ids.is_known(stem):
        in_stem = None
    in_folder = pattern.fullmatch(folders[0]) if folders else None
    if not (in_stem or in_folder):
        return folders, stem, True
    keys = {name_key(found[1]) for found in (in_stem, in_folder) if found}
    if len(keys) > 1:
        origin.report(TWO_TARGETS, quoted(origin.name))
    origin.target = next((at for at, name in enumerate(names) if name_key(name) in keys), None)
    if (
        origin.target is None
        and rules.file_suffix
        and keys.isdisjoint(map(name_key, origin.schema.columns))
    ):
        return folders, stem, True  # such as AU2011
    stem = stem[: in_stem.start()] if in_stem else stem
    return folders[1:] if in_folder else folders, stem, origin.target is not None


@lru_cache(maxsize=16)
def _target_pattern(targets: tuple[str, ...], are_aus: bool) -> re.Pattern[str]:
    choices = r"au[-_ ]?\d+" if are_aus else "|".join(map(re.escape, targets))
    return re.compile(rf"(?<![^-_. ])({choices})(?:[-_ ](?:int|intensity|occ))?$", re.IGNORECASE)


def _video_in(origin: Origin, folders: list[str], stem: str, ids: VideoIds) -> str | None:
    """Gives the video that the stem names or, if that only says "labels", the nearest folder."""
    stem, folder = stem.rstrip("-_. ") if origin.target is not None else stem, "".join(folders[:1])
    if ids.is_open:
        return _CONTENT.sub("", stem) or folder or None
    while stem:
        if (number := ids.find(stem)) != UNKNOWN:
            if ids.find(folder) not in (number, UNKNOWN):
                origin.report(fera.CONFLICT, quoted(f"{folder}/{stem}"))
            return ids.known[number]
        # Where clip names repeat between folders, an id holds both.
        if (number := ids.find("/".join([*folders[::-1], stem]))) != UNKNOWN:
            return ids.known[number]
        stem, was_cut = _CONTENT.subn("", stem)
        if not was_cut:
            return None
    number = ids.find("/".join(folders[::-1]))
    return None if number == UNKNOWN else ids.known[number]
