"""Reads a folder with one tool's per-frame file for each video."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from baseline.channels import Channels
from baseline.errors import BaselineError
from baseline.settings import PoseUnit
from baseline.tools.file import ToolFile, read_tool_file
from baseline.tools.formats import PY_FEAT, Tool, is_like_libreface, recognise
from baseline.tools.table import NotAToolFile, read_table
from scorer import TABLE_ENDINGS, Refused, listed, match_names, walk_folder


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
    """Read the file of each of `videos`, or of every video the files' names tell of.

    Every fault is raised at once.
    """
    root, paths, ignored = find_files(folder, videos, track, accept=is_tool_file)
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
    # A head that keeps still can make degrees pass for radians, but never the other way round.
    if any(file.pose_unit == "degrees" for file in files.values()):
        for video in [video for video, file in files.items() if file.pose_unit == "radians"]:
            files[video] = read_tool_file(root / paths[video], "degrees")
    return ToolFolder(next(iter(files.values())).tool, files, ignored)


def holds_tool_files(source: Path, track: str) -> bool:
    return source.is_dir() and bool(find_files(source, None, track, accept=is_tool_file)[1])


def find_files(
    folder: Path,
    videos: Sequence[str] | None,
    track: str,
    endings: Sequence[str] = TABLE_ENDINGS,
    accept: Callable[[Path], bool] = Path.is_file,
) -> tuple[Path, dict[str, str], list[str]]:
    """Return the folder searched, and within it each video's file and the files left over.

    Files are matched as a submission's are, at any depth. The tracks reuse each other's ids, so
    only a subfolder named after `track` is searched if there is one, and never the other track's.
    """
    if not folder.is_dir():
        raise BaselineError(f"{folder} is not a folder. Name the folder of the tool's files.")
    root = folder / track if (folder / track).is_dir() else folder
    names = sorted(
        path.relative_to(root).as_posix()
        for path in walk_folder(root)
        if path.suffix.lower() in endings
    )
    others = tuple(f"{other}/" for other in ("au", "emotion") if other != track)
    own = [name for name in names if not name.lower().startswith(others) and accept(root / name)]
    try:
        matched = match_names(own, videos, track)
    except Refused as refusal:
        raise BaselineError(str(refusal)) from None
    return root, matched, sorted(set(names) - set(matched.values()))


def is_tool_file(path: Path, bare_names: bool = True) -> bool:
    """Tell a tool's table from other text, such as the second file that OpenFace leaves.

    Without `bare_names`, columns such as AU1 alone do not make it py-feat's.
    """
    try:
        table = read_table(path, header_only=True)
        if not bare_names and is_like_libreface(table):
            return False
        tool = recognise(table)
    except NotAToolFile:
        return False
    return bare_names or tool.name != PY_FEAT.name or "facerectwidth" in table.keys
