"""Ids that predict their labels are refused, and hardly any others."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import scorer
from app.datasets.association import as_codes, evidence_of_groups, evidence_of_repeats
from app.importing.checks.id_patterns import IdPatterns
from benchmarks import telling_ids
from tests.app.importing.checks.sets import EMOTIONS, write_set
from tests.harness.data import zipped

ORDER = np.random.default_rng(0).permutation(np.arange(40) % 5)
TELLING = {
    "field 2 of the id": {f"{100 + n}_{EMOTIONS[k][:3]}_XX": k for n, k in enumerate(ORDER)},
    "field 3 of the id": {f"01-01-0{k + 1}-02-{n:02d}": k for n, k in enumerate(ORDER)},
    "character 3 of the id": {f"{n:02d}{k}7": k for n, k in enumerate(ORDER)},
    "class by class": {f"clip{n + 81}": k for n, k in enumerate(sorted(ORDER))},
    "order of field 2": {f"{'abc'[n % 3]}_{n * 7}": k for n, k in enumerate(sorted(ORDER))},
    "in turn": {f"clip{n}": n % 3 for n in range(200) if n % 7 in (1, 2)},
}


def test_an_import_names_what_tells_the_labels(empty_portal, tmp_path):
    for found, labels in TELLING.items():
        test = {video: EMOTIONS[label] for video, label in labels.items()}
        with pytest.raises(scorer.Refused, match=f"these tell the labels: .*{found}"):
            empty_portal.load(folder=write_set(tmp_path / found, {"test": test}))


def test_ratings_in_rising_order_are_refused(empty_portal, tmp_path):
    (tmp_path / "set/pain/test").mkdir(parents=True)
    rules = 'unit = "video"\nvalues = "real"\ntargets = ["pain"]\nrange = [0, 10]\nmetric = "mse"'
    (tmp_path / "set/challenge.toml").write_text(f"[tracks.pain]\n{rules}")
    rows = "".join(f"c{number},{number / 4}\n" for number in range(40))
    (tmp_path / "set/pain/test/labels.csv").write_text(f"video,pain\n{rows}")
    with pytest.raises(scorer.Refused, match="class by class"):
        empty_portal.load(folder=tmp_path / "set")


def test_a_label_fix_is_not_held_up_by_the_ids(empty_portal, tmp_path):
    first = {f"clip{number}": EMOTIONS[label] for number, label in enumerate(ORDER)}
    person = empty_portal.load(folder=write_set(tmp_path / "a", {"test": first})).person("a")
    fixed = dict(zip(first, sorted(first.values()), strict=True))
    person.scored(zipped(fixed), slug="lab")
    empty_portal.load(folder=write_set(tmp_path / "b", {"test": fixed}))
    assert person.submissions(slug="lab")[0]["result"]["score"] == 1


def test_the_order_of_a_table_s_rows_does_not_reach_participants(empty_portal, tmp_path):
    folder = write_set(tmp_path / "set", {"test": {}})
    rows = sorted((EMOTIONS[label], f"c{number:02d}") for number, label in enumerate(ORDER))
    table = "".join(f"{video},{label}\n" for label, video in rows)
    (folder / "emotion/test/labels.csv").write_text(f"video,emotion\n{table}")
    manifest = (
        empty_portal.load(folder=folder).person("a").api("GET", "tracks/emotion/manifest", "lab")
    )
    assert [each["id"] for each in manifest.json()["videos"]] == sorted(row[1] for row in rows)


@pytest.mark.parametrize("scheme", telling_ids.HARMLESS)
def test_labels_that_are_merely_alike_raise_no_alarm(scheme):
    assert telling_ids.alarms(scheme, 134, runs=30) == (0, 0)


@pytest.mark.parametrize("scheme", telling_ids.TELLING)
def test_each_telling_scheme_is_found(scheme):
    assert telling_ids.alarms(scheme, 134, runs=15) == (15, 0)


def test_a_few_people_with_one_label_each_are_never_refused():
    assert telling_ids.alarms(telling_ids.one_label_a_recording, 48, runs=60)[0] == 0


def test_ids_that_may_name_people_or_be_a_code_have_a_question_of_their_own(empty_portal, tmp_path):
    moods = enumerate((2, 0, 4, 2, 1, 3, 0, 4))
    test = {f"s{n}_{take}": EMOTIONS[mood] for n, mood in moods for take in range(6)}
    folder = write_set(tmp_path / "set", {"test": test})
    refusal = empty_portal.command("import", folder, "--yes")
    assert refusal.exit_code == 1
    assert "although field 2 of the id predicts the label" in refusal.stderr
    assert "again with --accept-ids" in refusal.stderr
    assert empty_portal.guest().get("/c/lab").status_code == 404
    assert empty_portal.command("import", folder, "--accept-ids").exit_code == 0
    assert "Nothing was changed" in empty_portal.command("import", folder).stdout


def test_the_evidence_averages_at_most_one_over_all_orders():
    """Markov's inequality, and so the bound on false alarms, rests on this."""
    orders = [np.array(order) for order in set(permutations([0, 0, 0, 1, 1, 2, 2]))]
    groups = np.array([0, 0, 1, 1, 2, 2, 2])
    for evidence in (lambda y: evidence_of_groups(groups, y), lambda y: evidence_of_repeats(y, 2)):
        assert 0.02 < np.mean(np.exp(list(map(evidence, orders)))) <= 1


def test_real_names_tell_their_emotions_and_shuffled_ones_do_not(shared):
    ravdess = pd.read_csv(shared / "predictions/Fusion_test_fold0.csv", sep=";")["video_name"]
    acted = pd.read_csv(shared / "faces/acted/labels.csv")
    for ids, labels in ((ravdess, ravdess.str[6:8]), (acted["file"], acted["emotion"])):
        patterns, codes = IdPatterns(list(ids)), as_codes(labels)
        assert patterns.find(codes).startswith("field 3")
        assert not patterns.find(np.random.default_rng(0).permutation(codes))
