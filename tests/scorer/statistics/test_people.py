"""With people who differ, intervals and tests hold for new people."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import scorer
from tests.scorer.simulations import People, ties

KINDS = {
    "aus": {"preset": "abaw-au"},
    "expressions": {"preset": "abaw-expr"},
    "clips": {"preset": "emotiw"},
    "valence": {"preset": "abaw-va"},
    "error": {"preset": "abaw-va", "metric": "mse"},
    **{name: {"preset": "abaw-va", "metric": name} for name in ("mae", "rmse")},
    **{name: {"preset": "emotiw", "metric": name} for name in ("weighted_f1", "kappa")},
    **{
        name: {"unit": "frame", "values": "binary", "targets": ["a", "b"], "metric": name}
        for name in ("auc", "average_precision")
    },
    **{name: {"preset": name} for name in ("abaw-mtl", "megc-spotting", "megc-strs")},
}
every_kind = pytest.mark.parametrize("keys", KINDS.values(), ids=KINDS)
every_size = pytest.mark.parametrize("people", [10, 20, 100])


def coverage(keys, people, runs, resample=None):
    rules, rng = scorer.rules_from_dict(keys), np.random.default_rng(people)
    true = np.mean([People(rules, rng, 2000).draw().entry().score for _ in range(10)])
    sample = People(rules, rng, people)
    intervals = [sample.draw().entry(resample=resample).interval for _ in range(runs)]
    return np.mean([low <= true <= high for low, high in intervals])


@pytest.mark.slow
@every_kind
@every_size
def test_the_interval_covers_the_true_score(keys, people):
    assert 0.91 <= coverage(keys, people, runs=600) <= 0.98


def test_resampling_videos_does_not():
    assert coverage(KINDS["clips"], 20, runs=200, resample="videos") < 0.85


@pytest.mark.slow
@pytest.mark.parametrize("people", [10, 20, 100])
def test_equal_systems_are_seldom_told_apart(people, monkeypatch):
    """Each system suits some people better. Pooled over the kinds, 6% is 2.5 deviations off 5%."""
    monkeypatch.setattr("scorer.statistics.permutation.PERMUTATIONS", 1024)
    rng, by_test, by_board = np.random.default_rng(0), [], []
    for keys in KINDS.values():
        sample = People(scorer.rules_from_dict(keys), rng, people)
        for _ in range(45):
            board = [sample.draw().entry(), *(sample.entry() for _ in range(6))]
            by_test += [scorer.compare(board[0], other).significant for other in board[1:]]
            by_board.append(not all(ties(board)))
    assert 0.03 <= np.mean(by_test) <= 0.06
    assert np.mean(by_board) <= 0.06


def test_swapping_videos_gives_false_alarms():
    sample = People(scorer.preset("abaw-va"), np.random.default_rng(0), 20)
    pairs = [(sample.draw().entry(), sample.entry()) for _ in range(40)]
    assert np.mean([scorer.compare(*pair, resample="videos").significant for pair in pairs]) > 0.15


@pytest.mark.parametrize("keys", list(KINDS.values())[:5], ids=list(KINDS)[:5])
def test_ten_people_can_set_a_leader_apart_on_a_large_board(keys):
    sample = People(scorer.rules_from_dict(keys), np.random.default_rng(1), 10).draw()
    best, others = sample.entry(skill=6), [sample.entry(skill=-3) for _ in range(19)]
    told_apart = ties([best, *others]).count(False)
    # Swapping ten people could never tell any apart. Squared errors vary most among people.
    assert told_apart >= (5 if sample.rules.range else 19)


@pytest.fixture
def five():
    return People(scorer.preset("emotiw"), np.random.default_rng(0), 5).draw()


def test_with_few_people_every_output_says_so(five, tmp_path, capsys):
    result, other = five.entry(), five.entry()
    scores = [score for *_, score in result.by_subject().rows]
    ends = " to ".join(map(scorer.format_score, (min(scores), max(scores))))
    result.write_report(tmp_path / "report.html")
    scorer.terminal.print_result(result.to_dict())
    own = [repr(result.table()), result.to_latex(), result.to_markdown(), result._repr_html_()]
    for text in (*own, (tmp_path / "report.html").read_text(), capsys.readouterr().out):
        assert f"only for these 5 people, whose own scores range from {ends}." in text
    scorer.terminal.print_comparison(scorer.compare(result, other).to_dict(), "ab")
    systems = scorer.compare_systems({"a": result, "b": other})
    for text in capsys.readouterr().out, systems.to_latex(), repr(systems.pair_table()):
        assert "only for these 5 people." in text


@pytest.mark.parametrize("level", ["score", "classes", "everything"])
def test_a_participant_learns_neither_their_number_nor_their_scores(five, level):
    assert scorer.disclosed(five.entry().to_dict(), level)["resampling"] == {
        "unit": "videos",
        "few_subjects": True,
        "note": "Intervals and tests resample videos,"
        " so they hold only for the few people in them.",
    }


def test_either_way_can_be_asked_for(five):
    assert five.entry(resample="subjects").to_dict()["resampling"]["unit"] == "subjects"
    assert scorer.compare(five.entry(), five.entry(), resample="subjects").p_value >= 2 / 2**5
    unknown = scorer.make_truth("emotion", {"a": "joy"})
    with pytest.raises(ValueError, match="with its subjects"):
        scorer.score(unknown, {"a": "joy"}, resample="subjects")
    with pytest.raises(ValueError, match="'subjects' or 'videos'"):
        scorer.score(unknown, {"a": "joy"}, resample="people")


def test_only_people_with_labels_count_and_a_small_partition_says_so():
    labels = {f"v{n}": [[n % 3 / 4, 0.1], [0.5, n / 30]] for n in range(24)}
    subjects = scorer.Subjects({"seen": "0"}, {f"v{n}": str(n // 2) for n in range(24)})
    guess = {video: np.array(rows) / 2 for video, rows in labels.items()}
    found = scorer.score(scorer.make_truth("abaw-va", labels, subjects), guess).to_dict()
    assert found["resampling"]["unit"] == "subjects"
    assert [note for note in found["notes"] if "few people" in note] == [
        "Person specific: its interval resamples videos, and holds for its few people."
    ]
    labels |= {f"v{n}": [[-5, -5]] * 2 for n in range(6)}
    found = scorer.score(scorer.make_truth("abaw-va", labels, subjects), guess).to_dict()
    assert (found["resampling"]["unit"], found["resampling"]["subjects"]) == ("videos", 9)


def test_the_interval_of_a_mean_is_students_for_the_peoples_means():
    rules = scorer.rules_from_dict({"preset": "abaw-va", "metric": "mse"})
    sample = People(rules, np.random.default_rng(0), 12, videos=(4, 4)).draw()
    result = sample.entry()
    means = [score for *_, score in result.by_subject().rows]
    margin = stats.t.ppf(0.975, 11) * stats.sem(means) / result.score
    expected = result.score / (1 + margin), result.score / (1 - margin)
    assert result.interval == pytest.approx(expected, abs=1e-6)


def test_real_predictions_for_five_actors(shared):
    classes = ["neutral", "calm", "happy", "sad", "angry", "fearful", "disgust", "surprised"]
    rules = scorer.Rules(unit="video", values="class", classes=classes, metric="accuracy")
    path = shared / "predictions" / "Fusion_test_fold0.csv"
    table = pd.read_csv(path, sep=";", index_col="video_name").set_axis(classes, axis=1)
    labels = {clip: int(clip.split("-")[2]) - 1 for clip in table.index}
    truth = scorer.load_truth(rules, labels, {clip: clip.split("-")[6][:2] for clip in labels})
    by_clip, by_actor = (scorer.score(truth, table, resample=r) for r in (None, "subjects"))
    assert "these 5 people" in by_clip.to_latex()
    assert by_clip.interval == pytest.approx((0.847, 0.920), abs=0.01)
    assert np.ptp(by_actor.interval) > 2 * np.ptp(by_clip.interval)
