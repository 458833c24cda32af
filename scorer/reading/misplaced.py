"""Spots AU columns that were evidently written to the wrong place."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scorer.problems import Fault, Findings
from scorer.protocol import AuProtocol

# How many more scored AUs another reading must fill. One video alone is weaker evidence.
CLEARLY_MORE = 3
CLEARLY_MORE_IN_ONE_VIDEO = 4


def report_misplaced(
    videos: Sequence[str], active: NDArray[np.bool_], protocol: AuProtocol, findings: Findings
) -> None:
    """`active` is videos x columns: whether that column is ever 1 in that video."""
    scored, count = protocol.scored_columns, len(protocol.aus)
    readings = {
        "shifted right by one": [at + 1 for at in scored if at + 1 < protocol.columns],
        "shifted left by one": [at - 1 for at in scored if at > 0],
        f"packed into columns 1 to {count}": list(range(count)),
    }
    choices = np.zeros((protocol.columns, 1 + len(readings)), np.int32)
    for choice, columns in enumerate([scored, *readings.values()]):
        choices[columns, choice] = 1
    filled, filled_overall = active @ choices, active.any(axis=0) @ choices
    best = 1 + int(filled_overall[1:].argmax())
    for choice, name in enumerate(readings, 1):
        gain = filled[:, choice] - filled[:, 0]
        if choice == best and filled_overall[choice] - filled_overall[0] >= CLEARLY_MORE:
            suspects = gain >= min(gain.max(), 0)
        elif gain.max() >= CLEARLY_MORE_IN_ONE_VIDEO:
            # Only among tidy videos, where one reading or another accounts for every active
            # column but two, such as speech. A system that marks many AUs does this by chance.
            if (active.sum(axis=1) - filled.max(axis=1) > 2).any():
                continue
            suspects = (gain >= CLEARLY_MORE_IN_ONE_VIDEO) & (filled.argmax(axis=1) == choice)
        else:
            continue
        if suspects.any():
            as_given, moved = active[suspects].any(axis=0) @ choices[:, [0, choice]]
            fault = Fault(
                "misplaced_columns",
                f"The columns look {name}: as written, {as_given} of the {count} scored AUs are"
                f" ever active, but {moved} would be if they were moved back",
                "Put AU k in column k, counting from 1 (index k - 1 in Python), or write only the"
                " scored columns under a header that names them.",
            )
            for at in np.flatnonzero(suspects).tolist():
                findings.add(fault, videos[at])
