"""What the strict layouts refuse, each under its own cause."""

import pytest

import scorer
from tests.scorer.builders import only_problem, problems_of, upload, zipped

pytestmark = pytest.mark.usefixtures("every_parser")

PAIR = scorer.Rules(unit="frame", values="binary", targets=("AU1", "AU2"), metric="f1", missing=-1)
MANIFEST = scorer.Manifest(PAIR, ("a", "a_1"), (2, 1))
TABLE = "video,frame,AU1,AU2\na,1,0,1\na,2,1,1\na_1,1,0,0\n"
FILES = {"a.txt": "0,1\n1,1\n", "a_1.txt": "0,0\n"}
BY_TARGET = {"a_au1.txt": "1,0\n2,1", "a_au2.txt": "1,1\n2,1", "a_1.txt": "0,0"}


@pytest.mark.parametrize(
    ("row", "code", "phrase"),
    [
        ("a,2,1,-1", "negative_label", 'a line 3 (AU2 is "-1")'),
        ("a,2,1,0.7", "probability", '"scores"'),
        ("a,2,1,3", "intensity", "Write 0 or 1."),
        ("a,2,1,300", "intensity", '"300"'),
        ("a,2,,1", "empty_cell", "AU1 is empty"),
        ("a,2,1,", "empty_cell", "AU2 is empty"),
        ("a,2,NaN,1", "nan", '"NaN"'),
        ("a,2,yes,1", "bad_value", '"yes"'),
        ("a,2,1", "wrong_columns", "line 3 (3 columns instead of 4"),
        ("a,2,1,1,1", "wrong_columns", "5 columns"),
        ("a,2.5,1,1", "bad_frame", '"2.5"'),
        ("a,-2,1,1", "bad_frame", '"-2"'),
        ("a,,1,1", "bad_frame", "line 3"),
        ("a,3,1,1", "missing_frames", "a (1 of 2, first frame 2)"),
        ("a,2,1,1\na,2,1,0", "duplicate_row", "line 4 (frame 2 again"),
    ],
)
def test_a_faulty_row(row, code, phrase):
    problem = only_problem(upload(TABLE.replace("a,2,1,1", row)), MANIFEST)
    assert problem.code == code
    assert phrase in problem.message


@pytest.mark.parametrize(
    ("files", "code", "phrase"),
    [
        ({"t.csv": TABLE.replace("a_1", "a_2")}, "missing_video", 'not in the manifest: "a_2"'),
        ({"t.csv": TABLE.replace("AU2", "AU3")}, "missing_columns", "AU2"),
        ({"t.csv": TABLE.replace("AU2", "AU01")}, "bad_header", "mean the same"),
        ({"t.csv": TABLE.replace("frame", "x")}, "missing_columns", "frame"),
        ({"t.csv": TABLE, "old.csv": TABLE}, "duplicate_row", '"old.csv"'),
        ({"t.csv": TABLE.encode("utf-16-le")}, "not_text", "UTF-8"),
        ({"a.txt": FILES["a.txt"], "a_2.txt": "0,0"}, "missing_video", 'Ignored: "a_2.txt"'),
        (FILES | {"a.txt": "0,1\n"}, "wrong_rows", "1 row for 2 frames"),
        (FILES | {"a.txt": "0,1\n" * 3}, "wrong_rows", "3 rows for 2 frames"),
        (FILES | {"a.txt": "0,0,1\n1,1,1\n"}, "missing_frames", "seem to count from 0"),
        (FILES | {"a.txt": "0,0,\n1,1,\n"}, "empty_cell", "looks like frame numbers"),
        (FILES | {"a.txt": "AU1,AU2,AU1_pred\n0,1,1\n1,1,0"}, "ambiguous_table", '"AU1_pred"'),
        (FILES | {"a.txt": ",AU1,AU2\n1,0,1\n0,1,1\n"}, "index_order", "line 3"),
        (FILES | {"a.txt": "left,right\n0,1\n1,1\n"}, "missing_columns", "line 1"),
        (FILES | {"a.txt": "AU1,AU2\n"}, "empty_file", "ends after"),
        (FILES | {"a.txt": TABLE}, "conflicting_names", 'it names "a_1"'),
        (FILES | {"a.txt": TABLE.replace("a_1", "Total")}, "conflicting_names", '"Total"'),
        (FILES | {"b/a.csv": "0,1\n1,1\n"}, "duplicate_video", '"a.txt" and "b/a.csv"'),
        ({"a.txt": FILES["a.txt"], "a/a_1.txt": "0,0"}, "conflicting_names", "a/a_1"),
        (BY_TARGET | {"a_au2.txt": "1,1"}, "missing_frames", "first frame 2 of AU2"),
        (BY_TARGET | {"a_au2.txt": "frame,AU1\n1,1\n2,1"}, "missing_columns", "AU2"),
        (BY_TARGET | {"AU1/a_au2.txt": "1,1"}, "conflicting_names", "different targets"),
        ({"a_au1.txt": "0\n1", "a_1.txt": "0,0"}, "missing_columns", "a (AU2)"),
        (FILES | {"a-scores.txt": "0,1\n1,1"}, "missing_confidences", "a_1"),
        (FILES | {"scores.csv": TABLE.replace("0,0", "0,inf")}, "bad_confidence", "a_1 line 4"),
    ],
)
def test_faulty_files(files, code, phrase):
    problem = only_problem(files, MANIFEST)
    assert problem.code == code
    assert phrase in problem.message


EXPRESSIONS = ",".join(scorer.preset("abaw-expr").classes)


@pytest.mark.parametrize(
    ("track", "table", "code"),
    [
        ("abaw-expr", "video,frame,label\na,1,8", "unknown_class"),
        ("abaw-expr", "video,frame,label\na,1,-1", "unknown_class"),
        ("abaw-expr", "video,frame,label\na,1,Happy", "unknown_class"),
        ("abaw-expr", f"key,{EXPRESSIONS}\na/1.jpg,1,0,0,nan,0,0,0,0", "nan"),
        ("abaw-expr", f"key,{','.join(sorted(EXPRESSIONS.split(',')))}\na/1.jpg,1", "bad_header"),
        ("abaw-va", "a/1.jpg,0,3.01", "out_of_range"),
        ("abaw-va", "a/1.jpg,-5,0", "out_of_range"),
        ("abaw-va", "video,frame,valence,arousal\na,1,0,5,0,3", "wrong_columns"),
        ("abaw-va", "video,frame,valence,arousal\na,1,0,1,0", "wrong_columns"),
        ("avec2019", "a;0.14;0;0;0", "bad_frame"),
    ],
)
def test_other_kinds_of_values(track, table, code):
    manifest = scorer.Manifest(scorer.preset(track), ("a",), (1,))
    assert only_problem(upload(table), manifest).code == code


def test_a_regression_may_stray_by_the_width_of_its_range():
    manifest = scorer.Manifest(scorer.preset("abaw-va"), ("a",), (2,))
    sent = scorer.read_predictions(manifest, upload("a/1.jpg,-3,0.5\na/2.jpg,0,1.5"))
    assert sent.values.tolist() == [[-3, 0], [0.5, 1.5]]
    assert "2 of 4" in sent.summary()["warnings"][0]


def test_every_video_with_a_fault_is_named():
    manifest = scorer.Manifest(PAIR, tuple(f"v{n}" for n in range(60)), (50,) * 60)
    rows = (f"{video},{frame},-1,1\n" for video in manifest.videos[1:] for frame in range(1, 51))
    problems = problems_of(upload("".join(rows)), manifest)
    found = {problem.code: len(problem.videos) for problem in problems}
    assert found == {"negative_label": 59, "missing_video": 1}


@pytest.mark.parametrize(
    ("track", "files", "phrase"),
    [
        ("abaw-va", {"a.txt": "0,1.5"}, "or -5 for not annotated.*out of range"),
        ("disfa", {"a.txt": "0,0,0,0,0,0,0,-1"}, "give it as `missing`"),
        ("abaw-va", {"a.txt": "x,y\n0,0"}, "lacks columns"),
        ("abaw-va", {"a.txt": "0,0", "b.txt": ""}, 'holds no rows: "b.txt"'),
        ("abaw-va", {"a_arousal.txt": "1,0"}, r"Targets are missing: a \(valence"),
        (
            "abaw-va",
            {"a_valence.txt": "1,0", "a_arousal.txt": "1,0\n2,0"},
            "first frame 2 of valence",
        ),
        ("abaw-va", {"t.csv": "a,1,0,0\na,1,0,0"}, "given twice"),
        ("abaw-va", {"t.csv": "video,frame,valence,arousal\na,1,0,0\n,2,0,0"}, "video's id"),
        ("abaw-va", {"t.csv": "a,1,0,0\nvideo,frame,valence,arousal\na,2,0,0"}, "line 2"),
        ("abaw-va", {"README.txt": "Hello"}, "No label files"),
        ("emotiw", {"a.txt": "Happy\nSad"}, "more than one word"),
        ("megc2019", {"t.csv": "video,negative,positive,surprise\na,0,0,0"}, "several classes"),
    ],
)
def test_faulty_labels(track, files, phrase):
    with pytest.raises(scorer.Refused, match=phrase):
        scorer.load_truth(track, zipped(files))


def test_nothing_public_tells_which_cells_are_unannotated():
    def public(labels):
        manifest = scorer.load_truth(PAIR, zipped(labels)).manifest
        refusals = [
            problems_of(upload(TABLE.replace("a,2,1,1", r)), manifest) for r in ("", "a,2,-1,1")
        ]
        checked = scorer.read_predictions(manifest, upload(TABLE)).summary()
        return manifest.to_dict(), scorer.sample_submission(manifest), refusals, checked

    assert public(FILES) == public({"a.txt": "0,1\n-1,-1\n", "a_1.txt": "-1,-1\n"})


@pytest.mark.parametrize(
    "table",
    [
        "video,label,predicted\na,0,1\n",
        "video,y_pred,label\na,1,0\n",
        "video,label,negative,positive,surprise\na,0,0.1,0.8,0.1\n",
    ],
)
def test_predictions_beside_what_may_be_the_truth(table):
    truth = scorer.load_truth("megc2019", upload(table))
    assert truth.labels("a") == "negative"
    assert only_problem(upload(table), truth.manifest).code == "ambiguous_table"


@pytest.mark.parametrize("separator", ",;\t")
def test_labels_that_are_only_frame_numbers(separator):
    rules = scorer.Rules(
        unit="frame", values="real", targets=("pain",), metric="mse", range=(0, 10)
    )
    with pytest.raises(scorer.Refused, match="looks like frame numbers"):
        scorer.load_truth(rules, zipped({"a.txt": f"1{separator}\n2{separator}\n3{separator}\n"}))
    truth = scorer.load_truth(rules, zipped({"a.txt": f"1{separator}\n1{separator}\n"}))
    assert truth.raw.tolist() == [[1, 1]]


def test_frames_from_zero_that_cover_the_manifest_must_be_acknowledged():
    table = TABLE + "a,0,1,1\n"
    (suspicion,) = scorer.read_predictions(MANIFEST, upload(table)).suspicions
    assert "count from 0" in suspicion
    assert not scorer.read_predictions(MANIFEST, upload(TABLE + "a,3,1,1\n")).suspicions
    some_from_zero = scorer.Manifest(PAIR, ("a", "a_1"), (2, 1), (((1, 2),), ((0, 0),)))
    table = table.replace("a_1,1", "a_1,0")
    assert not scorer.read_predictions(some_from_zero, upload(table)).suspicions


def test_a_numbered_heading_that_could_be_a_row_is_named():
    problem = only_problem(FILES | {"a.txt": "0,1\n1,1\n0,0\n"}, MANIFEST)
    assert "may be a heading" in problem.message
    problem = only_problem(FILES | {"a.txt": "1,1\n1,1\n0,0\n0,0\n"}, MANIFEST)
    assert "may be a heading" not in problem.message


def test_every_reader_names_another_encoding_as_the_cause(tmp_path):
    def windows(text, name="p.csv"):
        return upload(text.encode("cp1252"), name)

    words = scorer.Rules(unit="video", values="class", classes=("Ärger", "joy"), metric="recall")
    pair = scorer.Rules(unit="video", values="binary", targets=("Süß", "b"), metric="f1")
    labels = {"Zoë": "joy", "b": "joy"}
    (tmp_path / "rules.toml").write_bytes('title = "Gefühl"'.encode("cp1252"))
    for read, *arguments in [
        (scorer.load_truth, words, windows("video,label\na,Ärger")),
        (scorer.load_truth, words, windows("video,label\nZoë,joy")),
        (scorer.load_truth, pair, windows("video,Süß,b\na,0,1")),
        (scorer.load_truth, words, labels, windows("video,subject\nZoë,1\nb,2", "subjects.csv")),
        (scorer.score, scorer.load_truth(words, labels), windows("video,label\nZoë,joy\nb,joy")),
        (scorer.load_rules, tmp_path / "rules.toml"),
    ]:
        with pytest.raises(scorer.Refused, match=r"^Save the file as UTF-8 \(in Excel: CSV UTF-8"):
            read(*arguments)


def test_raw_outputs_without_a_threshold_are_one_problem():
    outputs = {"a": [[-0.2, 0.4], [1.3, 0.5]], "a_1": [[1.2, 0.1]]}
    with pytest.raises(scorer.Refused, match="threshold") as refusal:
        scorer.read_predictions(MANIFEST, outputs)
    assert len(refusal.value.problems) == 1
