"""A track's subjects table, which grows as its splits are uploaded."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from sqlalchemy import select

import scorer
from app.core.site import Db
from app.core.tables import Json
from app.models.challenges import Track
from app.models.datasets import SubjectTable
from scorer import words

_SPLITS = ("train", "val", "test", "unsplit")
_SERVED = "served"


def subject_table(db: Db, track: Track | None) -> scorer.Subjects | None:
    content = {key: rows for key, rows in _content(db, track).items() if key != _SERVED}
    return scorer.Subjects(**content) if content else None


def served_people(db: Db, track: Track | None) -> dict[str, str]:
    """Gives the subjects of the videos that were served and have gone, by each video's mark."""
    return dict(_content(db, track).get(_SERVED, {}))


def _content(db: Db, track: Track | None) -> Json:
    query = select(SubjectTable.content).filter_by(track_id=track.id if track else 0)
    return db.scalar(query) or {}


def keep_subject_table(
    db: Db, track: Track, subjects: scorer.Subjects | None, served: Mapping[str, str]
) -> None:
    row = db.scalar(select(SubjectTable).filter_by(track_id=track.id))
    row = row or SubjectTable(track_id=track.id)
    row.content = (asdict(subjects) if subjects else {}) | {_SERVED: dict(served)}
    db.add(row)


def joined(
    stored: scorer.Subjects | None,
    uploaded: scorer.Subjects | None,
    videos: Mapping[str, Sequence[str]],
) -> scorer.Subjects | None:
    """Adds the stored rows that an uploaded table lacks. `videos` holds each split's ids.

    A row stays while its video is loaded. So do the rows of a split that the upload does not
    list, unless it is a whole table. Rows that name no split get that of their video.
    """
    if not (stored and uploaded):
        return uploaded or stored
    split_of = {words(video): split for split, ids in videos.items() for video in ids}
    listed, is_whole = set(map(words, uploaded.by_video)), bool(uploaded.train and uploaded.test)

    def stays(split: str, video: str) -> bool:
        if words(video) in listed:
            return False
        return words(video) in split_of or not (is_whole or getattr(uploaded, split))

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
