"""Files as this field's data sets and systems lay them out, and slips that once scored silently."""

import io
import tracemalloc
import zipfile

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import scorer
from app.cli.scoring import commands
from tests.scorer.builders import (
    DIGEST,
    FULL_NAMES,
    LABELS,
    MANIFEST,
    au_files,
    only_problem,
    text,
    upload,
    write_folder,
    zip_bytes,
    zipped,
)

CLIPS = {"preset": "megc2019", "file_columns": []}
MEGC = "casme2,sub01,EP02_01f,1\ncasme2,sub02,EP02_01f,0\nsamm,6,006_1_2,2\n"
MEGC_IDS = {"6_006_1_2": "surprise", "sub01_EP02_01f": "positive", "sub02_EP02_01f": "negative"}


def labels_in(track, content):
    source = zipped(content) if isinstance(content, dict) else upload(content, "labels.csv")
    truth = scorer.load_truth(track, source)
    return {video: truth.labels(video) for video in truth.manifest.videos}


@pytest.mark.parametrize(
    ("keys", "table", "expected"),
    [
        ({"preset": "megc2019"}, MEGC, MEGC_IDS),
        (CLIPS, "data,subject,clip,label\n" + MEGC, MEGC_IDS),
        (
            CLIPS,
            "Action/Sad/0015 negative\nCrime/Sad/0015 positive\n",
            {"Action_Sad_0015": "negative", "Crime_Sad_0015": "positive"},
        ),
        (
            CLIPS | {"id_columns": ["Dialogue_ID", "Utterance_ID"], "label_column": "Sentiment"},
            'Sr No.,Utterance,Emotion,Sentiment,Dialogue_ID,Utterance_ID\n1,"Well; ""no"".",joy,'
            "positive,1,11\n2,Oh,anger,negative,11,1\n",
            {"1_11": "positive", "11_1": "negative"},
        ),
        (CLIPS, "subj_id,label\na1,negative\nb1,2\n", {"a1": "negative", "b1": "surprise"}),
        (CLIPS, "file,label\na1.csv,0\nfeatures/b1.npy,1\n", {"a1": "negative", "b1": "positive"}),
        (
            CLIPS | {"file_columns": ["video", "frames", "label"], "numbered_from": 1},
            "clips/00001 80 3\nclips/00002 41 1\n",
            {"00001": "surprise", "00002": "negative"},
        ),
        (
            CLIPS | {"label_column": "discrete"},
            "name,discrete,valence\na,positive,0.5\nb,negative,-1.0\n",
            {"a": "positive", "b": "negative"},
        ),
        (
            CLIPS | {"file_columns": ["video", "negative", "positive", "surprise", "label"]},
            "image,scores,label\na,0.5,0.4,0.1,1\nb,0.1,0.1,0.8,2\n",
            {"a": "positive", "b": "surprise"},
        ),
        (CLIPS | {"classes": [1, 2, 3]}, "video,label\na,1\nb,3.0\n", {"a": "1", "b": "3"}),
        (CLIPS, 'video,label\n"#1",1\n"%2",0\n# 3,2\n', {"#1": "positive", "%2": "negative"}),
    ],
)
def test_lists_of_clips(keys, table, expected):
    assert labels_in(keys, table) == expected
    truth = scorer.load_truth(keys, expected)
    sent = scorer.read_predictions(truth.manifest, upload(table))
    assert {video: sent.labels(video) for video in expected} == expected
    download = {name: content for _, name, content in scorer.label_files(truth)}
    assert labels_in(keys, download) == expected
    assert scorer.is_sample(
        scorer.read_predictions(truth.manifest, upload(scorer.sample_submission(truth.manifest)))
    )


@pytest.mark.parametrize(
    ("keys", "table", "phrase"),
    [
        (CLIPS, MEGC, "`file_columns`"),
        (CLIPS, "clip,scene,label\n1,a,0\n1,b,1\n", "`id_columns`"),
        (CLIPS, "dialogue,utterance,label\n1,1,0\n1,2,1\n", "`id_columns`"),
        (CLIPS, "name,discrete,valence\na,positive,0.5\n", "`label_column`"),
        (CLIPS, "video,label\na,1\nb,3\n", "`numbered_from = 1`"),
        (CLIPS, "video,label\n#1,1\na,0\n", "in quotes"),
        (CLIPS, "video,label\na,0\nb,1\nTotal,1\n", "row of totals"),
        (CLIPS, 'video,text,label\na,"one\ntwo",0\n', "quote is not closed"),
        (CLIPS, "clip 2,\nb,1\nc,0\n", "Fill every cell"),
        (CLIPS, "#1,1\na,0\n", "in quotes"),
        (CLIPS | {"classes": [1, 2, 3]}, "video,label\na,0\n", "one of 1, 2, 3"),
        ("abaw-expr", "Neutral,Anger,Disgust,Fear,Happiness,Sadness,Surprise\n1\n", "same classes"),
    ],
)
def test_a_refusal_of_labels_names_the_way_out(keys, table, phrase):
    with pytest.raises(scorer.Refused, match=phrase):
        labels_in(keys, table)


def test_frame_paths_whose_last_folder_repeats():
    rules = {"preset": "bp4d", "targets": ["AU1"]}
    table = "path,AU1\nF007/T1/643.jpg,1\nF008/T1/90.jpg,0\n"
    truth = scorer.load_truth(rules, upload(table))
    assert truth.manifest.videos == ("F007_T1", "F008_T1")
    for sent in upload(table), zipped({"F007/T1.csv": "643,1", "F008/T1.csv": "90,0"}):
        assert scorer.score(truth, sent).score == 1


@pytest.mark.parametrize(
    "name", ["FERA17_F001_T1_AU{0:02}_Int.csv", "AU{0}/FERA17_F001_T1_AU{0}_Int.csv"]
)
def test_fera_2017s_intensity_files(name):
    aus = scorer.preset("fera2017-intensity").aus
    labels = labels_in("fera2017-intensity", {name.format(au): f"1,{au % 5}\n" for au in aus})
    assert labels["FERA17_F001_T1"].tolist() == [[au % 5 for au in aus]]


def test_avecs_folders_pick_their_columns_and_a_gap_is_named_by_its_time():
    manifest = scorer.Manifest(scorer.preset("avec2019"), ("a",), (2,), (((0, 1),),))
    header = "name;timestamp;arousal;valence;liking\n"
    files = {
        f"{target}/a.csv": header + "".join(f"'a';{t};{v};{v};{v}\n" for t in (0.0, 0.1))
        for target, v in (("arousal", 0.1), ("valence", 0.2), ("liking", 0.3))
    }
    assert scorer.read_predictions(manifest, zipped(files)).values[:, 0].tolist() == [0.1, 0.2, 0.3]
    assert "first time 0.1" in only_problem({"a.csv": header + "a;0;0;0;0"}, manifest).message


@pytest.mark.parametrize("unit", ["frame", "video"])
def test_a_lone_heading_of_several_words(unit):
    rules = {"unit": unit, "values": "real", "metric": "mse", "range": [0, 10]}
    labels = labels_in(rules | {"targets": ["pain intensity"]}, {"a.txt": "Pain intensity\n2,5\n"})
    assert labels["a"].item() == 2.5


def test_names_in_a_zip_without_the_flag_for_utf8():
    data = zip_bytes({"JosXX_1.txt": "Happy"}).replace(b"XX", "é".encode())
    assert scorer.load_truth("emotiw", upload(data)).manifest.videos == ("José_1",)


def test_ids_that_start_as_comments_do_are_predicted():
    truth = scorer.load_truth("emotiw", {"#1": "Sad", "%2": "Fear", "a": "Sad"})
    for header in "", "video,label\n":
        assert scorer.score(truth, upload(f"{header}#1,Sad\n%2,Fear\n#a,Fear\na,Sad\n")).score == 1


CLASSES = [0, 6, 5, 5, 0, 1, 7, 2, 3, 3, 4, 2]
EXPR = scorer.Manifest(scorer.preset("abaw-expr"), ("a",), (12,))
FRAMES = pd.DataFrame({"video": "a", "frame": range(1, 13), "label": CLASSES})
NUMBERS = scorer.Manifest(scorer.preset("emotiw"), ("0", "1", "2"))


@pytest.mark.parametrize(
    ("manifest", "table", "code"),
    [
        (
            NUMBERS,
            pd.DataFrame({"utt": [2, 1, 0], "label": [0, 5, 4]}, [0, 1, 2]),
            "ambiguous_table",
        ),
        (EXPR, FRAMES.assign(yhat=0), "ambiguous_table"),
        (EXPR, FRAMES.assign(resnet=[*CLASSES[:8], 0, 0, 0, 0]), "ambiguous_table"),
        (
            EXPR,
            FRAMES[["video", "frame"]].assign(**dict.fromkeys(EXPR.rules.classes, 0.0)),
            "unknown_class",
        ),
    ],
    ids=["index as id", "label beside yhat", "label beside any answers", "zero probabilities"],
)
def test_tables_that_would_be_misread(manifest, table, code):
    for given in table, upload(table.to_csv()):
        assert only_problem(given, manifest).code == code


def test_other_columns_that_are_no_answers_are_ignored():
    table = FRAMES.assign(fold=1, success=[1] * 11 + [0], y_true=CLASSES[::-1], confidence=0.9)
    assert scorer.read_predictions(EXPR, upload(table.to_csv())).labels("a").tolist() == CLASSES


def test_frame_numbers_under_an_unknown_heading_are_not_passed_over():
    table = FRAMES.drop(columns="video").rename(columns={"frame": "fid"})
    assert scorer.read_predictions(EXPR, {"a": table}).labels("a").tolist() == CLASSES
    as_text = table.sort_values("fid", key=lambda column: column.astype(str))
    for spoiled in as_text, table.assign(fid=table.fid + 5):
        problem = only_problem({"a.csv": spoiled.to_csv(index=False)}, EXPR)
        assert (problem.code, "name it frame" in problem.message) == ("index_order", True)


def test_an_index_may_go_on_from_video_to_video_but_not_start_within_one():
    whole = pd.DataFrame(np.vstack(list(LABELS.values())), columns=FULL_NAMES)
    slices = {f"{video}.csv": whole[span].to_csv() for video, span in MANIFEST.spans.items()}
    assert scorer.read_predictions(MANIFEST, zipped(slices)).digest == DIGEST
    late = au_files(lambda table: text(np.c_[np.arange(len(table)) + 6, table]))
    assert "starts within the video" in only_problem(late).message


def test_classes_that_seem_to_count_from_1_must_be_acknowledged():
    classes = [number % 6 for number in range(13)]
    truth = scorer.load_truth("emotiw", dict(enumerate(classes)))
    from_one = {video: number + 1 for video, number in enumerate(classes)}
    for given in from_one, upload(pd.Series(from_one, name="label").to_csv(index_label="video")):
        with pytest.raises(scorer.Refused, match="count from 1"):
            scorer.score(truth, given)
    with pytest.raises(scorer.Refused, match="count from 1"):
        scorer.write_submission(io.BytesIO(), from_one, manifest=truth.manifest)
    assert scorer.score(truth, from_one, accept_suspicions=True).score == 0
    words = {video: truth.rules.classes[number] for video, number in from_one.items()}
    assert scorer.score(truth, words).score == 0
    assert scorer.score(truth, dict.fromkeys(from_one, 3)).score == 2 / 13


def test_logits_are_not_cut_as_probabilities():
    truth = scorer.load_truth({"preset": "bp4d", "targets": ["AU1"]}, {"a": [0, 1, 1]})
    logits = {"a": [-2.0, 0.3, 4.0]}
    with pytest.raises(scorer.Refused, match="for logits pass threshold=0"):
        scorer.score(truth, logits, threshold=0.5)
    assert scorer.score(truth, logits, threshold=0).score == 1


@pytest.mark.parametrize("command", ["score", "compare"])
def test_the_commands_do_not_merely_warn(tmp_path, command):
    rows = "frame,valence,arousal\n0,0,0\n1,0.5,0\n2,0,0.5\n"
    write_folder(tmp_path, {"truth/a.txt": "0.5,0\n0,0.5\n", "pred/a.csv": rows})
    call = [command, "abaw-va", "--truth", str(tmp_path / "truth")]
    call += ["--pred", str(tmp_path / "pred")] * (2 if command == "compare" else 1)
    refused = CliRunner().invoke(commands, [*call, "--json"])
    assert (refused.exit_code, "count from 0" in refused.stdout) == (1, True)
    assert CliRunner().invoke(commands, [*call, "--accept-suspicions"]).exit_code == 0


@pytest.mark.parametrize("shape", [(2_000_000, 12), (12, 2_000_000), (24_000_000,)])
def test_an_oversized_array_is_refused_from_its_header(shape):
    manifest = scorer.Manifest(scorer.preset("abaw-au"), ("a",), (1_000_000,))
    with (
        zipfile.ZipFile(
            file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as archive,
        archive.open("a.npy", "w") as member,
    ):
        np.save(member, np.zeros(shape, np.int8))
    tracemalloc.start()
    try:
        problem = only_problem(scorer.Upload("a.zip", file), manifest)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert problem.code in ("wrong_rows", "wrong_columns")
    assert peak < 24_000_000  # the grid that is asked for takes half of this


def test_a_refusal_starts_with_the_remedy_and_does_not_list_all_videos():
    labels = {f"test_{number:03}": np.zeros((3, 50), int) for number in range(71)}
    manifest = scorer.load_truth("au", labels).manifest
    message = only_problem(au_files(lambda table: text(table[1:]), labels), manifest).message
    assert message.startswith("Write exactly one row for each frame")
    assert message.endswith("all 71 videos, such as test_000 (2 rows for 3 frames).")
