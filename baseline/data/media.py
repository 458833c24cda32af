"""The clips that the baselines read: from a data set, or from single files."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import scorer
from baseline.errors import BaselineError
from baseline.video import Clip
from scorer.datasets.media import Recording


def clips_of(media: Mapping[str, Sequence[Recording]]) -> dict[str, Clip]:
    """Pick each id's video, or else its frames or its image. Sound alone makes no clip."""
    clips = {}
    for video, recordings in media.items():
        for each in reversed(recordings):
            paths = [path for path in each.files if scorer.is_video_file(path.name)]
            paths += [path.parent for path in each.frames.values()][:1]
            paths += [path for path in each.files if scorer.is_image_file(path.name)]
            is_shared = scorer.words(each.name) != scorer.words(video)
            if paths:
                clips[video] = Clip(paths[0], scorer.words(video)[-1] if is_shared else None)
    return clips


def by_id(paths: Iterable[Path]) -> dict[str, Path]:
    """Give each file its id, which is its stem."""
    videos: dict[str, Path] = {}
    for path in paths:
        if (other := videos.setdefault(path.stem, path)) != path:
            raise BaselineError(f"{other} and {path} have the same name. Rename or remove one.")
    return {video: videos[video] for video in checked_ids(list(videos))}


def checked_ids(videos: Sequence[str]) -> tuple[str, ...]:
    """Put ids from files' names in order, or refuse them."""
    try:
        if videos:
            scorer.check_ids(tuple(videos))
    except ValueError as error:
        raise BaselineError(f"{error} Rename the file.") from error
    return scorer.in_order(videos)
