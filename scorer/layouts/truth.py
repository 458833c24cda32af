"""Reads labels in any layout. Their rows say which videos and frames are asked for."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.data.manifest import Manifest
from scorer.data.truth import Truth
from scorer.layouts.faults import MISSING_TARGETS, missing_video
from scorer.layouts.grid import Grid
from scorer.layouts.header import usual_header
from scorer.layouts.job import Rows, Wanted
from scorer.layouts.places import frames_in, row_keys
from scorer.layouts.reader import Reader, holds_confidences
from scorer.layouts.video_names import UNKNOWN, VideoNames
from scorer.layouts.views import recording_of, with_views
from scorer.limits import MOST_FRAMES, too_much
from scorer.names import in_order
from scorer.problems import Fault, Findings, shortened
from scorer.reading.files import Budget, InputFile
from scorer.reading.matching import check_label_ids
from scorer.rules.rules import Rules


def read_truth(
    rules: Rules,
    files: Sequence[InputFile],
    budget: Budget,
    videos: Sequence[str] | None,
    views: Sequence[str],
) -> Truth:
    """Reads the labels of `videos`, or of all. `views` are ids that may share another's labels."""
    wanted, findings, sought = Wanted(rules, is_truth=True), Findings(), videos
    if videos is not None and rules.views:
        sought = list(dict.fromkeys([*videos, *filter(None, map(recording_of, videos))]))
    names = VideoNames(sought)
    marked = {file.path for file in files if holds_confidences(file, wanted, names)}
    reader = Reader([f for f in files if f.path not in marked], wanted, names, budget, findings)
    with findings.kept_in_refusals():
        blocks = _all_rows(reader)
    labelled, keys = _lay_out(blocks, names.ids, wanted, findings)
    if not labelled:
        if reader.is_lone_file:
            findings.update(reader.stray_findings)
        findings.refuse_if_any()
        remedy = f"Give each video a text file, or all one table headed {usual_header(wanted)}."
        fault = Fault(
            "no_labels", "No label files were found", " ".join([remedy, *reader.remarks()])
        )
        raise fault.refusal()
    check_label_ids(labelled)

    grid = Grid(wanted, labelled, keys, findings)
    while blocks:
        grid.add(blocks.pop())
    if not reader.has_faulty_table:
        grid.report_gaps(reader.faulty_videos)
    sources = {video: video for video in labelled}
    if rules.views:
        sources = with_views(labelled, views if videos is None else videos)
    if videos is not None:
        sources = {video: sources[video] for video in videos if video in sources}
        absent = [v for v in videos if v not in sources and v not in reader.faulty_videos]
        for video in absent:
            findings.add(missing_video(wanted, absent[0], reader.remarks()), video)
    findings.refuse_if_any()
    ignored = sorted(map(shortened, [*reader.ignored, *marked]))
    return _truth(grid, sources, ignored)


def _all_rows(reader: Reader) -> list[Rows]:
    """Keeps every row, with a frame number and in little memory."""
    wanted, blocks = reader.job.wanted, []
    first_frame = 0 if wanted.rules.frame_seconds else 1
    counts = np.zeros(len(wanted.names), np.int64)
    path, position = None, 0
    for rows in reader.rows():
        counts[rows.targets] += np.count_nonzero(rows.videos != UNKNOWN)
        if counts.max() > MOST_FRAMES:
            raise too_much(MOST_FRAMES, "frames")
        if rows.path != path:
            path, position = rows.path, first_frame
        frames = rows.frames
        if frames is None:
            frames = np.arange(position, position + len(rows.lines), dtype=np.int32)
            position += len(frames)
        blocks.append(rows._replace(frames=frames, values=list(map(_compact, rows.values))))
    return blocks


def _compact(values: NDArray[Any]) -> NDArray[Any]:
    if len(values) < 100 or values.dtype == np.int8 or not (np.abs(values) < 128).all():
        return values
    small = values.astype(np.int8)
    return small if np.array_equal(small, values) else values


def _lay_out(
    blocks: list[Rows], ids: Sequence[str], wanted: Wanted, findings: Findings
) -> tuple[tuple[str, ...], NDArray[np.int64]]:
    """Returns the labelled videos in order and their rows' keys, and renumbers the blocks to suit.

    The blocks end up reversed, so that they can be taken from the end and let go of one by one.
    """
    first = wanted.required[0]
    leading = [rows for rows in blocks if first in rows.targets]
    has_first, has_any = _videos_in(leading, len(ids)), _videos_in(blocks, len(ids))
    for video in np.flatnonzero(has_any & ~has_first).tolist():
        findings.add(MISSING_TARGETS, ids[video], wanted.names[first])
    labelled = in_order(ids[video] for video in np.flatnonzero(has_first).tolist())
    if not labelled:
        return (), np.empty(0, np.int64)
    place = {video: number for number, video in enumerate(labelled)}
    renumbered = np.array([place.get(video, UNKNOWN) for video in ids] + [UNKNOWN], np.int32)
    for rows in blocks:
        renumbered.take(rows.videos, out=rows.videos)
    blocks.reverse()
    videos = np.concatenate([rows.videos for rows in leading])
    keys = row_keys(videos, np.concatenate([r.frames for r in leading if r.frames is not None]))
    keys = keys[videos != UNKNOWN]
    keys.sort(kind="stable")
    return labelled, keys[np.diff(keys, prepend=-1) > 0]


def _videos_in(blocks: Iterable[Rows], count: int) -> NDArray[np.bool_]:
    occurs = np.zeros(count + 1, np.bool_)  # the last is for unknown videos
    for rows in blocks:
        occurs[rows.videos] = True
    return occurs[:-1]


def _truth(grid: Grid, sources: dict[str, str], ignored: list[str]) -> Truth:
    """Makes the truth in which each video has the labels of its source."""
    rules, videos = grid.wanted.rules, in_order(sources)
    values, keys, bounds = grid.values, grid.places.keys, grid.places.bounds
    frames = np.diff(bounds)
    if videos != grid.videos:
        place = {video: number for number, video in enumerate(grid.videos)}
        taken = [place[sources[video]] for video in videos]
        frames = frames[taken]
        if frames.sum() > MOST_FRAMES:
            raise too_much(MOST_FRAMES, "frames")
        rows = np.concatenate([np.arange(*bounds[at : at + 2]) for at in taken])
        values, keys = values[:, rows], keys[rows]
    if rules.unit == "video":
        return Truth(Manifest(rules, videos), values, ignored=ignored)
    manifest = Manifest.numbered(rules, videos, tuple(frames.tolist()), frames_in(keys))
    return Truth(manifest, values, ignored=ignored)
