"""Looks for AUs in the wrong columns of FERA's wide arrays, as is done for its files."""

from collections.abc import Mapping
from typing import Any

from scorer.layouts.fera.misplaced import find_misplaced
from scorer.memory.shapes import as_array
from scorer.names import as_id
from scorer.problems import Findings
from scorer.rules.rules import Rules

REMEDY = (
    "Put AU k at index k - 1. If they are right as they are, pass a data frame that names the AUs."
)


def check_columns(given: Any, rules: Rules, videos: tuple[str, ...], above: float = 0) -> list[str]:
    """Refuses columns that are evidently misplaced, and gives a sentence for each lesser doubt.

    `given` has passed all other checks. A value counts as active if it is `above` this.
    """
    if rules.width <= len(rules.scored_columns) or not isinstance(given, Mapping):
        return []
    wanted = set(videos)
    arrays = {
        as_id(video): as_array(values)
        for video, values in given.items()
        if as_id(video) in wanted and not hasattr(values, "columns")
    }
    wide = {video: one > above for video, one in arrays.items() if one.shape[1:] == (rules.width,)}
    findings, sentences = Findings(), []
    for found in find_misplaced(wide, rules):
        found = found._replace(fault=found.fault._replace(remedy=REMEDY))
        if found.is_certain:
            found.add_to(findings)
        else:
            sentences.append(found.sentence())
    findings.refuse_if_any()
    return sentences
