import numpy as np
import pytest

import scorer
from tests.scorer.builders import (
    AU,
    FULL_NAMES,
    LABELS,
    MANIFEST,
    SCORED,
    WORDS,
    au_files,
    only_problem,
    problems_of,
    random_labels,
    text,
    upload,
    zipped,
)

SECOND = "test_002/test_002-au.dat"


def with_cell(value, row=4, column=11, table=LABELS["test_002"], **options):
    cells = table.astype(object)
    cells[row, column] = value
    return text(cells, **options)


def swap_rows(content, first=2):
    lines = content.splitlines(keepends=True)
    lines[first], lines[first + 1] = lines[first + 1], lines[first]
    return "".join(lines)


@pytest.mark.parametrize("row", [0, 4])
@pytest.mark.parametrize(
    ("value", "code"),
    [
        ("", "empty_cell"),
        ("NaN", "nan"),
        ("NA", "nan"),
        ("-1", "negative_label"),
        ("3", "intensity"),
        ("C", "intensity"),
        ("1.1", "probability"),
        ("11", "intensity"),
        ("0.5", "probability"),
        ("1e-01", "probability"),
        ("yes", "bad_value"),
        ("#DIV/0!", "bad_value"),
    ],
)
def test_cells_that_are_not_labels(value, code, row):
    problem = only_problem(au_files() | {SECOND: with_cell(value, row)})
    assert (problem.code, problem.video, problem.line) == (code, "test_002", row + 1)
    assert f"test_002 line {row + 1} (AU12 is " in problem.message


@pytest.mark.parametrize(
    ("content", "code", "phrase"),
    [
        (lambda t: with_cell("", column=49), "empty_cell", "AU50"),
        (lambda t: with_cell("", row=0, column=0), "empty_cell", "AU1"),
        (lambda t: with_cell("#DIV/0!", column=0), "bad_value", "AU1"),
        (lambda t: with_cell("#N/A", row=0, column=0), "nan", "AU1"),
        (lambda t: with_cell("0,0"), "wrong_columns", "51 columns instead of 50"),
        (lambda t: text(t[:, :49]), "wrong_columns", "49 columns instead of 50"),
        (lambda t: text(t, fmt="{},0"), "wrong_columns", "100 columns"),
        (lambda t: text(t, fmt="{},00"), "wrong_columns", "100 columns"),
        (lambda t: text(t[:-1]), "wrong_rows", "13 rows for 14 frames"),
        (lambda t: text(t) * 3, "wrong_rows", "42 rows for 14 frames"),
        (lambda t: text(t, index="{}") * 3, "wrong_rows", "42 rows for 14 frames"),
        (lambda t: text(t.T), "transposed", "50 rows of 14 columns"),
        (lambda t: text(t[:, SCORED].T), "transposed", "12 rows of 14 columns"),
        (lambda t: text(t[:, SCORED], index="{}"), "unnamed_columns", "header"),
        (
            lambda t: text(t[:, SCORED], header=[f"V{n}" for n in range(1, 13)]),
            "unnamed_columns",
            "header",
        ),
        (lambda t: swap_rows(text(t, index="{}")), "index_order", "4 follows 2"),
        (
            lambda t: swap_rows(text(t, header=["time", *FULL_NAMES], index="{}.5")),
            "index_order",
            "follows 3.5",
        ),
        (lambda t: text(np.c_[t, t[:, :1]]), "index_order", "if it is no index, remove it"),
        (lambda t: text(t[:, :20], header=FULL_NAMES[:20]), "missing_columns", "AU25, AU26"),
        (lambda t: text(t, header=["AU2", *FULL_NAMES[1:]]), "bad_header", "AU2"),
        (lambda t: text(t, header=FULL_NAMES[::-1][:-2]), "missing_columns", "AU1, AU2"),
        (lambda t: text(t, header=[*FULL_NAMES[::-1], "x"]), "wrong_columns", "of 51"),
        (lambda t: "", "empty_file", "no rows"),
        (lambda t: ",".join(FULL_NAMES), "empty_file", "AU1,AU2"),
        (lambda t: "Hello", "no_table", "Hello"),
        (lambda t: "Joy\n", "wrong_track", "emotion track"),
        (lambda t: text(t).encode("utf-16-le"), "not_text", "UTF-8"),
    ],
)
def test_faulty_tables(content, code, phrase):
    problem = only_problem(au_files() | {SECOND: content(LABELS["test_002"])})
    assert (problem.code, problem.video) == (code, "test_002")
    assert phrase in problem.message


def test_a_stray_quote_does_not_make_a_title_of_the_first_row():
    with pytest.raises(scorer.Refused, match="test_002 line 1"):
        scorer.load_truth("au", zipped({SECOND: '0,1,"' + text(LABELS["test_002"])[4:]}))


def test_line_numbers_count_every_kind_of_line_end_once(monkeypatch):
    monkeypatch.setattr("scorer.reading.files.CHUNK_BYTES", 100)  # ends between \r and \n
    for end in "\n", "\r", "\r\n":
        file = upload(with_cell("2", end=end), "a.txt")
        assert only_problem(file, scorer.Manifest(AU, ("a",), (14,))).line == 5


def test_an_index_is_followed_from_chunk_to_chunk(monkeypatch):
    table = random_labels(frames=[9])["test_001"]
    halves = text(table[:5], index="{}"), text(table[5:], index="{}")
    monkeypatch.setattr("scorer.reading.files.CHUNK_BYTES", len(halves[0]))
    files = [upload("".join(halves), name) for name in ("a.txt", "a-scores.txt")]
    problems = problems_of(files, scorer.Manifest(AU, ("a",), (9,)))
    assert [(problem.code, problem.line) for problem in problems] == [("index_order", 6)] * 2


def test_all_problems_come_at_once_and_one_mistake_is_one_message():
    labels = random_labels(frames=[5] * 71)
    manifest = scorer.make_truth("au", labels).manifest
    files = au_files(lambda table: text(2 * table - 1), labels)
    del files["test_070/test_070-au.dat"]
    files[SECOND] = with_cell("nan", row=1, table=labels["test_002"][:4])
    problems = {problem.code: problem for problem in problems_of(files, manifest)}
    assert set(problems) == {"missing_video", "negative_label", "nan", "wrong_rows"}
    grouped = problems["negative_label"]
    assert len(grouped.videos) == 69
    assert "by 0" not in grouped.message
    assert "also line" not in grouped.message


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (with_cell("nan"), "bad_confidence"),
        (with_cell("inf"), "bad_confidence"),
        (with_cell(""), "bad_confidence"),
        (with_cell("1,5"), "wrong_columns"),
        (text(LABELS["test_002"][1:]), "wrong_rows"),
        (swap_rows(text(LABELS["test_002"], index="{}")), "index_order"),
    ],
)
def test_faulty_confidences(content, code):
    files = au_files() | au_files(ending="-au-scores.dat")
    problem = only_problem(files | {"test_002/test_002-au-scores.dat": content})
    assert (problem.code, problem.video) == (code, "test_002")
    assert "confidence" in problem.message


def test_thousands_of_videos_make_a_short_message():
    manifest = scorer.Manifest(AU, tuple(f"v{n:04}" for n in range(3000)), (1,) * 3000)
    problem = only_problem(au_files(), manifest)
    assert len(problem.videos) == 3000
    assert "all 3,000 videos" in problem.message


def test_confidences_are_for_all_videos_or_none():
    problem = only_problem(au_files() | {"test_002-scores.csv": text(LABELS["test_002"])})
    assert (problem.code, problem.videos) == ("missing_confidences", ("test_001", "test_003"))


def test_confidences_do_not_stand_in_for_labels():
    problem = only_problem(au_files(ending="-scores.dat"))
    assert problem.code == "missing_video"
    assert "Read as confidences" in problem.message


def test_emotion_files_are_sent_to_their_own_track():
    files = {f"{video}-emotion.dat": word for video, word in WORDS.items()}
    table = upload("".join(f"{video},{word}\n" for video, word in WORDS.items()))
    assert [only_problem(source).code for source in (files, table)] == ["wrong_track"] * 2


def test_messages_hold_no_control_characters():
    problem = only_problem(au_files() | {SECOND: with_cell("\x1b[2J" + "x" * 5000)})
    assert problem.message.isprintable()
    assert len(problem.message) < 300


def test_clean_files_are_read_together_without_missing_a_fault():
    values = {video: table - 0.25 for video, table in LABELS.items()}
    files = au_files() | au_files(labels=values, ending="-au-scores.dat")
    expected = scorer.make_predictions(MANIFEST, LABELS, values)
    assert scorer.read_predictions(MANIFEST, zipped(files)).digest == expected.digest

    first, second = (f"{video}/{video}-au-scores.dat" for video in ("test_001", "test_002"))
    row, rest = files[second].split("\n", 1)
    short, long = row.rpartition(",")[0], f"{row},0"
    faults = [
        ("wrong_rows", {first: f"{files[first]}{row}\n", second: rest}),
        ("wrong_rows", {second: ",".join(map(str, range(50))) + f"\n{rest}"}),
        ("wrong_rows", {second: f"# {row}\n{rest}"}),
        ("wrong_columns", {second: f"{row}\n{short}\n{long}\n" + rest.split("\n", 2)[2]}),
        ("bad_confidence", {second: f"nan,{row.partition(',')[2]}\n{rest}"}),
    ]
    for code, changed in faults:
        assert only_problem(files | changed).code == code
