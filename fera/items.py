"""Lists a downloaded track as one table, for a data loader."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

import scorer
from scorer.datasets.media import Recording, match_media


def item_table(folder: Path, splits: Mapping[str, scorer.Truth | scorer.Manifest]) -> Any:
    """Gives a row for each clip or frame in a track's folder. A manifest's rows have no labels."""
    tables = []
    for split, known in splits.items():
        table = known.to_frame()
        table["path"], table["split"] = _paths(folder / split, table), split
        tables.append(table)
    table = pd.concat(tables, ignore_index=True)
    keys = [key for key in ("video", "frame") if key in table]
    labels = [name for name in table if name not in (*keys, "path", "subject", "split")]
    return table.reindex(columns=[*keys, "path", *labels, "subject", "split"])


def _paths(folder: Path, table: Any) -> list[str | None]:
    """Gives each row its frame's image if there are such images, and otherwise its video."""
    files = scorer.walk_folder(folder) if folder.is_dir() else []
    media = [path for path in files if scorer.is_media_file(path.name)]
    found, _ = match_media(media, [], table["video"].unique().tolist(), scorer.Findings())
    whole = {video: _main_file(recordings) for video, recordings in found.items()}
    images = {
        (video, int(number)): str(path)
        for video, recordings in found.items()
        for recording in recordings
        for number, path in recording.frames.items()
    }
    frames = table["frame"] if "frame" in table else [-1] * len(table)
    rows = zip(table["video"], frames, strict=True)
    return [images.get(row) or whole.get(row[0]) for row in rows]


def _main_file(recordings: list[Recording]) -> str | None:
    """Prefers a video or an image to sound, and any file to a folder of frames."""
    files = [path for recording in recordings for path in recording.files]
    files.sort(key=lambda path: scorer.is_audio_file(path.name))
    folders = [next(iter(one.frames.values())).parent for one in recordings if one.frames]
    return next(map(str, [*files, *folders]), None)
