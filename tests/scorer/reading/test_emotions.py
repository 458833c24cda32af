import pandas as pd
import pytest

import scorer
from tests.scorer.builders import WORD_MANIFEST as MANIFEST
from tests.scorer.builders import WORDS, au_files, only_problem, problems_of, upload, zipped

DIGEST = scorer.make_predictions(MANIFEST, WORDS).digest
FILES = {f"{video}/{video}-emotion.dat": word for video, word in WORDS.items()}
FRAME = pd.DataFrame({"video": list(WORDS), "emotion": list(WORDS.values())})


def table(row, header="", words=WORDS):
    rows = (row.format(v=v, w=w, n=n) + "\n" for n, (v, w) in enumerate(words.items(), 1))
    return header + "".join(rows)


@pytest.mark.parametrize(
    "form",
    [
        "  '{w}'  \r\n\r\n",
        "\u201c{w}\u201d",
        "\ufeff{w};;;\n;;;",
        "# my guess\n{w}",
        "Output of my system\n{w}",
        "emotion\n{w}\n",
        '"x"\n"1" "{w}"\n',
        '"","x"\n"1","{w}"\n',
        '[1] "{w}"\n',
        ",0\n0,{w}\n",
        "video,emotion\n{v},{w}",
    ],
)
def test_one_word_a_file(form):
    files = {f"{v}.txt": form.format(v=v, w=w.upper()).encode("utf-16") for v, w in WORDS.items()}
    assert scorer.read_predictions(MANIFEST, zipped(files)).digest == DIGEST


TABLES = [
    FRAME.to_csv(),
    FRAME.to_csv(sep=";", index=False, header=False),
    FRAME[["emotion", "video"]].to_string(),
    FRAME.assign(anger=0.1, joy=0.9).to_csv(),
    table('"{n}" "{v}" "{w}"', '"video" "emotion"\n'),
    table("videos/{v}.avi\t{w}\t0,9\t", "sep=\t\nMy results\n\nfile\tclass\tp\n"),
    table("{n},{v},{w}", ",0,1\n"),
    table("{v}: {w}"),
]


@pytest.mark.parametrize("content", TABLES)
def test_one_table(content):
    for source in (upload(content), zipped({"run/table.csv": content, "run/about.txt": "Hi"})):
        assert scorer.read_predictions(MANIFEST, source).digest == DIGEST
        truth = scorer.load_truth("emotion", source)
        assert {video: truth.labels(video) for video in truth.manifest.videos} == WORDS


def test_rows_for_other_videos_are_listed():
    source = upload(table("{v},{w}", words=WORDS | {"train_001": "joy"}), "all.csv")
    assert scorer.read_predictions(MANIFEST, source).warnings[0].endswith('("train_001").')


@pytest.mark.parametrize(
    ("content", "code", "phrase"),
    [
        ("", "empty_file", "no rows"),
        ("sad", "unknown_emotion", "perhaps sadness"),
        ("3", "unknown_emotion", '"3"'),
        ("joy,fear", "several_words", "joy fear"),
        ("joy\nfear", "several_words", "2 rows"),
        ("not fear", "several_words", "not fear"),
        ("test_003,fear", "several_words", "test_003"),
        ("fear\n" * 30, "several_words", "30 rows"),
    ],
)
def test_faulty_files(content, code, phrase):
    problem = only_problem(FILES | {"test_002/test_002-emotion.dat": content}, MANIFEST)
    assert (problem.code, problem.video) == (code, "test_002")
    assert phrase in problem.message
    assert "anger, fear, joy, relief, sadness" in problem.message or not content


def test_a_number_before_the_video_is_shown_in_the_refusal():
    assert 'manifest: "1", "2", "3"' in only_problem(upload(table("{n},{v}")), MANIFEST).message


def test_faulty_table():
    content = "video,emotion\ntest_001,happy\ntest_002,joy\ntest_002,fear\n"
    found = {(p.code, p.video, p.line) for p in problems_of(upload(content), MANIFEST)}
    assert found == {
        ("unknown_emotion", "test_001", 2),
        ("duplicate_row", "test_002", 4),
        ("missing_video", "test_003", None),
    }


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"t.csv": table("{v},{w},joy")}, "wrong_columns"),
        ({"t.csv": table("{v},{w}").replace("fear", "fear,joy")}, "wrong_columns"),
        ({"t.csv": table("{v},{n}")}, "unknown_emotion"),
        ({"a.csv": TABLES[0], "b.csv": TABLES[0]}, "duplicate_row"),
        ({"t.csv": "joy\nfear\nanger\n"}, "missing_columns"),
        (au_files(), "wrong_track"),
        (au_files(ending=".csv"), "wrong_track"),
    ],
)
def test_faulty_submissions(files, code):
    assert only_problem(files, MANIFEST).code == code


@pytest.mark.parametrize(
    ("content", "phrase"),
    [
        (table("test_{n},{w}"), "like test_001.*not in the manifest: .test_1"),
        (table("{v},{w}").encode("utf-16-le"), 'not UTF-8 text.*"t.csv"'),
    ],
)
def test_a_table_that_cannot_be_used_says_why(content, phrase):
    with pytest.raises(scorer.Refused, match=phrase):
        scorer.read_predictions(MANIFEST, upload(content, "t.csv"))


@pytest.mark.parametrize("row", ["ann,", "ann", "ann,joy,fear", "ann,happy,unsure"])
def test_a_faulty_first_row_of_labels_is_not_taken_for_a_title(row):
    with pytest.raises(scorer.Refused, match="line 2"):
        scorer.load_truth("emotion", upload(f"video,emotion\n{row}\nbob,fear\ncy,joy\n"))


def test_a_table_of_labels_with_its_own_ids_and_words():
    protocol = scorer.EmotionProtocol(("Hot anger", "calm"))
    truth = scorer.load_truth(protocol, upload(",clip,label\n0,17,hot anger\n1,4,CALM\n"))
    assert [truth.labels(video) for video in ("17", "4")] == ["Hot anger", "calm"]
    assert scorer.score(truth, zipped({"17.txt": "hot anger", "4.txt": "calm"})).score == 1
    with pytest.raises(scorer.Refused, match="ann line 2"):
        scorer.load_truth(protocol, upload("clip,label\nann,clam\nbob,calm\ncy,calm\n"))
