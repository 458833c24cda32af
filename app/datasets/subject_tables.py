"""A track's subjects table, which grows as its splits are uploaded."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

from sqlalchemy import select

import scorer
from app.core.site import Db
from app.models.challenges import Track
from app.models.datasets import SubjectTable
from scorer import words

_SPLITS = ("train", "val", "test", "unsplit")


def subject_table(db: Db, track: Track | None) -> scorer.Subjects | None:
    content = db.scalar(select(SubjectTable.content).filter_by(track_id=track.id if track else 0))
    return scorer.Subjects(**content) if content else None


def keep_subject_table(db: Db, track: Track, subjects: scorer.Subjects) -> None:
    row = db.scalar(select(SubjectTable).filter_by(track_id=track.id))
    row = row or SubjectTable(track_id=track.id)
    row.content = asdict(subjects)
    db.add(row)


def joined(
    stored: scorer.Subjects | None,
    uploaded: scorer.Subjects | None,
    videos: Mapping[str, Sequence[str]],
    served: Iterable[str],
) -> scorer.Subjects | None:
    """Adds the stored rows that an uploaded table lacks. `videos` holds each split's ids.

    A row stays while its video is loaded. So do the rows of a split that the upload does not
    list, unless it is a whole table and their videos were never `served`. Rows that name no
    split get that of their video.
    """
    if not (stored and uploaded):
        return uploaded or stored
    split_of = {words(video): split for split, ids in videos.items() for video in ids}
    listed, held = set(map(words, uploaded.by_video)), set(map(words, served))

    def stays(split: str, video: str) -> bool:
        if words(video) in listed:
            return False
        is_needed = words(video) in held or not (uploaded.train and uploaded.test)
        return words(video) in split_of or (is_needed and not getattr(uploaded, split))

    rows = [
        (stored, split, v) for split in _SPLITS for v in getattr(stored, split) if stays(split, v)
    ]
    rows += [(uploaded, split, video) for split in _SPLITS for video in getattr(uploaded, split)]
    has_splits = any(split != "unsplit" for _, split, _ in rows)
    table = scorer.Subjects()
    for source, split, video in rows:
        place = split_of.get(words(video)) if has_splits and split == "unsplit" else split
        if place:
            getattr(table, place)[video] = getattr(source, split)[video]
            for name, cells in source.columns.items():
                table.columns.setdefault(name, {})[video] = cells.get(video, "")
    return table
