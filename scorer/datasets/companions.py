"""Companion files: the signals, transcripts and features that go with a split's videos."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from scorer.datasets.media import PathIndex
from scorer.names import words
from scorer.problems import Fault, Findings

_KINDS = re.compile(r"(signal|transcript|feature)(?:s|ions?)?")
# The kind of a file that lies beside its video, and not in a folder that tells.
_KIND_BY_ENDING = {
    **dict.fromkeys((".csv", ".tsv"), "signals"),
    **dict.fromkeys((".txt", ".srt", ".vtt"), "transcripts"),
    **dict.fromkeys((".npy", ".npz"), "features"),
}
_ALIKE = Fault(
    "two_companion_files",
    "Two of a video's files differ only in a part of their names that other videos lack",
    "Give every video the same kinds of signals, transcripts and features.",
)


def folder_kind(folders: Sequence[str]) -> str | None:
    """Gives the kind that one of the folders' names ends in.

    >>> folder_kind(["eGeMAPS_features", "s01"]), folder_kind(["feature_labels"])
    ('features', None)
    """
    kinds = (_KINDS.fullmatch("".join(words(name)[-1:])) for name in folders)
    return next((f"{kind[1]}s" for kind in kinds if kind), None)


def kind_of(name: str, video: str) -> str:
    """Gives what a file's name in a download has in common with those of the other videos.

    >>> kind_of("features/vgg/a_fc_7.mat", "a")
    'features/vgg/ID_fc_7.mat'
    """
    folder, _, own = name.rpartition("/")
    return f"{folder}/ID{own.removeprefix(video)}"


def could_lie_beside(path: Path) -> bool:
    return path.suffix.lower() in _KIND_BY_ENDING


def match_companions(
    paths: Sequence[Path], folder: Path, videos: Sequence[str], findings: Findings
) -> dict[str, dict[str, Path]]:
    """Gives each id its files, by their names in a download. Those of no id are left out.

    A name keeps only the folders and words that every video has, as any other could tell a label.
    """
    index = PathIndex(videos)
    found: defaultdict[str, dict[Path, tuple[list[str], list[str]]]] = defaultdict(dict)
    for path in paths:
        if video := index.mentioned(path):
            folders = [name for name in path.parent.relative_to(folder).parts if name != video]
            rest = [word for word in words(path.stem) if word not in words(video)]
            found[video][path] = folders, rest
    used = [{p for folders, rest in own.values() for p in folders + rest} for own in found.values()]
    common = set.intersection(*used) if len(used) > 1 else set()
    named: dict[str, dict[str, Path]] = {video: {} for video in found}
    for video, own in found.items():
        for path, (folders, rest) in own.items():
            kind = folder_kind(folders) or _KIND_BY_ENDING[path.suffix.lower()]
            inner = [name for name in folders if name in common and name.lower() != kind]
            stem = "_".join([video, *(word for word in rest if word in common)])
            name = "/".join([kind, *inner, stem + path.suffix.lower()])
            if (other := named[video].setdefault(name, path)) != path:
                findings.add(_ALIKE, video, f"{other.name} and {path.name}")
    return named
