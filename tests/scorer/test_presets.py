"""What must hold for every preset."""

import io
import json

import numpy as np
import polars as pl
import pytest

import scorer
from tests.scorer.builders import upload, zipped
from tests.scorer.made_up import by_video, each_subtask, long_frame, truth_for, values
from tests.scorer.test_disclosure import LEVELS, numbers_in


@pytest.fixture(params=scorer.presets())
def rules(request):
    return scorer.preset(request.param)


@pytest.fixture
def truth(rules):
    return truth_for(rules)


@pytest.fixture
def guess(rules):
    return by_video(rules, seed=1)


def test_the_truth_itself_is_perfect(truth):
    result = scorer.score(truth, scorer.Predictions(truth.manifest, truth.values))
    best = truth.rules.ranked_by.bounds[1]
    assert result.score == pytest.approx(best)
    assert best / 2 < result.interval[0] <= result.interval[1] == best
    if not truth.rules.has_subtasks:
        assert result.interval[0] < best == 1  # other videos could hold a mistake
    assert result.worst_videos().rows == []


def test_the_order_and_the_form_of_rows_do_not_matter(rules, truth, guess):
    frame = long_frame(rules, guess).sample(frac=1, random_state=0)
    if rules.file_suffix == "emotion":
        frame["label"] = np.array(rules.classes)[frame.label]
    frame = frame[frame.columns[::-1]]
    keys = [key for key in ("video", "frame") if key in frame]
    forms = [
        frame,
        frame.set_index(keys),
        pl.DataFrame(frame.astype(object).where(frame.notna(), None).to_dict("list")),
        upload(frame.to_csv(index=False), "predictions.csv"),
        dict(reversed(guess.items())),
    ]
    digests = {scorer.read_predictions(truth.manifest, form).digest for form in [guess, *forms]}
    assert len(digests) == 1


def test_labels_may_be_one_data_frame(rules, truth):
    frame = long_frame(rules, by_video(rules, 0, is_truth=True)).sample(frac=1, random_state=0)
    assert scorer.load_truth(rules, frame).to_bytes() == truth.to_bytes()


def test_a_truths_data_frame_holds_the_right_answers(truth):
    frame, rows = truth.to_frame(), truth.manifest.to_frame()
    if truth.rules.has_events:
        assert scorer.load_truth(truth.rules, frame).to_bytes() == truth.to_bytes()
        assert scorer.score(truth, frame).score == 1
        return
    answers = frame.drop(columns=rows.columns)
    assert np.array_equal(answers.isna().T, ~truth.scored)
    result = scorer.score(truth, rows.join(answers.ffill().bfill()))
    assert result.score == pytest.approx(result.metric.bounds[1])


def test_what_is_written_reads_back(rules, truth, guess):
    digest = scorer.make_predictions(truth.manifest, guess).digest
    for given in guess, long_frame(rules, guess):
        scorer.write_submission(file := io.BytesIO(), given, manifest=truth.manifest)
        assert scorer.read_predictions(truth.manifest, upload(file.getvalue())).digest == digest
    files = zipped({name: content for _, name, content in scorer.label_files(truth)})
    assert scorer.load_truth(rules, files).to_bytes() == truth.to_bytes()
    labels = {video: truth.labels(video) for video in truth.manifest.videos}
    assert scorer.make_truth(rules, labels).to_bytes() == truth.to_bytes()


def test_what_is_stored_opens_again(rules, truth, guess):
    result = scorer.score(truth, guess)
    manifest = scorer.Manifest.from_dict(json.loads(json.dumps(truth.manifest.to_dict())))
    predictions = scorer.Predictions.from_bytes(manifest, result.predictions.to_bytes())
    again = scorer.score(scorer.Truth.from_bytes(truth.to_bytes()), predictions)
    assert again.to_dict() == result.to_dict()
    assert (manifest.rules.title, predictions.digest) == (rules.title, result.predictions.digest)
    with pytest.raises(ValueError, match="cut off"):
        scorer.Predictions.from_bytes(manifest, result.predictions.to_bytes()[:-1])


def test_only_scored_cells_have_an_effect(rules, truth, guess):
    result = scorer.score(truth, guess)
    other = values(rules, np.random.default_rng(2), truth.scored.shape[1], is_truth=False).T

    def changed(cells):
        mixed = np.where(cells, other, result.predictions.values)
        return scorer.score(truth, scorer.Predictions(truth.manifest, mixed))

    assert truth.scored.all() == all(
        own.missing is None and not own.masks for own in each_subtask(rules)
    )
    assert changed(~truth.scored).to_dict() == result.to_dict()
    assert changed(~truth.scored).stored_profile() == result.stored_profile()
    assert changed(truth.scored).score != result.score


def test_the_check_does_not_depend_on_the_labels(rules, truth, guess):
    other = truth_for(rules, seed=5)
    assert other.changed_videos(truth)
    assert other.manifest.to_dict() == truth.manifest.to_dict()
    summaries = [scorer.make_predictions(each.manifest, guess).summary() for each in (truth, other)]
    assert summaries[0] == summaries[1]


@pytest.mark.parametrize("level", LEVELS)
def test_a_result_can_be_shown_at_any_level(rules, truth, guess, level):
    result = json.loads(json.dumps(scorer.score(truth, guess).to_dict(), allow_nan=False))
    shown = scorer.disclosed(result, level)
    assert all(x == round(x, 2 if key == "interval" else 4) for key, x in numbers_in(shown))
    has_details = rules.values not in ("binary", "parts") or rules.ranked_by.needs_confidences
    has_details = has_details and rules.metric != "spotting_f1"
    assert bool(shown["details"]) == (level == "everything" and has_details)
    table = scorer.score_table(shown)
    assert len(table.rows) == (0 if level == "score" else len(rules.classes))
    total = [row for row in table.cells if row[0].value != "95% interval"][-1]
    assert total[1].value == shown["score"]
    printed = "".join(map(repr, scorer.result_tables(shown)))
    assert all(detail["title"] in printed for detail in shown["details"])


def test_the_description_names_every_class(rules):
    about = scorer.describe(rules)
    assert all(
        name in " ".join([about.task, *about.subtasks])
        for own in each_subtask(rules)
        for name in own.classes
    )
    assert bool(about.outside_data) == (rules.track in ("au", "emotion"))
    manifest = scorer.Manifest(rules, ("clip_01",), (1,))
    name = "clip_01.dat" if rules.file_suffix else "predictions.csv"
    assert scorer.read_predictions(manifest, upload(about.example, name)).summary()["videos"] == 1


@pytest.mark.parametrize(
    ("name", "first", "published"),
    [
        ("meld", 0, "neutral surprise fear sadness joy disgust anger"),
        ("dfew", 1, "Happy Sad Neutral Angry Surprise Disgust Fear"),
        ("mer", 0, "neutral angry happy sad worried surprise"),
    ],
)
def test_classes_are_numbered_as_their_authors_number_them(name, first, published):
    words = {f"clip{at}": word for at, word in enumerate(published.split(), first)}
    numbers = {clip: at for at, clip in enumerate(words, first)}
    assert scorer.score(scorer.load_truth(name, words), numbers).score == 1


def test_a_submission_to_abaw_s_compound_expressions_is_read_as_its_entrants_write_it():
    words = "Fearfully_Surprised,Happily_Surprised,Sadly_Surprised,Disgustedly_Surprised,"
    words += "Angrily_Surprised,Sadly_Fearful,Sadly_Angry"
    truth = scorer.load_truth("abaw-ce", {"v": words.replace("_", " ").split(",")})
    rows = "".join(f"v/{number + 1:05}.jpg,{number}\n" for number in range(7))
    sent = upload(f"image_location,{words}\n{rows}", "predictions.txt")
    assert scorer.score(truth, sent).score == 1
