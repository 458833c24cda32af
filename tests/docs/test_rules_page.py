"""The manual lists every preset, metric and key of the rules."""

from dataclasses import fields

import pytest

import scorer
from tests.support import ROOT


def missing_from(page, names):
    text = (ROOT / page).read_text("utf-8")
    return [name for name in names if f"`{name}`" not in text]


@pytest.mark.parametrize("page", ["README.md", "docs/rules.md"])
def test_every_preset_is_listed(page):
    assert missing_from(page, scorer.presets()) == []


def test_every_metric_and_key_is_listed():
    # These two are filled in, and never typed.
    keys = {key.name for key in fields(scorer.Rules)} - {"track", "metric_info"}
    assert missing_from("docs/rules.md", [*keys, *(each.name for each in scorer.METRICS)]) == []
