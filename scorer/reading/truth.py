"""Reads labels. Their rows say which videos and frames are asked for."""

from collections.abc import Iterable, Sequence
from typing import Any

from scorer.data.truth import Truth
from scorer.limits import LABEL_LIMITS, MOST_FRAMES, too_much
from scorer.names import VideoIndex, as_ids, fera_id, id_in_cell, is_media_file, is_video_file
from scorer.problems import Fault, Findings, shortened
from scorer.reading.faults import missing_video
from scorer.reading.files import Budget
from scorer.reading.filling import finish, read_without_manifest
from scorer.reading.ids import VideoIds
from scorer.reading.misplaced import find_misplaced, unnamed_tables
from scorer.reading.origins import Schema
from scorer.reading.reader import Reader
from scorer.reading.subjects import as_subjects
from scorer.reading.views import recording_of, with_views
from scorer.rules.rules import Rules
from scorer.rules.tracks import Track, as_rules


def load_truth(
    track: Track,
    source: Any,
    subjects: Any = None,
    *,
    videos: Sequence[str] | None = None,
    breakdowns: Sequence[str] = (),
) -> Truth:
    """Reads labels in any form that predictions may take, or raises `Refused`.

    `track` is a preset's name, a rules file or `Rules`. Without `videos`, the ids come from the
    labels. `subjects` is a table, as a file or a data frame, or a dictionary by video. Without
    it, the only partition is "overall". `breakdowns` names further columns of that table, each of
    whose values then gets a score.

    >>> load_truth("abaw-va", {"a": [[0.1, 0.5], [-5, 0.4]]}).scored
    array([[ True, False],
           [ True, False]])
    """
    subjects = None if subjects is None else as_subjects(subjects)
    videos = None if videos is None else as_ids(videos)
    truth = read_truth(as_rules(track), source, videos, subjects.by_video if subjects else ())
    return truth.split_by(subjects, [breakdowns] if isinstance(breakdowns, str) else breakdowns)


def read_truth(
    rules: Rules, source: Any, videos: Sequence[str] | None = None, views: Iterable[str] = ()
) -> Truth:
    """Reads the labels of `videos`, or of all.

    Under `rules.views`, the ids in `views` and those of media files may share another's labels.
    """
    schema, findings, sought = Schema(rules, is_truth=True), Findings(), videos
    if videos is not None and rules.views:
        sought = list(dict.fromkeys([*videos, *filter(None, map(recording_of, videos))]))
    reader = Reader(VideoIds(sought), {}, Budget(LABEL_LIMITS, beside_media=True))
    grid = read_without_manifest(reader, source, schema, findings)
    if grid:
        finish(reader, [grid], findings)
        for suspicion in find_misplaced({} if findings else unnamed_tables(grid), rules):
            suspicion.add_to(findings)
    elif reader.has_data or len(reader.origins) == 1:
        reader.report(findings)

    labelled = grid.manifest.videos if grid else ()
    sources = {video: video for video in labelled}
    media = [file.path for file in reader.files if is_media_file(file.path)]
    if rules.views:
        sources = with_views(labelled, videos or [*views, *map(id_in_cell, media)])
    expected = (
        _unlabelled_videos(media, labelled)
        if videos is None and rules.file_suffix
        else videos or ()
    )
    faulty = {origin.video for origin in reader.origins if origin.faults}
    absent = [video for video in expected if video not in sources and video not in faulty]
    if absent and (grid or not findings):
        reader.report_missing(absent, missing_video(schema, absent[0]), findings)
    elif not grid and not findings:
        fault = Fault(
            "no_labels", "No label files were found", missing_video(schema, "clip_01").remedy
        )
        reader.report_missing([], fault, findings)
    findings.refuse_if_any()
    assert grid

    truth = Truth(grid.manifest, grid.values)
    if videos is not None:
        sources = {video: sources[video] for video in videos}
    if sources != {video: video for video in labelled}:
        if (
            sum(grid.manifest.frame_counts.get(video, 0) for video in sources.values())
            > MOST_FRAMES
        ):
            raise too_much(MOST_FRAMES, "frames")
        truth = truth.pick(sources)
    return Truth(truth.manifest, truth.raw, ignored=list(map(shortened, reader.ignored())))


def _unlabelled_videos(media: Sequence[str], labelled: Sequence[str]) -> list[str]:
    """Lists the video files that have FERA's ids but no labels, which must not be ignored."""
    index = VideoIndex(labelled)
    filmed = (fera_id(id_in_cell(path)) for path in media if is_video_file(path))
    return sorted({video for video in filmed if video and not index.find(video)[0]})
