"""Finding a split's videos, still images or folders of frames."""

from collections.abc import Iterable
from pathlib import Path

import scorer
from baseline.errors import BaselineError
from baseline.video import Clip

SIDES = ("left", "right")
_LABEL_ENDINGS = (*scorer.TABLE_ENDINGS, ".json", ".npy", ".npz")


def find_media(folder: Path, by_frame: bool) -> tuple[dict[str, Path], tuple[str, ...]]:
    """Find the media at any depth, by id and in order. Also name the files of no known kind.

    In a track by frame, a folder of numbered images is one video. In a track by video, each image
    is one, unless there are videos too.
    """
    videos, images, others = [], [], []
    for path in sorted(folder.rglob("*")):
        if path.is_dir() or any(part.startswith(".") for part in path.relative_to(folder).parts):
            continue
        if scorer.is_video_file(path.name):
            videos.append(path)
        elif scorer.is_image_file(path.name):
            images.append(path)
        elif path.suffix.lower() not in _LABEL_ENDINGS:
            others.append(path)
    if by_frame:
        filmed = {path.stem for path in videos}
        folders = {path.parent for path in images if path.stem.isdecimal()} - {folder}
        videos += sorted(path for path in folders if path.name not in filmed)
        others += [path for path in images if path.parent not in folders]
    elif videos:
        others += images
    else:
        videos = images
    return by_id(videos), tuple(path.name for path in others)


def by_id(paths: Iterable[Path]) -> dict[str, Path]:
    """Give each path its id, which is a file's stem or a folder's name."""
    videos: dict[str, Path] = {}
    for path in paths:
        other = videos.setdefault(path.name if path.is_dir() else path.stem, path)
        if other != path:
            raise BaselineError(f"{other} and {path} have the same name. Rename or remove one.")
    try:
        if videos:
            scorer.check_ids(tuple(videos))
    except ValueError as error:
        raise BaselineError(f"{error} Rename the file.") from error
    return {video: videos[video] for video in scorer.in_order(videos)}


def clips_for(ids: Iterable[str], media: dict[str, Path]) -> dict[str, Clip]:
    """Match ids to media where they can be. `X_left` and `X_right` are two people in video X."""
    paths = {scorer.words(video): path for video, path in media.items()}
    clips = {}
    for video in ids:
        words = scorer.words(video)
        if words in paths:
            clips[video] = Clip(paths[words])
        elif words[-1] in SIDES and words[:-1] in paths:
            clips[video] = Clip(paths[words[:-1]], side=words[-1])
    return clips
