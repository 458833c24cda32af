import pytest

import scorer
from tests.scorer.builders import WORDS, upload
from tests.support import CASES

ROWS = [("train_001", "a", "train"), ("test_001", "a", "test"), ("test_002", "b", "test")]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("video,subject,split\n", "{0},{1},{2}\n"),
        ("", "{0}\t{1}\t{2}\r"),
        ("\ufeffsep=;\r\nMy actors;;\r\n;;\r\n Split ;Video;SUBJECT;\r\n", "{2}; {0} ;{1};\r\n"),
        ('"video" "subject" "split"\n', '"7" "{0}" "{1}" "{2}"\n'),
        (",video_id,actor,notes,set\n", "0,clips/{0}.avi,{1},tall; dark,{2}ing\n"),
    ],
)
def test_forms(header, row):
    subjects = scorer.load_subjects(upload(header + "".join(row.format(*r) for r in ROWS)))
    assert subjects.train == {"train_001": "a"}
    assert subjects.test == {"test_001": "a", "test_002": "b"}


@pytest.mark.parametrize(
    ("content", "phrase"),
    [
        ("", "no line names the columns"),
        ("video,split\ntest_001,test\n", "no line names the columns"),
        ("video,subject,split\n", "no row"),
        ("video,subject,actor,split\nv,a,b,test\n", "mean the same"),
        ("video,subject,split\nv,a,test\nw,,test\nx,a,other\n", 'line 3 ."w,,test"., line 4'),
        ("train_001,a,trian\ntest_001,a,test\n", 'line 1 ."train_001,a,trian"'),
        ("video,subject,split\nv,a,test\nV,a,train\n", "twice: V line 3 .first on line 2"),
    ],
)
def test_refusals(content, phrase):
    with pytest.raises(scorer.Refused, match=phrase):
        scorer.load_subjects(upload(content))


def test_partitions_ignore_how_a_spreadsheet_spells_things():
    test = {"TEST_001": "1.0", "test_002": "ann", "test_003": "10"}
    subjects = scorer.Subjects(train={"t1": "01", "t2": "Ann"}, test=test)
    truth = scorer.make_truth("emotion", WORDS, subjects)
    assert truth.partitions == {
        "person_independent": ("test_003",),
        "person_specific": ("test_001", "test_002"),
        "overall": tuple(WORDS),
    }
    counts = {"anger": 0, "fear": 1, "joy": 1, "relief": 0, "sadness": 0}
    assert truth.census()["person_specific"] == counts


def seen_and_unseen(source):
    partitions = scorer.make_truth("emotion", WORDS, scorer.load_subjects(source)).partitions
    return partitions["person_specific"], partitions["person_independent"]


ONE_SEEN = ("test_001",), ("test_002", "test_003")


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["René", "rené", "Renè", "Renê"]),
        ("cp1252", ["René\xa0Roy", "René  Roy\xa0", "RenéRoy", "Renè Roy"]),
        ("mac_roman", ["Zoë", "Zoë", "Zoé", "Zoe"]),
        ("cp866", ["Александр", "Александр", "Александра", "Алексей"]),
        ("shift_jis", ["アイ", "アイ", "ヂイ", "アツ"]),
        ("gbk", ["张伟", "张伟", "王芳", "李娜"]),
        ("utf-8", ["René Roy", "RENE\u0301\xa0 Roy", "Rene Roy", "René"]),
    ],
)
def test_names_stay_the_same_or_distinct_in_any_encoding(encoding, names):
    rows = zip(["train_001", *WORDS], names, ["train", "test", "test", "test"], strict=True)
    table = "video,subject,split\n" + "".join(",".join(row) + "\n" for row in rows)
    assert seen_and_unseen(upload(table)) == ONE_SEEN
    assert seen_and_unseen(upload(table.encode(encoding))) == ONE_SEEN


@pytest.mark.parametrize(
    ("encoding", "names"), [("cp1252", ["Renée", "RENÉE"]), ("cp1251", ["Анна", "анна"])]
)
def test_one_person_does_not_become_two_in_an_old_encoding(encoding, names):
    table = "video,subject,split\ntrain_001,{},train\ntest_001,{},test\n".format(*names)
    assert scorer.load_subjects(upload(table)).partition(["test_001"])["person_specific"]
    with pytest.raises(scorer.Refused, match=r"^Save the subjects table as UTF-8"):
        scorer.load_subjects(upload(table.encode(encoding)))


def test_a_truths_data_frame_spells_subjects_as_the_table_does():
    table = "video,subject\ntest_001,05\ntest_002,5\ntest_003,Ann\n"
    frame = scorer.load_truth("emotion", WORDS, upload(table)).to_frame()
    assert frame.subject.tolist() == ["05", "05", "Ann"]


def test_a_table_saved_by_a_russian_excel():
    assert seen_and_unseen(CASES / "reported/subjects-cp1251.csv") == ONE_SEEN


def test_a_labelled_video_must_be_listed():
    with pytest.raises(scorer.Refused, match="test_002, test_003"):
        scorer.make_truth("emotion", WORDS, scorer.Subjects(test={"test_001": "a"}))


def test_a_fold_is_partitioned_against_the_videos_left_out():
    subjects = scorer.Subjects(train={"test_001": "a", "test_002": "a", "test_003": "b"})
    fold = scorer.make_truth("emotion", WORDS).subset(["test_002", "test_003"], subjects)
    assert fold.partitions["person_specific"] == ("test_002",)
    assert fold.partitions["person_independent"] == ("test_003",)
    assert scorer.score(fold, scorer.make_predictions(fold.manifest, WORDS)).score == 1


def test_a_subject_with_validation_videos_is_seen_in_the_test_set():
    table = "video,subject,split\nt,a,train\nv1,b,Validation\nv2,b,val\nx,b,test\ny,c,test\n"
    subjects = scorer.load_subjects(upload(table))
    assert subjects.val == {"v1": "b", "v2": "b"}
    assert subjects.partition(["x", "y"])["person_specific"] == ("x",)
    assert subjects.partition(["v1"])["person_specific"] == ()


def test_further_columns_are_breakdowns():
    table = "video,subject,View,notes\na,Ann,10\nb,ANN,9.0,tall\nc,Bo,9\n"
    subjects = scorer.load_subjects(upload(table))
    assert subjects.partition(["a", "b"]) == {}
    assert subjects.subject_of(["A", "b"]) == {"A": "ann", "b": "ann"}
    assert [*subjects.breakdown("view", ["a", "c", "b"]).items()] == [
        ("9", ("c", "b")),
        ("10", ("a",)),
    ]
    with pytest.raises(scorer.Refused, match=r'"notes" .* is empty for a video: a\.'):
        subjects.breakdown("notes", ["a", "b"])
    with pytest.raises(scorer.Refused, match='table has: "View", "notes"'):
        subjects.breakdown("culture", ["a"])


def test_a_sheets_header_is_the_line_that_passes_the_test():
    text = "My clips, 2024\n\nfile;who\n# old\na, b.mp4;Ann;\nc.mp4\n"
    sheet = scorer.read_sheet(upload(text.encode("utf-16")), lambda cells: "who" in cells)
    assert sheet == (["file", "who"], [(5, ["a, b.mp4", "Ann"]), (6, ["c.mp4", ""])])
    assert sheet.columns("video") == [0]


@pytest.mark.parametrize(
    ("above", "headings"),
    [
        ("", []),
        ("Run 3\n", []),
        ("Run 3,,\nbrow,lip,jaw\n", ["brow", "lip", "jaw"]),
        ("0,1,2\n", ["0", "1", "2"]),
        ("frame,0,1\n", ["frame", "0", "1"]),
    ],
)
def test_without_a_test_the_header_stands_above_the_numbers(above, headings):
    sheet = scorer.read_sheet(upload(f"{above}1,0.5,2\n,,\n3,,4\n,,\n"), keep_empty_rows=True)
    assert sheet.headings == headings
    assert [cells for _, cells in sheet.rows] == [["1", "0.5", "2"], ["", "", ""], ["3", "", "4"]]
