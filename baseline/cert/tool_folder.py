"""Reads a folder with one tool's per-frame file for each video."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from baseline.cert.channels import Channels
from baseline.cert.tool_files import ToolFile, read_tool_file
from baseline.cert.tool_formats import Tool, recognise
from baseline.cert.tool_table import NotAToolFile, read_table
from baseline.errors import BaselineError
from baseline.settings import TRACK_TITLES, PoseUnit
from scorer import Refused
from scorer.problems import listed
from scorer.reading.files import TABLE_ENDINGS
from scorer.reading.matching import match_names


@dataclass(frozen=True)
class ToolFolder:
    tool: Tool
    files: dict[str, ToolFile]  # by video
    ignored: list[str]  # text files that are no tool's, or belong to no video asked for

    @property
    def channels(self) -> dict[str, Channels]:
        return {video: file.channels for video, file in self.files.items()}

    @property
    def notes(self) -> list[str]:
        """Each thing that was bridged, chosen or inferred, with the videos it concerns."""
        videos: dict[str, list[str]] = {}
        for video, file in self.files.items():
            for note in file.notes:
                what, _, count = note.partition(": ")
                videos.setdefault(what, []).append(f"{video} ({count})" if count else video)
        return [f"{what}: {listed(names)}" for what, names in videos.items()]


def read_tool_folder(
    folder: Path,
    videos: Sequence[str] | None = None,
    track: str = "au",
    pose_unit: PoseUnit | None = None,
) -> ToolFolder:
    """The file of each of `videos`, or of every video the files' names tell of.

    Every fault is raised at once.
    """
    root, paths, ignored = find_tool_files(folder, videos, track)
    absent = [video for video in videos or () if video not in paths]
    problems = []
    if absent or not paths:
        problems.append(
            f"{root} has no CERT, FACET, OpenFace 2 or py-feat file for "
            f"{listed(absent, 20) or 'any video'}. Add one for each, with its AU columns and "
            "the video's id in its name." + (f" Ignored: {listed(ignored)}." if ignored else "")
        )
    files = {}
    for video, name in paths.items():
        try:
            files[video] = read_tool_file(root / name, pose_unit)
        except BaselineError as error:
            problems.append(str(error))
    examples = {file.tool.name + file.tool.version: paths[video] for video, file in files.items()}
    if len(examples) > 1:
        mixed = ", ".join(f"{name} is {tool}'s" for tool, name in examples.items())
        problems.append(f"The files' scales differ: {mixed}. Use one version of one tool.")
    if problems:
        raise BaselineError("\n".join(problems))
    return ToolFolder(next(iter(files.values())).tool, files, ignored)


def find_tool_files(
    folder: Path, videos: Sequence[str] | None, track: str
) -> tuple[Path, dict[str, str], list[str]]:
    """The folder searched, and within it each video's file and the text files left over.

    Files are matched as a submission's are, at any depth. The tracks reuse each other's ids, so
    only a subfolder named after `track` is searched if there is one, and never the other track's.
    """
    if not folder.is_dir():
        raise BaselineError(f"{folder} is not a folder. Name the folder of the tool's files.")
    root = folder / track if (folder / track).is_dir() else folder
    texts = _text_files(root)
    others = tuple(f"{other}/" for other in TRACK_TITLES if other != track)
    own = [name for name in texts if not name.lower().startswith(others)]
    paths = _match([name for name in own if _is_a_tools(root / name)], videos, track)
    return root, paths, sorted(set(texts) - set(paths.values()))


def _text_files(root: Path) -> list[str]:
    return sorted(
        path.relative_to(root).as_posix()
        for path in root.rglob("*")
        if path.suffix.lower() in TABLE_ENDINGS and path.is_file()
        if not any(part.startswith(".") for part in path.relative_to(root).parts)
    )


def _is_a_tools(path: Path) -> bool:
    """OpenFace, for one, leaves a second text file under each video's name."""
    try:
        recognise(read_table(path, most_rows=0))
    except NotAToolFile:
        return False
    return True


def _match(names: list[str], videos: Sequence[str] | None, track: str) -> dict[str, str]:
    try:
        return match_names(names, videos, track)
    except Refused as refusal:
        raise BaselineError(str(refusal)) from None
