"""Tries random histories for some minutes, and prints the first that breaks a rule.

Usage: python -m tests.app.rules.search MINUTES [OLD_RULE]
"""

import itertools
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.app.rules import old_rules
from tests.app.rules.machine import Histories
from tests.app.rules.world import World

BATCH = settings(
    max_examples=20,
    stateful_step_count=50,
    deadline=None,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)


def search(world, minutes):
    end = time.monotonic() + 60 * minutes
    for batch in itertools.count(1):
        number = time.time_ns()
        run_state_machine_as_test(seed(number)(lambda: Histories(world)), settings=BATCH)
        print(
            f"{batch * BATCH.max_examples} histories hold, the last with seed {number}.", flush=True
        )
        if time.monotonic() > end:
            return


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(World(Path(folder))) as world,
        pytest.MonkeyPatch.context() as patch,
    ):
        for name in sys.argv[2:]:
            getattr(old_rules, name)(patch)
        search(world, float(sys.argv[1]))
