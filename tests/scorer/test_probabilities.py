"""Class tracks keep their probabilities, and AUC and average precision need no answers."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import scorer
from tests.scorer.builders import upload, zipped

RNG = np.random.default_rng(0)
CLIPS = [f"clip{number:02}" for number in range(40)]
ACTUAL = RNG.integers(2, size=40)
PRESENT = (0.3 * ACTUAL + RNG.uniform(0, 0.7, 40)).round(2)
TABLE = pd.DataFrame({"video": CLIPS, "absent": 1 - PRESENT, "present": PRESENT})
AH, HUMOR = (
    scorer.load_truth(name, dict(zip(CLIPS, ACTUAL, strict=True)))
    for name in ("abaw-ah", "muse-humor")
)


def as_file(table, name="predictions.csv"):
    return upload(table.to_csv(index=False), name)


def written(truth, predictions):
    scorer.write_submission(file := io.BytesIO(), predictions)
    return scorer.read_predictions(truth.manifest, upload(file.getvalue()))


@pytest.mark.parametrize("form", [lambda table: table, as_file])
def test_probabilities_are_kept_beside_an_answer_that_is_not_their_largest(form):
    answers = (PRESENT > 0.3).astype(int)
    result = scorer.score(AH, form(TABLE.assign(label=answers)[::-1]))
    assert result.score == pytest.approx(metrics.f1_score(ACTUAL, answers, average="macro"))
    found = result.to_dict()
    detail = found["partitions"]["overall"]["classes"]["present"]["average_precision"]
    assert detail == pytest.approx(metrics.average_precision_score(ACTUAL, PRESENT))
    assert "precision" not in str(scorer.disclosed(found, "classes"))
    stored = scorer.Predictions.from_bytes(AH.manifest, result.predictions.to_bytes())
    for again in stored, written(AH, result.predictions):
        assert scorer.score(AH, again).to_dict() == found
    # They never rank, so a file that was sent before they were kept still costs no attempt.
    assert stored.digest == scorer.read_predictions(AH.manifest, (CLIPS, answers)).digest


def test_probabilities_for_only_some_clips_are_dropped():
    table = TABLE.assign(label=ACTUAL)
    table.loc[3, "present"] = np.nan
    result = scorer.score(AH, as_file(table))
    assert (result.score, result.predictions.confidences) == (1, None)


def test_two_classes_take_a_threshold_on_the_second():
    expected = metrics.f1_score(ACTUAL, PRESENT >= 0.35, average="macro")
    forms = [
        TABLE,
        as_file(TABLE),
        as_file(TABLE[["video", "present"]]),
        (CLIPS, PRESENT),
        (CLIPS, TABLE[["absent", "present"]].to_numpy()),
        dict(zip(CLIPS, PRESENT, strict=True)),
    ]
    for form in forms:
        assert scorer.score(AH, form, threshold=0.35).score == pytest.approx(expected)
    with pytest.raises(scorer.Refused, match="clip00"):
        scorer.score(AH, TABLE[1:], threshold=0.35)
    with pytest.raises(scorer.Refused, match="logits"):
        scorer.score(AH, (CLIPS, 10 * PRESENT - 5), threshold=0.5)
    with pytest.raises(ValueError, match="two classes"):
        scorer.score(scorer.load_truth("emotion", {"a": "joy"}), {"a": 0.3}, threshold=0.5)


def test_the_surest_mistakes_come_first():
    is_wrong = (PRESENT > 0.5) != ACTUAL
    sureness = np.maximum(PRESENT, 1 - PRESENT)[is_wrong]
    rows = scorer.score(AH, TABLE).worst_videos(3).rows
    assert [row[-1] for row in rows] == pytest.approx(sorted(sureness)[::-1][:3])


def test_auc_takes_confidences_alone_in_every_form(tmp_path):
    logits = 10 * PRESENT - 9
    table = pd.DataFrame({"video": CLIPS, "humor": logits})
    text, labels = table.to_csv(index=False), table.assign(humor=0).to_csv(index=False)
    forms = [
        table,
        as_file(table),
        as_file(table, "predictions-scores.csv"),
        zipped({"predictions.csv": labels, "predictions-scores.csv": text}),
        zipped({f"{clip}.txt": repr(float(x)) for clip, x in zip(CLIPS, logits, strict=True)}),
        (CLIPS, logits),
    ]
    read = [scorer.read_predictions(HUMOR.manifest, form) for form in forms]
    read += [written(HUMOR, read[0]), scorer.read_predictions(HUMOR.manifest, table, threshold=-3)]
    assert len({each.digest for each in read}) == 1
    result = scorer.score(HUMOR, read[0])
    assert result.score == pytest.approx(metrics.roc_auc_score(ACTUAL, logits))
    summary = read[0].summary()
    assert (summary["warnings"], summary["headings"][1]) == ([], "Mean (lowest to highest)")
    other = scorer.read_predictions(HUMOR.manifest, (CLIPS, logits[::-1] - 9))
    assert (
        other.labels_digest
        != scorer.read_predictions(HUMOR.manifest, (CLIPS, logits - 9)).labels_digest
    )
    result.write_report(tmp_path / "report.html")
    assert "Average precision" in (tmp_path / "report.html").read_text()
