"""Spots AU columns that seem to be in the wrong place, in tables that have no header to say."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scorer.problems import Fault, Findings
from scorer.reading.grid import Grid
from scorer.rules.rules import Rules

# How many more scored AUs must be in use once the columns are moved back. A single video is weaker
# evidence.
CLEARLY_MORE = 3
CLEARLY_MORE_IN_ONE_VIDEO = 4
# Above this share of frames, activity in a column is never taken for noise.
MOST_NOISE = 0.05
REMEDY = (
    "Put AU k in column k, counting from 1 (index k - 1 in Python), or name the AUs in a header."
)


class Misplacement(NamedTuple):
    """One way to misplace columns: where the scored AUs and the masks' columns then lie."""

    name: str
    scored: list[int]
    masks: list[int]


class Suspicion(NamedTuple):
    fault: Fault
    videos: list[str]
    is_certain: bool

    def add_to(self, findings: Findings) -> None:
        for video in self.videos:
            findings.add(self.fault, video)

    def sentence(self, all_videos: int) -> str:
        findings = Findings(all_videos)
        self.add_to(findings)
        return findings.problems()[0].message


def unnamed_tables(grid: Grid) -> dict[str, NDArray[np.bool_]]:
    """Gives frames x columns for the videos whose AUs were told only by their order."""
    rules, manifest = grid.schema.rules, grid.manifest
    if not grid.unnamed or grid.schema.is_confidences:
        return {}
    active = rules.kind.from_labels(grid.values)
    if rules.missing is not None:
        active = active & (grid.values != rules.missing)
    if not _has_others(active.any(axis=1), rules):
        return {}
    videos = [manifest.videos[number] for number in sorted(grid.unnamed)]
    return {video: active[:, manifest.spans[video]].T for video in videos}


def _has_others(is_ever_active: Any, rules: Rules) -> bool:
    expected = rules.scored_columns + [mask.when - 1 for mask in rules.masks]
    return bool(np.delete(is_ever_active, expected).any())


def find_misplaced(tables: Mapping[str, NDArray[np.bool_]], rules: Rules) -> Iterator[Suspicion]:
    """Yields each way of moving the columns that puts clearly more of the scored AUs in use."""
    if not tables:
        return
    scored = rules.scored_columns
    videos, frames = np.array(list(tables), object), np.array(list(map(len, tables.values())))
    counts = np.array([table.sum(axis=0, dtype=np.int32) for table in tables.values()])
    if not _has_others(counts.any(axis=0), rules):
        return
    # Most columns are unused, so the median one shows how much noise there is.
    noise = min(float(np.median(counts.sum(axis=0))) / frames.sum(), MOST_NOISE)
    used = _above_noise(counts, noise * frames[:, None])
    used_overall = _above_noise(counts.sum(axis=0), noise * frames.sum())

    ways = _misplacements(rules)
    as_written = used[:, scored].sum(axis=1)
    moved = np.array([used[:, way.scored].sum(axis=1) for way in ways])
    best = max(ways, key=lambda way: used_overall[way.scored].sum())
    # A system that marks many unscored AUs gains by chance in some video or other.
    unexplained = used.sum(axis=1) - np.maximum(as_written, moved.max(axis=0))
    is_tidy = unexplained <= 2
    for way, filled in zip(ways, moved, strict=True):
        gain = filled - as_written
        if way is best and _fits_overall(used_overall, way, scored):
            suspects, shown = gain >= min(gain.max(), 0), used_overall
        else:
            suspects = is_tidy & (gain >= CLEARLY_MORE_IN_ONE_VIDEO) & (filled == moved.max(axis=0))
            if not suspects.any() or is_tidy.mean() < 0.9:
                continue
            shown = used[suspects].any(axis=0)
        is_certain = _is_beyond_doubt(counts[suspects].any(axis=0), way, scored)
        yield Suspicion(_fault(shown, way, scored), videos[suspects].tolist(), is_certain)


def _misplacements(rules: Rules) -> list[Misplacement]:
    scored, masks = rules.scored_columns, [mask.when - 1 for mask in rules.masks]

    def shifted(name: str, step: int) -> Misplacement:
        inside = [at + step for at in scored if 0 <= at + step < rules.columns]
        return Misplacement(name, inside, masks + [(at + step) % rules.columns for at in masks])

    packed = Misplacement(f"packed into columns 1 to {len(scored)}", [*range(len(scored))], masks)
    return [shifted("shifted right by one", 1), shifted("shifted left by one", -1), packed]


def _above_noise(counts: NDArray[np.int32], expected: NDArray[np.float64]) -> NDArray[np.bool_]:
    return np.asarray(counts > expected + 4 * np.sqrt(expected))


def _fits_overall(used: NDArray[np.bool_], way: Misplacement, scored: list[int]) -> bool:
    filled = used[way.scored].sum()
    return bool(filled - used[scored].sum() >= CLEARLY_MORE and 2 * filled >= used.sum())


def _is_beyond_doubt(active: NDArray[np.bool_], way: Misplacement, scored: list[int]) -> bool:
    """Says whether nearly every scored AU is in the other place, and nothing else is active."""
    filled = active[way.scored].sum()
    is_alone = not np.delete(active, way.scored + way.masks).any()
    is_nearly_all = 6 * filled >= 5 * len(scored)
    return bool(is_alone and is_nearly_all and filled - active[scored].sum() > CLEARLY_MORE)


def _fault(used: NDArray[np.bool_], way: Misplacement, scored: list[int]) -> Fault:
    cause = (
        f"The columns look {way.name}: as written, {used[scored].sum()} of the {len(scored)} scored"
        f" AUs are in use, but {used[way.scored].sum()} would be if they were moved back"
    )
    return Fault("misplaced_columns", cause, REMEDY)
