"""The rules hold together after every step of a random history. `search.py` tries many more."""

from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.stateful import run_state_machine_as_test

from app.submissions import choices
from tests.app.rules import old_rules
from tests.app.rules.machine import Histories
from tests.app.rules.world import World


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    with closing(World(tmp_path_factory.mktemp("rules"))) as world:
        yield world


def test_random_histories(world):
    quick = settings(
        max_examples=6, stateful_step_count=15, suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(lambda: Histories(world), settings=quick)


def replay(world, history):
    machine = Histories(world)
    machine.set_up({}, {})
    for step, *arguments in history:
        getattr(machine, step)(*arguments)
        machine.the_rules_hold()


SUBMIT = "submit", "ann", "first"


def test_a_label_fix_does_not_part_two_small_sets_with_the_same_labels(world):
    fixes = [("fix_labels", "second")] * 2
    replay(world, [SUBMIT, ("give_up", "ann", "first"), ("wait", 72), *fixes])


FOUND = {
    old_rules.an_extension_hides_the_board: (
        "A visitor and the organiser disagree",
        [
            ("edit", "first", {"feedback": "none"}),
            ("close", "first"),
            ("publish", "first", True),
            ("extend", "ann", 6),
        ],
    ),
    old_rules.an_extension_is_spent_only_after_the_deadline: (
        "cannot use a granted attempt",
        [("edit", "first", {"attempts": 1}), ("extend", "ann", 6), SUBMIT, SUBMIT],
    ),
    old_rules.the_daily_limit_holds_for_granted_attempts: (
        "cannot use a granted attempt",
        [("edit", "first", {"attempts_per_day": 1}), SUBMIT, ("grant", "ann", "first")],
    ),
    old_rules.every_later_phase_limits_the_team: (
        "A later size overrides",
        [("edit", "second", {"team_size": 1}), ("team_up", "ann", "bob", False)],
    ),
    old_rules.withdrawing_ends_a_disqualification: (
        "A disqualification is gone",
        [SUBMIT, ("disqualify_or_reinstate", 0)],
    ),
}


def test_the_machine_fails_if_a_withdrawal_after_the_close_frees_a_choice(world, monkeypatch):
    history = [("edit", "first", {"attempts": 3, "ranking": "last"}), *[SUBMIT] * 3]
    history += [("close", "first"), ("withdraw", 0, True, False)]
    replay(world, history)
    as_written = choices._chosen
    monkeypatch.setattr(choices, "_chosen", lambda round_, rows, _: as_written(round_, rows, False))
    with pytest.raises(AssertionError, match="A choice has changed"):
        replay(world, history)


@pytest.mark.parametrize("put_back", old_rules.OLD_RULES)
def test_the_machine_fails_with_an_old_rule_put_back(world, monkeypatch, put_back):
    finding, history = FOUND[put_back]
    replay(world, history)
    put_back(monkeypatch)
    with pytest.raises(AssertionError, match=finding):
        replay(world, history)
