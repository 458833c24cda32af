import json

import pytest

import scorer
from tests.scorer.stored import RESULTS

LEVELS = ["score", "classes", "everything"]


def numbers_in(value, key=""):
    if isinstance(value, dict):
        for name, item in value.items():
            yield from numbers_in(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from numbers_in(item, key)
    elif isinstance(value, float):
        yield key, value


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("name", RESULTS)
def test_nothing_is_finer_than_the_stated_rounding(name, level):
    result = RESULTS[name]
    shown = scorer.disclosed(result, level)
    assert shown["score"] == pytest.approx(result["score"], abs=5e-5)
    assert shown["interval"] == pytest.approx(result["interval"], abs=5.1e-3)
    for key, number in numbers_in(shown):
        assert number == round(number, 2 if key == "interval" else 4)
    assert scorer.disclosed(shown, level) == shown


def test_each_level_shows_its_own_part():
    result = RESULTS["emotion"]
    score, classes, everything = (scorer.disclosed(result, level) for level in LEVELS)
    assert (score["partitions"], score["notes"], score["details"]) == ({}, [], [])
    overall = classes["partitions"]["overall"]
    assert set(overall) == {"title", "breakdown", "videos", "score", "classes"}
    assert set(overall["classes"]["joy"]) == {"score"}
    assert classes["notes"] == result["notes"] != []
    matrix = result["partitions"]["overall"]["confusion"]
    assert everything["partitions"]["overall"]["confusion"] == matrix


def test_2afc_and_its_notes_come_only_with_everything():
    result = RESULTS["au"]
    assert "afc" not in json.dumps(scorer.disclosed(result, "classes")).lower()
    everything = scorer.disclosed(result, "everything")
    exact = result["partitions"]["overall"]["two_afc"]
    assert everything["partitions"]["overall"]["two_afc"] == round(exact, 4) != exact
    assert any("2AFC" in note for note in everything["notes"])


@pytest.mark.parametrize("level", LEVELS)
def test_what_is_not_listed_stays_hidden(level):
    result = json.loads(json.dumps(RESULTS["au"]))
    overall = result["partitions"]["overall"]
    result["new"] = overall["new"] = overall["classes"]["AU4"]["new"] = "secret"
    if level != "everything":
        result["notes"].append("A secret in new words.")
    assert "secret" not in json.dumps(scorer.disclosed(result, level))


def test_an_unknown_level_is_an_error():
    with pytest.raises(ValueError, match="must be one of"):
        scorer.disclosed(RESULTS["au"], "full")
