"""Decoys need a prediction and are never scored, and nothing tells which they are."""

import re
from contextlib import ExitStack, closing
from importlib import import_module

import numpy as np
import pytest
from sklearn.metrics import f1_score

import scorer
from tests.app.importing.checks.sets import clip
from tests.app.labels.readable import comparable, differences, everything_readable
from tests.app.parts.steps import phase, stored_parts
from tests.app.preparing.test_corpora import plain_corpus
from tests.app.preparing.test_preparing import rows_of
from tests.harness.data import files_in
from tests.harness.portal import CLOSES, RELEASE, Portal, text_of

CLASSES = ("sad", "glad", "mad")
RULES = f"""
unit = "video"
values = "class"
classes = {list(CLASSES)}
metric = "weighted_f1"
decoys = true
"""
IDS = [f"c{number:02d}" for number in range(40)]
UPLOAD = "/admin/c/fera2011/data/mood"


def drawn(seed, count=12):
    """Labels some of the videos, with each class equally often."""
    chosen = np.random.default_rng(seed).permutation(IDS)[:count].tolist()
    return {video: CLASSES[at % 3] for at, video in enumerate(chosen)}


def table(labels):
    return ("video,label\n" + "".join(f"{v},{label}\n" for v, label in labels.items())).encode()


def write(folder, labels, named_by="media", rules=RULES):
    (test := folder / "mood/test").mkdir(parents=True)
    (folder / "challenge.toml").write_text(f"[tracks.mood]\n{rules}")
    (test / "labels.csv").write_bytes(table(labels))
    people = "".join(f"{video},p{at % 4},test\n" for at, video in enumerate(labels))
    (folder / "mood/subjects.csv").write_text(f"video,subject,split\nt,p0,train\n{people}")
    if named_by == "list":
        (test / "decoys.csv").write_text("name\n" + "".join(f"{v}.mp4\n" for v in reversed(IDS)))
    for number, video in enumerate(IDS if named_by == "media" else ()):
        (test / f"{video}.avi").write_bytes(clip(number))
        (test / f"{video}.srt").write_text(f"Words of number {number}")
    return folder


def submit(person, labels):
    return person.submit(table(labels), "mood", name="p.csv")


@pytest.mark.parametrize("named_by", ["media", "list"])
def test_all_videos_are_asked_for_and_the_labelled_are_scored(empty_portal, tmp_path, named_by):
    labels = drawn(0)
    person = empty_portal.load(folder=write(tmp_path / "set", labels, named_by)).person("a")
    organiser = empty_portal.organiser()
    assert "12 labelled videos, 28 decoys" in organiser.text("/admin/c/fera2011/data")
    assert "may be decoys" in person.text("/c/fera2011/format")
    manifest = person.api("GET", "tracks/mood/manifest").json()
    assert [each["id"] for each in manifest["videos"]] == IDS
    assert submit(person, labels).status_code == 422

    guesses = dict(zip(IDS, np.random.default_rng(1).choice(CLASSES, 40).tolist(), strict=True))
    result = submit(person, guesses).json()["result"]
    plain = f1_score(list(labels.values()), [guesses[v] for v in labels], average="weighted")
    truth = scorer.load_truth(tmp_path / "set/challenge.toml", table_file(tmp_path, labels))
    offline = scorer.score(truth, guesses)
    assert result["score"] == round(plain, 4) == round(offline.score, 4)
    assert result["signature"] == manifest["signature"] != offline.signature
    assert scorer.score(truth.with_decoys(IDS), guesses).signature == manifest["signature"]
    assert organiser.get("/submissions/1").status_code == 200


def table_file(folder, labels):
    (folder / "truth.csv").write_bytes(table(labels))
    return folder / "truth.csv"


@pytest.mark.parametrize("named_by", ["media", "list"])
def test_nothing_that_a_participant_gets_tells_the_decoys(tmp_path, named_by):
    """A constant answer scores the same whichever videos have the labels."""

    def replies(portal, is_scored):
        person, found = portal.person("a"), {}
        whole = dict.fromkeys(IDS, "sad")
        for name, labels in {"whole": whole, "short": dict(list(whole.items())[9:])}.items():
            found[name] = person.upload("check", table(labels), "mood", "p.csv")
        found["page"] = person.do(
            "/c/fera2011/tracks/mood/submit", {"file": ("p.csv", table(whole))}
        )
        if is_scored:
            found["receipt"] = submit(person, whole)
            found["analysis"] = person.api("POST", "tracks/mood/give-up")
            assert (found["receipt"].status_code, found["analysis"].status_code) == (201, 200)
        return comparable(found | everything_readable(portal, person, ["mood"]))

    # Before a score, not even their number shows.
    for count, is_scored in ((12, True), (21, False)):
        with ExitStack() as stack:
            sides = []
            for seed, size in ((0, 12), (1, count)):
                portal = stack.enter_context(closing(Portal(tmp_path / f"{count}-{seed}")))
                folder = write(portal.folder / "set", drawn(seed, size), named_by)
                sides.append(replies(portal.load(folder=folder), is_scored))
            assert differences(*sides) == []


def test_a_label_fix_keeps_the_decoys_unless_it_says_otherwise(empty_portal, tmp_path):
    labels = drawn(0)
    person = empty_portal.load(folder=write(tmp_path / "set", labels)).person("a")
    organiser, (first, *rest) = empty_portal.organiser(), labels
    decoy = next(video for video in IDS if video not in labels)
    download = person.api("GET", "tracks/mood/downloads/test").content
    assert len(files_in(download)) == 81
    assert submit(person, dict.fromkeys(IDS, "sad") | labels).json()["result"]["score"] == 1

    def fix(labels, *more):
        people = "video,subject,split\n" + "".join(f"{video},p0,test\n" for video in labels)
        files = [("test", ("labels.csv", table(labels))), ("subjects", ("s.csv", people)), *more]
        return organiser.post(UPLOAD, files)

    fewer = {video: labels[video] for video in rest}
    assert "labels of all 12 videos" in text_of(fix(fewer))
    organiser.do(fix(labels | {decoy: "mad"}).url.path)
    assert person.submissions("mood")[0]["result"]["score"] < 1
    preview = fix(fewer, ("test", ("decoys.txt", "\n".join(IDS))))
    assert first in text_of(preview)
    organiser.do(preview.url.path)
    assert person.submissions("mood")[0]["result"]["score"] == 1
    assert "11 labelled videos, 29 decoys" in organiser.text("/admin/c/fera2011/data")
    assert person.api("GET", "tracks/mood/downloads/test").content == download


def test_decoys_lie_in_neither_part(empty_portal, tmp_path):
    labels = drawn(0)
    folder = write(tmp_path / "set", labels, "list", f"{RULES}\n{phase()}")
    empty_portal.load(folder=folder).now = RELEASE
    person, (private,) = empty_portal.person("a"), stored_parts(empty_portal)
    assert set(private) < labels.keys()
    right_in_public = {video: label for video, label in labels.items() if video not in private}
    result = submit(person, dict.fromkeys(IDS, "sad") | right_in_public).json()["result"]
    manifest = person.api("GET", "tracks/mood/manifest").json()
    assert (result["score"], result["signature"]) == (1, f"{manifest['signature']}|part:public")
    empty_portal.now = CLOSES
    plain = f1_score([labels[v] for v in private], ["sad"] * len(private), average="weighted")
    assert person.board("mood")["entries"][0]["score"] == round(plain, 4)


def test_decoys_need_the_rules_to_say_so(empty_portal, tmp_path):
    without = RULES.replace("decoys = true", "")
    for named_by, cause in (("media", "A video has no labels"), ("list", "Set decoys = true")):
        with pytest.raises(scorer.Refused, match=cause):
            empty_portal.load(folder=write(tmp_path / named_by, drawn(0), named_by, without))
    with pytest.raises(ValueError, match="track by video"):
        scorer.rules_from_dict({"preset": "abaw-va", "decoys": True})


def test_the_import_asks_if_decoys_stand_out(empty_portal, tmp_path):
    last = dict(zip(IDS[:20], drawn(0, 20).values(), strict=False))
    last = dict(zip(last, np.random.default_rng(0).permutation(list(last.values())), strict=True))
    asked = empty_portal.command("import", write(tmp_path / "a", last, "list")).stderr
    assert "tell its decoys by their ids or their order." in asked
    folder = write(tmp_path / "b", labels := drawn(0))
    assert "tell its decoys" not in empty_portal.command("import", folder).stderr
    empty_portal.load(folder=folder)
    for video in set(IDS) - labels.keys():
        (folder / f"mood/test/{video}.srt").unlink()
    assert "by the kinds of files" in empty_portal.command("import", folder).stderr
    assert empty_portal.command("import", folder, "--yes", "--accept-unchecked").exit_code == 0
    assert "Nothing was changed." in empty_portal.command("import", folder).stdout


def test_a_forgotten_label_makes_no_decoy_without_a_question(empty_portal, tmp_path):
    folder = write(tmp_path / "set", drawn(0, 39), "list")
    (forgotten,) = set(IDS) - drawn(0, 39).keys()
    asked = empty_portal.command("import", folder).stderr
    assert f"take 1 video without a label ({forgotten}) for decoys" in asked
    assert empty_portal.command("import", folder, "--yes").exit_code == 0


def test_rows_without_a_label_are_prepared_as_decoys(empty_portal, tmp_path):
    folder = plain_corpus(tmp_path / "clips")
    for number in range(3):
        (folder / f"extra{number}.avi").write_bytes(clip(20 + number))
    sheet = folder / "sheet.csv"
    sheet.write_text(sheet.read_text() + "extra0,,\nextra1,1,\nextra2,9,\n")
    (tmp_path / "mood.toml").write_text(RULES)
    options = ("--labels", sheet, "--out", tmp_path / "out", "--rules", tmp_path / "mood.toml")
    assert "also has 3 decoys" in empty_portal.command("prepare", folder, *options).stdout
    rows = rows_of((tmp_path / "out-names.csv").read_bytes())
    assert {row["split"] for row in rows if "extra" in row["file"]} == {"test"}
    report = empty_portal.command("import", tmp_path / "out", "--yes").stdout
    assert re.search("8 labelled videos, 3 decoys, 11 media files", report)


def test_a_track_of_subtasks_takes_decoys(empty_portal, tmp_path):
    subtasks = f"""
    unit = "video"
    decoys = true
    parts = [
      {{name = "mood", values = "class", classes = {list(CLASSES)}, metric = "f1", weight = 1}},
      {{name = "v", values = "real", targets = ["v"], range = [0, 1], metric = "mse", weight = -1}},
    ]"""
    labels = drawn(0)
    folder = write(tmp_path / "set", labels, "list", subtasks)

    def rows(videos, shift):
        cells = (f"{v},{labels.get(v, 'sad')},{IDS.index(v) % 7 / 10 + shift}\n" for v in videos)
        return "video,mood,v\n" + "".join(cells)

    (folder / "mood/test/labels.csv").write_text(rows(labels, 0))
    person = empty_portal.load(folder=folder).person("a")
    result = person.scored(rows(IDS, 0.1).encode(), "mood", name="p.csv")["result"]
    manifest = person.api("GET", "tracks/mood/manifest").json()
    assert (result["score"], result["signature"]) == (0.99, manifest["signature"])
    assert {subtask["result"]["signature"] for subtask in result["parts"]} == {
        manifest["signature"]
    }


@pytest.mark.parametrize("seed", [0, 1])
def test_the_mer_case_gives_its_score_with_half_the_clips_as_decoys(
    empty_portal, tmp_path, shared, monkeypatch, seed
):
    monkeypatch.syspath_prepend(shared / "tools")
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    cases = import_module("make_task_cases").Cases(seed)
    expected = cases.mer(tmp_path)
    (test := tmp_path / "set/mer/test").mkdir(parents=True)
    (tmp_path / "truth.csv").rename(test / "truth.csv")
    (test / "decoys.txt").write_text("\n".join(cases.ids))
    person = empty_portal.load(folder=tmp_path / "set").person("a")
    assert len(person.api("GET", "tracks/mer/manifest").json()["videos"]) == 240
    receipt = person.scored((tmp_path / "predictions.csv").read_bytes(), "mer", name="p.csv")
    assert receipt["result"]["score"] == round(expected, 4)
