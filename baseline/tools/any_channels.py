"""Reading `--channels`: a tool's files, a plain table for each video, or one table for all."""

from collections.abc import Sequence
from pathlib import Path

import scorer
from baseline.channels import Channels
from baseline.errors import BaselineError
from baseline.settings import PoseUnit
from baseline.tools.folder import find_files, is_tool_file, read_tool_folder
from baseline.tools.plain import read_plain_file, read_plain_table

_ENDINGS = (*scorer.TABLE_ENDINGS, ".npy")


def read_channels(
    source: Path, videos: Sequence[str], track: str, pose_unit: PoseUnit | None = None
) -> tuple[dict[str, Channels], list[str]]:
    """Return each video's channels, and notes for the user. Every fault is raised at once."""
    if source.is_file():
        table = {scorer.words(video): own for video, own in read_plain_table(source).items()}
        _require_all(source, "rows", [v for v in videos if scorer.words(v) not in table])
        return {video: table[scorer.words(video)] for video in videos}, []
    if _holds_whole_tool_files(source, track):
        read = read_tool_folder(source, videos, track, pose_unit)
        return read.channels, [f"the channels are {read.tool.name}'s", *read.notes]
    root, names, ignored = find_files(source, videos, track, _ENDINGS)
    _require_all(root, "file", [video for video in videos if video not in names])
    channels, problems = {}, []
    for video, name in names.items():
        try:
            channels[video] = read_plain_file(root / name)
        except BaselineError as error:
            problems.append(str(error))
    if problems:
        raise BaselineError("\n".join(problems))
    return channels, [f"files ignored: {scorer.listed(ignored)}"] if ignored else []


def videos_in(source: Path, track: str) -> list[str]:
    """List the videos that the files are for."""
    if source.is_file():
        return list(scorer.in_order(read_plain_table(source)))
    if _holds_whole_tool_files(source, track):
        return list(find_files(source, None, track, accept=is_tool_file)[1])
    return list(find_files(source, None, track, _ENDINGS)[1])


def _holds_whole_tool_files(folder: Path, track: str) -> bool:
    """Tell a tool's own files from plain tables that merely have columns such as AU1."""

    def accept(path: Path) -> bool:
        return is_tool_file(path, bare_names=False)

    return bool(find_files(folder, None, track, accept=accept)[1])


def _require_all(source: Path, what: str, absent: Sequence[str]) -> None:
    if absent:
        raise BaselineError(
            f"{source} has no {what} for {scorer.listed(absent, 20)}. "
            "Every training and test video needs its channels, under its id."
        )
