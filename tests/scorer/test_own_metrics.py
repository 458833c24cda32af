"""A package's plain function of one item's truth and answer serves as a track's metric."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import scorer
from tests.harness.packages import WORD_OVERLAP
from tests.scorer.builders import upload, zipped
from tests.scorer.test_samples import COMMANDS, run_example

OTHERS = """
def close(truth, answer):
    return abs(truth - answer) <= 1

def same_start(truth, answer):
    return truth[0] == answer[0]

def is_box(answer):
    if sorted(answer) != ["left", "right"]:
        raise ValueError("A box has a left and a right.")

@scorer.item_metric(higher_is_better=False, bounds=(0, None), check=is_box)
def box_error(truth, answer):
    return abs(truth["left"] - answer["left"])

def tells(truth, answer):
    raise KeyError(truth)

def endless(truth, answer):
    return float("nan")
"""
TEXTS = {"a": "Brows raised, lips apart", "b": 'A "smile"\non one side', "c": "Café"}
ANSWERS = {"a": "raised brows", "b": "smile", "c": ""}
OVERLAP = (2 * 2 / 6 + 2 * 1 / 6 + 0) / 3


@pytest.fixture(autouse=True)
def installed(packages):
    names = "word_overlap", "close", "same_start", "box_error", "tells", "endless"
    packages.install(WORD_OVERLAP + OTHERS, *names)


def rules_of(values="text", metric="word_overlap", **keys):
    return scorer.rules_from_dict({"unit": "video", "values": values, "metric": metric} | keys)


def lines(answers, name="all.jsonl", ending="\n", **others):
    rows = ({"video": video, **others, "answer": answer} for video, answer in answers.items())
    return upload(ending.join(map(json.dumps, rows)), name)


def test_text_answers_get_one_score_in_every_form():
    truth = scorer.load_truth(rules_of(), lines(TEXTS, question="What moves?"))
    frame = pd.DataFrame({"video": list(ANSWERS), "answer": list(ANSWERS.values())})
    scorer.write_submission(written := io.BytesIO(), ANSWERS, manifest=truth.manifest)
    forms = [
        ANSWERS,
        frame[::-1],
        [{"video": v, "answer": text, f"note on {v}": 1} for v, text in ANSWERS.items()],
        (list(ANSWERS), list(ANSWERS.values())),
        lines(ANSWERS, question="What moves?"),
        lines(ANSWERS, "all.txt", "\r\n\r\n"),
        upload(json.dumps(ANSWERS), "all.json"),
        upload(written.getvalue()),
    ]
    results = [scorer.score(truth, form) for form in forms]
    assert [result.score for result in results] == [pytest.approx(OVERLAP)] * len(forms)
    assert len({result.predictions.digest for result in results}) == 1
    assert results[0].signature.endswith("|metric:my-metrics==1.0")
    assert results[0].worst_videos(1).rows == [("c", "Café", "", 0)]


def test_texts_are_stored_and_served_as_they_are(tmp_path):
    truth = scorer.load_truth(rules_of(), TEXTS)
    files = zipped({name: content for _, name, content in scorer.label_files(truth)})
    for again in scorer.Truth.from_bytes(truth.to_bytes()), scorer.load_truth(truth.rules, files):
        assert dict(again.to_frame().to_numpy().tolist()) == TEXTS
    result = scorer.score(truth, ANSWERS)
    stored = scorer.Predictions.from_bytes(truth.manifest, result.predictions.to_bytes())
    assert scorer.score(truth, stored).to_dict() == result.to_dict()
    assert stored.summary()["warnings"] == ["Empty answers: 1 of 3."]
    sample = upload(scorer.sample_submission(truth.manifest))
    assert scorer.is_sample(scorer.read_predictions(truth.manifest, sample))
    result.write_report(tmp_path / "report.html")
    assert "Word overlap: 0.333" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("language", COMMANDS)
def test_the_example_scripts_write_answers(tmp_path, language):
    manifest = scorer.Manifest(rules_of(), ("a", "b"))
    assert run_example(tmp_path, language, manifest).labels("b") == "An answer for b"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (ANSWERS | {"b": None}, "it is missing in row 2"),
        (ANSWERS | {"b": ["smile"]}, "it is a list"),
        (ANSWERS | {"b": "x" * 10_001}, "limit of 10,000 characters"),
        ([{"video": "a", "answer": "x"}, {"video": "b"}], 'row 2 lacks "answer"'),
        ({"a": "x", "b": "y"}, "A video is missing: c"),
        (pd.DataFrame({"video": list("abc"), "question": "What?"}), "lacks columns"),
        (upload("video,answer\na,x\nb,y\nc,z\n", "all.csv"), "Write JSON Lines"),
        (upload('{"video": "a", "answer": "x"}\n{"video": "b", "ans', "all.jsonl"), "line 2"),
    ],
)
def test_faulty_answers_are_explained(given, message):
    with pytest.raises(scorer.Refused, match=message):
        scorer.read_predictions(scorer.Manifest(rules_of(), tuple("abc")), given)


def test_a_kind_of_answer_of_ones_own_has_its_own_check():
    truth = scorer.load_truth(rules_of("json", "box_error"), {"a": {"left": 1, "right": 5}})
    assert scorer.score(truth, lines({"a": {"right": 0, "left": 4}})).score == 3
    assert not truth.rules.ranked_by.higher_is_better
    with pytest.raises(scorer.Refused, match="A box has a left and a right"):
        scorer.read_predictions(truth.manifest, {"a": {"left": 4}})


def test_it_scores_numbers_classes_and_subtasks_too():
    pain = {
        "values": "real",
        "metric": "close",
        "targets": ["pain"],
        "range": [0, 9],
        "missing": -1,
    }
    by_frame = scorer.load_truth(pain | {"unit": "frame"}, {"a": [1, 5, -1, 9]})
    assert scorer.score(by_frame, {"a": [2, 7, 0, 9]}).score == pytest.approx(2 / 3)
    mood = {"values": "class", "metric": "same_start", "classes": ["calm", "cross", "glad"]}
    clips = scorer.load_truth(rules_of(**mood), {"a": "calm", "b": "calm", "c": "glad"})
    assert scorer.score(clips, dict.fromkeys("abc", "cross")).score == pytest.approx(2 / 3)
    subtasks = [pain | {"name": "pain", "weight": 2}, mood | {"name": "mood"}]
    both = scorer.load_truth(
        {"unit": "video", "parts": subtasks}, {"a": [1, "calm"], "b": [5, "glad"]}
    )
    first, second = (scorer.score(both, {"a": [n, "cross"], "b": [5, "calm"]}) for n in (2, 4))
    assert (first.score, second.score) == (2.5, 1.5)
    profiles = [first.stored_profile(), second.stored_profile()]
    assert scorer.tied_with_leader([2.5, 1.5], profiles) == [True, True]


def test_it_gets_intervals_and_paired_tests():
    rng, rules = np.random.default_rng(0), rules_of()
    truth = scorer.load_truth(rules, {f"clip{number}": "a b c d" for number in range(40)})

    def system(right):
        texts = (
            "".join(rng.choice([f"{w} ", "x "], p=[right, 1 - right]) for w in "abcd")
            for _ in range(40)
        )
        return scorer.score(truth, dict(zip(truth.manifest.videos, texts, strict=True)))

    results = [system(0.6) for _ in range(200)]
    assert 0.91 <= np.mean([r.interval[0] <= 0.6 <= r.interval[1] for r in results]) <= 0.98
    alarms = [scorer.compare(*results[at : at + 2]).significant for at in range(0, 200, 2)]
    assert np.mean(alarms) <= 0.08
    assert scorer.compare(results[0], system(0.95)).better == 1


def test_a_failure_names_the_package_and_no_label(packages):
    for metric, what in ("tells", "raised KeyError"), ("endless", "not finite"):
        with pytest.raises(scorer.MetricFailed, match=f"my-metrics 1.0.*{what}") as failure:
            scorer.score(scorer.load_truth(rules_of(metric=metric), TEXTS), ANSWERS)
        assert "Brows" not in str(failure.value)

    stored = scorer.load_truth(rules_of(), TEXTS).to_bytes()
    packages.uninstall()
    truth = scorer.Truth.from_bytes(stored)
    assert scorer.describe(truth.rules).metric_title == "Word overlap"
    predictions = scorer.read_predictions(truth.manifest, ANSWERS)
    with pytest.raises(scorer.MetricFailed, match="Install the package my-metrics"):
        scorer.score(truth, predictions)
    with pytest.raises(ValueError, match="an installed package"):
        rules_of()
