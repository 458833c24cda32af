"""Fills a grid with a reader's rows. Without a manifest, it makes one from the rows."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from scorer.data.frame_numbers import Runs
from scorer.data.manifest import Manifest, check_ids
from scorer.limits import MOST_EVENT_ROWS, MOST_FRAMES, too_much
from scorer.names import words
from scorer.problems import Fault, Findings, counted, quoted
from scorer.reading import faults, fera
from scorer.reading.events import TOO_MANY, grid_for
from scorer.reading.grid import Grid
from scorer.reading.ids import UNKNOWN
from scorer.reading.origins import Origin, Schema
from scorer.reading.reader import Reader
from scorer.reading.row_index import FRAME_BITS, row_keys, run_starts
from scorer.reading.rows import Rows

MOST_UNRELATED = 5
BAD_IDS = Fault("bad_video_id", "The videos' ids cannot be used", "Rename the videos.")


def finish(reader: Reader, grids: Sequence[Grid], findings: Findings) -> None:
    """Adds the faults that show only when everything has been read."""
    manifest = grids[0].manifest
    _check_origins(reader, manifest)
    excused = reader.report(findings)
    if excused is None:
        return
    for grid in grids:
        if absent := grid.report_gaps(excused):
            schema = (
                grid.schema
                if grid is not grids[0]
                else Schema(manifest.rules, grid.schema.is_truth)
            )
            reader.report_missing(absent, faults.missing_video(schema, absent[0]), findings)


def _check_origins(reader: Reader, manifest: Manifest) -> None:
    rules = manifest.rules
    for origin in reader.origins:
        count, video = origin.rows_in_order, origin.video or ""
        frames = 1 if rules.unit == "video" else manifest.frame_counts.get(video, count)
        if count is None or count == frames or origin.faults or frames is None or rules.has_events:
            continue
        if (rules.unit, rules.values) == ("video", "class"):
            origin.report(faults.several_words(origin.schema), counted(count, "row"))
            continue
        detail = f"{counted(count, 'row')} for {counted(frames, rules.unit)}"
        if count == frames + 1 and origin.is_text and 1 < len(rules.targets) < 4:
            detail += "; the first may be a heading that only numbers the columns"
        origin.report(faults.WRONG_ROWS, detail)
    runs = zip(manifest.videos, manifest.runs or (), strict=False)
    reader.other_columns.check({video: (own[0][0], own[-1][1]) for video, own in runs})


class DuplicateCheck:
    """Refuses a second file or key for the same video and target."""

    def __init__(self) -> None:
        self._owners: dict[object, Origin] = {}

    def check(self, rows: Rows) -> Rows:
        if rows.columns.ids and not rows.origins[0].is_video_certain:
            return rows
        start, target = 0, rows.targets[0] if len(rows.targets) == 1 else None
        videos = np.maximum.reduceat(rows.videos, np.cumsum(rows.counts) - rows.counts).tolist()
        for origin, count, video in zip(rows.origins, rows.counts, videos, strict=True):
            owner = self._owners.setdefault((video, target, origin.schema), origin)
            if owner is not origin and video != UNKNOWN:
                if not origin.faults:
                    origin.report(fera.DUPLICATE, f"{quoted(owner.name)} and {quoted(origin.name)}")
                rows.videos[start : start + count] = UNKNOWN
            start += count
        return rows


def keep_rows(rows: Iterable[Rows]) -> list[Rows]:
    """Keeps all rows compactly, since the manifest can be made only once all are read."""
    kept, counts = [], dict[int, int]()
    for block in rows:
        known = int(np.count_nonzero(block.videos != UNKNOWN))
        counts[block.targets[0]] = counts.get(block.targets[0], 0) + known
        if counts[block.targets[0]] > MOST_FRAMES:
            raise too_much(MOST_FRAMES, "frames")
        if block.columns.schema.rules.has_events and counts[block.targets[0]] > MOST_EVENT_ROWS:
            raise TOO_MANY.refusal()
        values = block.values
        if values.dtype == np.float64 and (np.abs(values) < 128).all():
            small = values.astype(np.int8)
            block.values = small if np.array_equal(small, values) else values
        kept.append(block)
    return kept


def manifest_of(kept: list[Rows], names: Sequence[str], schema: Schema) -> Manifest | None:
    """Makes the manifest that asks for just these rows, and numbers their videos as it does."""
    rules, occurs = schema.rules, np.zeros(len(names) + 1, np.bool_)
    for rows in kept:
        occurs[rows.videos] = True
    keys = list(map(words, names))
    spellings = {keys[at]: names[at] for at in np.flatnonzero(occurs[:-1])[::-1].tolist()}
    numbers = {key: number for number, key in enumerate(sorted(spellings))}
    videos = tuple(spellings[key] for key in numbers)
    if not videos:
        return None
    try:
        check_ids(videos)
    except ValueError as error:
        raise BAD_IDS.refusal(str(error).rstrip(".")) from error
    renumbered = np.array([*(numbers.get(key, UNKNOWN) for key in keys), UNKNOWN], np.int32)
    for rows in kept:
        rows.videos = renumbered.take(rows.videos)
        if rules.unit == "frame" and not rows.is_numbered:
            rows.frames = rows.frames + np.int32(0 if rules.frame_seconds else 1)
            rows.is_numbered = True
    if rules.unit == "video":
        return Manifest(rules, videos)
    runs = _runs_of(kept, len(videos))
    frames = tuple(sum(last - first + 1 for first, last in own) for own in runs)
    if sum(frames) > MOST_FRAMES:
        raise too_much(MOST_FRAMES, "frames")
    return Manifest(rules, videos, frames, runs)


def _runs_of(kept: list[Rows], videos: int) -> tuple[Runs, ...]:
    """Gives each video's stretches of frames that any of the rows have."""
    firsts, lasts = (np.concatenate(ends) for ends in zip(*map(_run_ends, kept), strict=True))
    firsts, lasts = np.sort(firsts[firsts >= 0]), np.sort(lasts[lasts >= 0])
    # With starts and ends sorted, a stretch ends wherever the next start lies past every end so
    # far.
    is_gap = firsts[1:] > lasts[:-1] + 1
    firsts, lasts = firsts[np.append(True, is_gap)], lasts[np.append(is_gap, True)]
    bounds = (firsts >> FRAME_BITS).searchsorted(np.arange(videos + 1)).tolist()
    frame = 2**FRAME_BITS - 1
    runs = list(zip((firsts & frame).tolist(), (lasts & frame).tolist(), strict=True))
    return tuple(tuple(runs[start:end]) for start, end in pairwise(bounds))


def _run_ends(rows: Rows) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    is_start = run_starts(rows.videos, rows.frames)
    first, last = is_start[:-1], is_start[1:]
    return (
        row_keys(rows.videos[first], rows.frames[first]),
        row_keys(rows.videos[last], rows.frames[last]),
    )


def _without_unrelated_files(kept: list[Rows], origins: Sequence[Origin]) -> list[Rows]:
    """Beside a table of many videos, ignores a few files that are not named as FERA's are."""
    unrelated = [
        origin for origin in origins if origin.video is not None and not origin.is_video_certain
    ]
    if len(unrelated) > MOST_UNRELATED or not any(
        origin.is_used and origin.video is None for origin in origins
    ):
        return kept
    for origin in unrelated:
        origin.video, origin.is_used = None, False
    return [rows for rows in kept if all(origin.is_used for origin in rows.origins)]


def read_without_manifest(
    reader: Reader, given: object, schema: Schema, findings: Findings
) -> Grid | None:
    """Fills a grid whose manifest the rows themselves make. Gives None if there are no rows."""
    with findings.kept_in_refusals(reader.report):
        kept = keep_rows(map(DuplicateCheck().check, reader.rows(given, schema)))
    if schema.rules.file_suffix:
        kept = _without_unrelated_files(kept, reader.origins)
    manifest = manifest_of(kept, reader.ids.names(), schema)
    if manifest is None:
        return None
    findings.videos = len(manifest.videos)
    grid = grid_for(schema, manifest, findings)
    kept.reverse()
    while kept:
        grid.add(kept.pop())
    return grid
