"""A file for each video and target, such as SN001/SN001_au1.txt or AU06/F001_T1.csv."""

import re
from functools import lru_cache

from scorer.layouts.file_per_video import video_in
from scorer.layouts.headings import name_key
from scorer.layouts.job import Job, Part
from scorer.problems import Fault, Unreadable, quoted
from scorer.reading.files import InputFile
from scorer.reading.matching import split_path

OTHER_AU = -1  # the target of a file for an AU that the track does not score
TWO_TARGETS = Fault(
    "conflicting_names",
    "A file's name and folder point to different targets",
    "Rename or move the file so that its path names one target.",
)


def place(file: InputFile, job: Job) -> Part | None:
    rules, names = job.wanted.rules, job.wanted.names
    folders, stem = split_path(file.path)
    if len(names) == 1 and not rules.aus:
        return None
    if job.wanted.is_confidences:
        stem = stem[: -len("scores")].rstrip("-_. ")
    pattern = _target_pattern(names, bool(rules.aus))
    in_stem = None if job.videos.is_known(stem) else pattern.search(stem)
    in_folder = pattern.fullmatch(folders[0]) if folders else None
    keys = {name_key(found[1]) for found in (in_stem, in_folder) if found}
    if not keys:
        return None
    if len(keys) > 1:
        raise Unreadable(TWO_TARGETS, quoted(file.path))
    if in_stem:
        stem = stem[: in_stem.start()]
    if in_folder:
        folders = folders[1:]
    target = next((at for at, name in enumerate(names) if name_key(name) in keys), OTHER_AU)
    return Part(file, video_in(stem, folders, job.videos), target)


@lru_cache(maxsize=16)
def _target_pattern(names: tuple[str, ...], are_aus: bool) -> re.Pattern[str]:
    choices = r"au[-_ ]?\d+" if are_aus else "|".join(map(re.escape, names))
    return re.compile(rf"(?:^|[-_. ]+)({choices})$", re.IGNORECASE)
