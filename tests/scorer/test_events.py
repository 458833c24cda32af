"""Events: their matching, their two metrics, and the files that hold them."""

import io
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scorer
from scorer.limits import MOST_EVENT_ROWS, MOST_TRUE_EVENTS_AT_ONCE
from tests.scorer.builders import upload, zipped
from tests.scorer.task_cases import MICRO, spot_then_recognise

HEADER = "subject,video,onset,offset,emotion\n"
ROWS = "s1,a,10,19,negative\ns1,a,50,59,positive\ns2,a,10,19,surprise\n"
TRUTH = scorer.load_truth("megc-strs", upload(f"{HEADER}{ROWS}s2,b,,,\n", "truth.csv"))
SPOTTING = scorer.load_truth("megc-spotting", TRUTH.to_frame())
PLAIN = {"unit": "video", "values": "events", "metric": "spotting_f1"}


def table(text):
    return upload(text, "predictions.csv")


def refusal(truth, predictions):
    with pytest.raises(scorer.Refused) as raised:
        scorer.score(truth, predictions)
    return str(raised.value)


def spotted(true, predicted):
    result = scorer.score(scorer.load_truth(PLAIN, {"a": true}), {"a": predicted})
    return round(result.score * (len(true) + len(predicted)) / 2)


@pytest.mark.parametrize(
    ("true", "predicted", "matches"),
    [
        ([(10, 19)], [(10, 14)], 1),  # exactly half, as both ends belong to an event
        ([(10, 19)], [(15, 19)], 1),
        ([(10, 19)], [(10, 13)], 0),
        ([(10, 19)], [(0, 19)], 1),
        ([(10, 19)], [(10, 29)], 1),
        ([(10, 19)], [(10, 30)], 0),
        ([(7, 7)], [(7, 7)], 1),
        ([(10, 19)], [(10, 19), (10, 19), (11, 19)], 1),
        ([(10, 14), (15, 19)], [(10, 19)], 1),
        ([(10, 19), (13, 22)], [(11, 20), (7, 16)], 1),  # the best pair takes the others' partners
        ([(10**9 - 9, 10**9)], [(10**9 - 4, 10**9)], 1),
    ],
)
def test_what_matches(true, predicted, matches):
    assert spotted(true, predicted) == spotted(true[::-1], predicted[::-1]) == matches


EVENT = st.tuples(
    st.sampled_from("ab"), st.integers(0, 9), st.integers(0, 6), st.sampled_from(MICRO)
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(EVENT, min_size=1, max_size=12, unique_by=lambda event: event[:3]),
    st.lists(EVENT, min_size=1, max_size=12),
)
def test_crowded_events_get_the_plain_ways_scores(true, predicted):
    true, predicted = (
        pd.DataFrame(
            [("s", video, onset, onset + more, word) for video, onset, more, word in events],
            columns=HEADER.strip().split(","),
        )
        for events in (true, predicted)
    )
    empty = pd.DataFrame({"subject": "s", "video": sorted({"a", "b"} - set(true.video))})
    truth = scorer.load_truth("megc-strs", pd.concat([true, empty]) if len(empty) else true)
    overall = scorer.score(truth, predicted).to_dict()["partitions"]["overall"]
    expected = spot_then_recognise(true, predicted, MICRO)
    assert (overall["spotting_f1"], overall["score"]) == pytest.approx(expected)


def test_leaving_videos_out_gains_nothing_and_false_alarms_count_everywhere():
    assert scorer.score(SPOTTING, {"s1_a": [(10, 19), (50, 59)]}).score == 4 / 5
    result = scorer.score(SPOTTING, table(f"{HEADER}{ROWS}s2,b,1,9,negative\n"))
    assert result.score == 6 / 7
    assert result.per_video() == {"s1_a": 1, "s2_a": 1, "s2_b": 0}
    assert result.worst_videos().rows == [("s2_b", 0, 0, 1)]


def test_finding_nothing_scores_0_and_can_be_written():
    scorer.write_submission(file := io.BytesIO(), {"s1_a": []}, manifest=TRUTH.manifest)
    result = scorer.score(TRUTH, upload(file.getvalue()))
    assert result.score == 0
    assert "No video has any event" in result.predictions.summary()["warnings"][0]


def test_spotting_asks_for_no_class_and_strs_does():
    forms = ["video,start,end\ns1_a,10,19", "s1_a,10,19", "s1,a,10,19", "s1_a,10,19,surprise"]
    forms.append("video,OnsetFrame,apex,OffsetFrame,label\ns1/a.mp4,10,12,19,micro")
    assert len({scorer.score(SPOTTING, table(text)).predictions.digest for text in forms}) == 1
    assert scorer.score(SPOTTING, table(forms[0])).score == 1 / 2
    assert "lacks columns" in refusal(TRUTH, table(forms[0]))
    assert "class is unknown" in refusal(SPOTTING, {"s1_a": [(10, 12, 19)]})  # with its apex


@pytest.mark.parametrize(
    ("predictions", "cause"),
    [
        (table("video,onset,offset,label\na,10,19,negative"), 'not in the manifest: "a"'),
        (table(HEADER), "holds no rows"),
        (table(f"{HEADER}{ROWS}s2,bb,1,9,negative"), 'ignored: "s2/bb"'),
        (table(f"{HEADER}s1,a,,,negative"), "onset is empty"),
        (table(f"{HEADER}s1,a,ten,20,"), 'onset is "ten"'),
        (table("video,gt_onset,gt_offset,onset,offset,label\ns1_a,1,2,1,2,0"), "mean the same"),
        (zipped({"new.csv": HEADER + ROWS, "old.csv": HEADER + ROWS}), "Two files hold events"),
        (zipped({"s1_a.csv": "10,19,0", "s2_aa.csv": "10,19,0"}), 'ignored: "s2_aa.csv"'),
        (zipped({"s1_a.csv": "10,19,0", "s2_a.xlsx": "x"}), 'ignored: "s2_a.xlsx"'),
    ],
)
def test_no_event_is_lost_in_silence(predictions, cause):
    assert cause in refusal(TRUTH, predictions)


def test_further_videos_are_only_counted_if_none_is_left_out():
    read = scorer.read_predictions(TRUTH.manifest, table(f"{HEADER}{ROWS}s2,b,,,\ns3,a,1,9,0"))
    assert read.suspicions == []
    assert '1 video ("s3/a")' in read.warnings[0]


def test_only_class_numbers_can_seem_to_count_from_1():
    def suspicions(labels):
        events = [(10 * at, 10 * at + 5, label) for at, label in enumerate(labels * 6)]
        return scorer.read_predictions(TRUTH.manifest, {"s1_a": events, "s2_a": []}).suspicions

    assert "seem to count from 1" in suspicions([1, 2])[0]
    assert suspicions(["positive", "surprise"]) == []


def test_another_subjects_video_of_the_same_name_adds_no_events():
    truth = scorer.load_truth("megc-strs", table(f"{HEADER}s1,a,10,19,negative"))
    assert '"s1/a" and "s2/a"' in refusal(truth, table(HEADER + ROWS))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"casme.csv": "sub,vid,onset,offset,emotion\ns1,a,1,9,0"}, "which column holds"),
        ({"a.csv": "onset,offset,label\n1,9,0", "b.csv": ""}, "holds no rows"),
        ({"labels.csv": "video,onset,offset\na,1,9"}, "classes = []"),
    ],
)
def test_unclear_labels_are_refused(files, cause):
    with pytest.raises(scorer.Refused) as raised:
        scorer.load_truth("megc-spotting", zipped(files))
    assert cause in str(raised.value)


def test_a_track_without_classes():
    truth = scorer.load_truth(PLAIN, table("a,,\nb,5,9\nb,20,29"))
    assert (truth.labels("a"), truth.labels("b")) == ([], [(5, 9), (20, 29)])
    files = zipped({name: content for _, name, content in scorer.label_files(truth)})
    assert scorer.load_truth(truth.rules, files).to_bytes() == truth.to_bytes()
    assert scorer.rules_from_dict(truth.rules.to_dict()) == truth.rules
    assert scorer.score(truth, upload(scorer.sample_submission(truth.manifest))).score == 0
    with pytest.raises(ValueError, match="at least 2 classes"):
        scorer.rules_from_dict(PLAIN | {"metric": "strs"})


def test_thousands_of_overlapping_predictions_take_memory_in_step_with_them():
    count = 5000
    true = [(onset, onset + 5 * MOST_TRUE_EVENTS_AT_ONCE - 1) for onset in range(0, 5 * count, 5)]
    truth = scorer.load_truth(PLAIN, {"a": true})
    predicted = np.random.default_rng(0).integers((0, 100), (20, 120), (count, 2))
    read = scorer.read_predictions(truth.manifest, {"a": predicted})
    tracemalloc.start()
    assert scorer.score(truth, read).score > 0
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < count * count  # less than a byte for each pair
    assert "repeats" in read.summary()["warnings"][0]


def test_the_limits():
    with pytest.raises(scorer.Refused, match="true events share one frame"):
        scorer.load_truth(PLAIN, {"a": [(n, 99) for n in range(MOST_TRUE_EVENTS_AT_ONCE + 1)]})
    rows = "video,onset,offset\n" + "s1_a,1,2\n" * MOST_EVENT_ROWS
    assert scorer.score(SPOTTING, table(rows)).score == 0
    assert "more than 250,000 rows" in refusal(SPOTTING, table(rows + "x,1,2"))
    with pytest.raises(scorer.Refused, match="more than 250,000 rows"):
        scorer.load_truth(PLAIN, table(rows + "x,1,2"))


def test_the_time_line_shows_every_event_by_its_fate(tmp_path):
    from matplotlib.figure import Figure

    result = scorer.score(TRUTH, {"s1_a": [(11, 19, "surprise"), (80, 89, "negative")]})
    axes = result.plot_video("s1_a", Figure().subplots())
    bars = {each.get_label(): each.get_paths()[0].get_extents() for each in axes.collections}
    assert {label: (box.x0, box.x1, round(box.y0)) for label, box in bars.items()} == {
        "True, spotted": (9.5, 19.5, 0),
        "True, missed": (49.5, 59.5, 1),
        "Match": (10.5, 19.5, 2),
        "False alarm": (79.5, 89.5, 0),
    }
    assert result.worst_videos().rows == [("s1_a", 2, 1, 1, 1), ("s2_a", 1, 1, 0, 0)]
    result.write_report(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text().count("<figcaption>One of the worst") == 2
