"""Every layout gives the clean result, as truth and as predictions, however it was saved."""

import numpy as np
import pandas as pd
import pytest

import scorer
from tests.scorer.builders import upload, zipped

pytestmark = pytest.mark.usefixtures("every_parser")

VA = {"46": [[0.5, -0.25], [1.0, 0.0], [-0.125, 0.75]], "46_left": [[0.0, 0.5], [0.25, -1.0]]}
FRAMES = {v: pd.DataFrame(t, range(1, len(t) + 1), ["valence", "arousal"]) for v, t in VA.items()}
LONG = pd.concat(FRAMES, names=["video", "frame"]).reset_index()
MEGC = {"007": "surprise", "clip 2": "negative", "clip3": "positive"}
CLIPS = pd.DataFrame({"video": list(MEGC), "label": list(MEGC.values())})
CHANCES = pd.DataFrame(
    np.eye(3)[[2, 0, 1]] * 0.7 + 0.1, list(MEGC), scorer.preset("megc2019").classes
)


def keyed(form):
    keys = [form.format(video, frame) for video, frame in zip(LONG.video, LONG.frame, strict=True)]
    return LONG[["valence", "arousal"]].set_axis(keys)


def per_video(name, write):
    return {name.format(video): write(table) for video, table in FRAMES.items()}


def per_target(name, **options):
    return {
        name.format(video=video, target=target): table[target].to_csv(**options)
        for video, table in FRAMES.items()
        for target in table
    }


def assert_reads_as(track, files, labels):
    source = zipped(files) if isinstance(files, dict) else upload(files, "table.csv")
    truth = scorer.make_truth(track, labels)
    assert scorer.load_truth(track, source).to_bytes() == truth.to_bytes()
    expected = scorer.make_predictions(truth.manifest, labels)
    assert scorer.read_predictions(truth.manifest, source).digest == expected.digest


TABLES = {
    "clean": LONG.to_csv(index=False),
    "pandas index": LONG.to_csv(),
    "shuffled": LONG.sample(frac=1, random_state=0)[LONG.columns[::-1]].to_csv(),
    "no header": LONG.to_csv(index=False, header=False),
    "R": LONG.to_csv(sep=" ", index_label=False, quoting=2),
    "aligned": LONG.to_string(index=False),
    "German Excel": "sep=;\r\nRun 3;;;\r\n;;;\r\n"
    + LONG.to_csv(index=False, sep=";", decimal=",", lineterminator=";\r\n"),
    "UTF-16": LONG.to_csv(index=False, sep="\t").encode("utf-16"),
    "comments": LONG.to_csv(index=False, lineterminator="\n\n# 46,4,0,0\n"),
    "padded": LONG.to_csv(index=False).replace(",", " , "),
    "other columns": LONG.assign(note="a, b", time=0).to_csv(index=False),
    "other headings": LONG.set_axis(
        ["Video ID", "frame_no", "VALENCE", "Arousal"], axis=1
    ).to_csv(),
    "video files": LONG.assign(video="clips/" + LONG.video + ".mp4").to_csv(index=False),
    "key": keyed("{}/{:05}.jpg").to_csv(index_label="image_location"),
    "key without a heading": keyed("C:\\crops\\{}\\frame_{}.png").to_csv(),
    "key without a header": keyed("{}/{}").to_csv(header=False),
}
FILES = {
    "header": per_video("{}.txt", lambda t: t.to_csv(index=False)),
    "bare": per_video("run/{}_pred.dat", lambda t: t.to_csv(index=False, header=False, sep=" ")),
    "savetxt": per_video("{}.txt", lambda t: "# " + t[t.columns[::-1]].to_csv(index=False)),
    "pandas": per_video("{}/labels.csv", lambda t: pd.DataFrame(t.to_numpy()).to_csv()),
    "numbered": per_video("{}.mp4.csv", lambda t: t[::-1].to_csv(index_label="frame")),
    "numbered bare": per_video("{}.csv", lambda t: t[::-1].to_csv(header=False)),
    "target in the name": per_target("{video}/{video}_{target}.txt", header=False),
    "target in the folder": per_target("{target}/{video}.csv", index=False),
    "target alone": per_target("{video}/{target}.csv", index=False, header=False),
    "decimal commas": per_target("{video}-{target}.csv", index=False, sep=";", decimal=","),
    "two tables": {"a.csv": LONG[:2].to_csv(), "b.csv": LONG[2:].to_csv(), "README.txt": "Hi 2"},
}


@pytest.mark.parametrize("form", TABLES | FILES)
def test_real_values_by_frame(form):
    assert_reads_as("abaw-va", (TABLES | FILES)[form], VA)


CLASS_FORMS = {
    "words": CLIPS.to_csv(index=False).upper().replace("CLIP", "clip"),
    "numbers": CLIPS.assign(label=[2, 0, 1]).to_csv(),
    "any heading": CLIPS.set_axis(["id", "my answer"], axis=1).to_csv(index=False),
    "no header": CLIPS.to_csv(index=False, header=False, sep="\t"),
    "probabilities": CHANCES[CHANCES.columns[::-1]].to_csv(),
    "probabilities by number": CHANCES.set_axis(["p0", "p1", "p2"], axis=1).to_csv(
        index_label="clip"
    ),
    "probabilities without a header": CHANCES.to_csv(header=False),
    "the prediction outranks them": (1 - CHANCES).assign(pred=MEGC).to_csv(index_label="video"),
    "a word a file": {f"{video}.txt": f' "{word}"\r\n' for video, word in MEGC.items()},
    "a heading and a word": {f"{v}-emotion.dat": f"label\n{word}" for v, word in MEGC.items()},
}


@pytest.mark.parametrize("form", CLASS_FORMS)
def test_a_class_by_clip(form):
    assert_reads_as("megc2019", CLASS_FORMS[form], MEGC)


def test_an_id_with_an_accent_is_one_id_however_it_is_composed():
    assert_reads_as("megc2019", {"Zoe\u0308.txt": "1", "Zoe.txt": "0"}, {"Zo\xeb": 1, "Zoe": 0})
    with pytest.raises(scorer.Refused, match="cannot be a video's id"):
        scorer.load_truth("megc2019", upload("video,label\nZo\xeb_1,1\n".encode("cp1252")))


def test_ids_that_lost_their_leading_zeros():
    manifest = scorer.make_truth("megc2019", MEGC).manifest
    sent = scorer.read_predictions(manifest, upload(CLIPS.to_csv().replace("007", "7")))
    assert sent.digest == scorer.make_predictions(manifest, MEGC).digest


def test_binary_values_with_confidences():
    rules = scorer.Rules(unit="frame", values="binary", targets=("AU6", "AU12"), metric="f1")
    manifest = scorer.Manifest(rules, ("a",), (2,))
    expected = scorer.make_predictions(
        manifest, {"a": [[1, 0], [0, 1]]}, {"a": [[9, -1], [0.5, 2]]}
    )
    files = {"all.csv": "video,frame,au_12,AU06\na,1,False,1.0\na,2,True,0.0\n"}
    for scores in (
        {"all-scores.csv": "video,frame,AU6,AU12\na,2,0.5,2\na,1,9,-1\n"},
        {"a_au6_scores.txt": "9\n0.5\n", "a_au12_scores.txt": "1,-1\n2,2\n", "a_au5.txt": "1"},
    ):
        assert scorer.read_predictions(manifest, zipped(files | scores)).digest == expected.digest


def test_the_truths_rows_say_which_frames_are_asked_for():
    labels = "frame,valence,arousal\n7,0.1,0.2\n8,-5,-5\n20,0.3,0.4\n"
    manifest = scorer.load_truth("abaw-va", upload(labels, "a.csv")).manifest
    assert manifest.to_dict()["videos"] == [{"id": "a", "frames": 3, "numbers": [[7, 8], [20, 20]]}]
    rows = [f"a,{frame},{frame / 100},0\n" for frame in range(2, 31)] + ["a,1,nan,nan\nb,1,0,0\n"]
    sent = scorer.read_predictions(
        manifest, upload("video,frame,valence,arousal\n" + "".join(rows))
    )
    assert sent.values[0].tolist() == [0.07, 0.08, 0.2]
    assert "27 further frames" in sent.warnings[0]
    assert '1 video ("b")' in sent.warnings[1]


@pytest.mark.parametrize("form", ["{}", "{:.3e}"])
def test_bp4ds_header_of_numbers(form):
    rows = [range(30), [31, *[1] * 28, 9]]
    text = "".join(",".join(map(form.format, row)) + "\n" for row in rows)
    truth = scorer.load_truth("bp4d", upload(text, "F001_T1.csv"))
    assert (truth.manifest.frame_numbers.tolist(), truth.raw.sum()) == ([31], 12)


def test_timestamps_are_matched_as_frames():
    header = "name;timestamp;arousal;valence;liking\n"
    truth = scorer.load_truth("avec2019", upload(header + "'a';0.0;0;0;0\n'a';0.1;0;0;0\n"))
    sent = upload(header + "a;0,30000000000000004;1;1;1\na;0,1;0,5;0;0\na;0;-0,5;0;0\n")
    assert scorer.read_predictions(truth.manifest, sent).values[0].tolist() == [-0.5, 0.5]


def test_rows_in_memory_start_at_time_zero_too():
    _, text = scorer.label_file("a", [[0, 0, 1], [0, 1, 0]], protocol="avec2019")
    assert text == b"timestamp,arousal,valence,liking\n0.0,0,0,1\n0.1,0,1,0\n"
    assert_reads_as("avec2019", {"a.txt": "0,0,1\n0,1,0"}, {"a": [[0, 0, 1], [0, 1, 0]]})


def test_one_label_file_serves_several_views():
    rules = scorer.preset("fera2017-intensity")
    labels = {f"F1_T{n}.csv": f"{n},0,0,0,0,0,9\n" * n for n in (1, 2)}
    views = ["F1_T1_1", "F1_T1_2", "F1_T2_1"]
    subjects = upload("video,subject,view\n" + "".join(f"{v},F1,{v[-1]}\n" for v in views))
    truth = scorer.load_truth(rules, zipped(labels), subjects, breakdowns=["view"])
    assert truth.manifest.frame_counts == {"F1_T1_1": 1, "F1_T1_2": 1, "F1_T2_1": 2}
    assert truth.raw[0].tolist() == [1, 1, 2, 2]
    assert truth.partitions["view=1"] == ("F1_T1_1", "F1_T2_1")
    filmed = zipped(labels | {f"{video}.mp4": "" for video in views})
    assert scorer.load_truth(rules, filmed).manifest == truth.manifest
    assert scorer.load_truth(rules, zipped(labels), videos=views).manifest == truth.manifest
    with pytest.raises(scorer.Refused, match="which video"):
        scorer.load_truth("fera2015-intensity", zipped({"F1_T1.csv": "0,0,0,0,1"}), videos=views)


def test_feras_wide_table_with_unannotated_cells():
    rules = scorer.rules_from_dict({"preset": "au", "missing": -1})
    table = np.zeros((2, 50), int)
    table[0, 0], table[1, [11, 49]] = -1, 1
    text = pd.DataFrame(table).to_csv(index=False)
    truth = scorer.load_truth(rules, upload(text, "test_001-au.dat"))
    assert truth.labels("test_001").tolist() == table.tolist()
    ((_, name, written),) = scorer.label_files(truth)
    assert scorer.load_truth(rules, upload(written, name)).to_bytes() == truth.to_bytes()


@pytest.mark.parametrize("video", ["notes", "labels", "x_scores", "a_au1", "#1", "a, b", "0"])
@pytest.mark.parametrize("track", ["disfa", "emotiw"])
def test_awkward_ids_survive_writing(track, video):
    value = [[0] * 8] if track == "disfa" else "Sad"
    truth = scorer.make_truth(track, {video: value, "other": value})
    download = [upload(text, name) for _, name, text in scorer.label_files(truth)]
    assert scorer.load_truth(track, download).to_bytes() == truth.to_bytes()
    sample = upload(scorer.sample_submission(truth.manifest))
    assert scorer.is_sample(scorer.read_predictions(truth.manifest, sample))


def test_ids_from_a_column_of_floats():
    manifest = scorer.Manifest(scorer.preset("megc2019"), ("007", "461"))
    predictions = scorer.read_predictions(manifest, upload("video,label\n461.0,1\n7.0,2\n"))
    assert predictions.values.tolist() == [[2, 1]]


def test_a_series_without_a_name():
    labels = {"a": [2, 0, 1], "b": [0]}
    files = {f"{video}.csv": pd.Series(classes).to_csv() for video, classes in labels.items()}
    assert_reads_as("abaw-expr", files, labels)
    assert_reads_as("megc2019", pd.Series(MEGC).to_csv(), MEGC)
