import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import scorer
from tests.scorer.builders import AU, SCORED, assert_matches
from tests.support import CASES

SAME = sorted([*CASES.glob("au/same/*"), *CASES.glob("emotion/same/*")])
WITHOUT_SPEECH = [CASES / "au/same/twelve-named-columns.zip", CASES / "au/same/one-table.csv"]
REFUSED = {
    "columns-shifted-by-one": ("misplaced_columns", "test_001", "shifted right by one"),
    "cut-off": ("damaged_archive", None, "cut off"),
    "missing-video": ("missing_video", "test_003", "test_003-au.dat"),
    "nan": ("nan", "test_002", 'line 10 (AU1 is "nan")'),
    "one-row-short": ("wrong_rows", "test_005", "61 rows for 62 frames"),
    "probability": ("probability", "test_001", 'line 7 (AU12 is "0.73")'),
    "twelve-unnamed-columns": ("unnamed_columns", "test_001", "AU1,AU2,AU4"),
    "two-files-for-one-video": ("duplicate_video", "test_001", "old/test_001-au.dat"),
    "two-words": ("several_words", "test_040", "joy relief"),
    "unknown-word": ("unknown_emotion", "test_017", "anger, fear, joy, relief, sadness"),
}


def truth_of(case):
    return scorer.load_truth(case.name, case / "truth.zip", subjects=case / "subjects.csv")


def case_id(path):
    return f"{path.parents[1].name}-{path.stem}"


@pytest.mark.parametrize("path", SAME, ids=case_id)
def test_every_form_gives_the_expected_result(path):
    case = path.parents[1]
    result = scorer.score(truth_of(case), path).to_dict()
    expected = json.loads((case / "expected.json").read_text())
    assert_matches(result, expected, confidences="confidences" in path.name)
    assert json.loads(json.dumps(result, allow_nan=False)) == result


@pytest.mark.parametrize("path", [p for p in SAME if p not in WITHOUT_SPEECH], ids=case_id)
def test_every_form_can_be_the_truth(path):
    track = path.parents[1].name
    clean = scorer.load_truth(track, path.with_name("clean.zip"))
    truth = scorer.load_truth(track, path)
    assert truth.manifest == clean.manifest
    for video in clean.manifest.videos:
        found, expected = truth.labels(video), clean.labels(video)
        if track == "au":
            found, expected = found[:, SCORED].tolist(), expected[:, SCORED].tolist()
        assert found == expected


@pytest.mark.parametrize("path", [CASES / "reported/au-truth-without-speech.zip", *WITHOUT_SPEECH])
def test_truth_needs_the_column_that_a_mask_reads(path):
    with pytest.raises(scorer.Refused, match=r"lack column 50.*AU25, AU26"):
        scorer.load_truth("au", path)
    assert scorer.load_truth(scorer.AuProtocol(AU.aus), path).manifest.frames[0] == 31


@pytest.mark.parametrize("path", sorted(CASES.glob("*/refused/*")), ids=case_id)
def test_refusals_name_video_cause_and_remedy(path):
    code, video, phrase = REFUSED[path.stem]
    with pytest.raises(scorer.Refused) as refusal:
        scorer.score(truth_of(path.parents[1]), path)
    (problem,) = refusal.value.to_dict()["problems"]
    assert (problem["code"], problem["video"]) == (code, video)
    assert phrase in problem["message"]
    assert (video or "") in problem["message"] or "all 6 videos" in problem["message"]


def test_threads_can_share_a_truth():
    truth, paths = truth_of(CASES / "au"), sorted(CASES.glob("au/same/*")) * 3
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda path: scorer.score(truth, path).to_dict(), paths))
    assert together == [scorer.score(truth_of(CASES / "au"), path).to_dict() for path in paths]
