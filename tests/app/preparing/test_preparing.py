"""Clips and a sheet become a data set that tells participants nothing."""

import csv
import io
import re

import pytest

import scorer
from app.core.errors import Invalid
from app.preparing.dataset import Choices, prepare
from app.preparing.tracks import given_track, read_for_track
from tests.harness.data import files_in, video, zip_folder, zip_of
from tests.harness.portal import text_of

CLIPS = [
    (f"{actor}_{word}_{take}.avi", actor, word)
    for actor in ("01", "02", "03")
    for word in ("joy", "anger")
    for take in (1, 2)
]
SHEET = "file,subject,emotion\n" + "".join(",".join(row) + "\n" for row in CLIPS)


@pytest.fixture
def clips(tmp_path):
    (tmp_path / "clips").mkdir()
    for number, (name, _, _) in enumerate(CLIPS, 1):
        (tmp_path / "clips" / name).write_bytes(video(frames=number))
    (tmp_path / "clips/labels.csv").write_text(SHEET)
    return tmp_path / "clips"


def prepared(clips, sheet=SHEET, out="out", **choices):
    (clips / "labels.csv").write_bytes(sheet.encode() if isinstance(sheet, str) else sheet)
    return prepare(clips, clips / "labels.csv", clips.parent / out, Choices(**choices))


def rows_of(table):
    return list(csv.DictReader(io.StringIO(table.decode("utf-8-sig"))))


def label_of(row):
    return row["file"].split("_")[1]


def test_the_command_splits_by_subject_and_keeps_the_names_outside(empty_portal, clips, tmp_path):
    (clips / "outtake.avi").write_bytes(video())
    out = tmp_path / "My set"
    arguments = ("prepare", clips, "--labels", clips / "labels.csv", "--out", out)
    run = empty_portal.command(*arguments, "--unseen", "3")
    assert run.exit_code == 0, run.stderr
    assert re.search(r"All videos\W+4\W+4\W+4\W+12", run.stdout)
    assert ("outtake.avi" in run.stdout, "labels.csv" in run.stdout) == (True, False)
    rows = rows_of((tmp_path / "My set-names.csv").read_bytes())
    assert list(rows[0]) == ["video", "file", "subject", "split"]
    assert sorted((row["file"], row["subject"], label_of(row)) for row in rows) == sorted(CLIPS)
    assert {row["split"] for row in rows if row["subject"] == "03"} == {"test"}
    assert not any(b".avi" in path.read_bytes() for path in out.rglob("*") if path.is_file())
    assert re.search("not empty.*set-names.csv", empty_portal.command(*arguments).stderr)

    person = empty_portal.load(folder=out).person("a")
    answers = "".join(f"{r['video']},{label_of(r)}\n" for r in rows if r["split"] == "test")
    assert person.scored(answers.encode(), slug="my-set", name="p.csv")["result"]["score"] == 1


@pytest.mark.parametrize("has_empty_folder", [False, True])
def test_an_earlier_table_of_names_is_never_overwritten(
    empty_portal, clips, tmp_path, has_empty_folder
):
    out, names = tmp_path / "set", tmp_path / "set-names.csv"
    names.write_text("earlier")
    if has_empty_folder:
        out.mkdir()
    run = empty_portal.command("prepare", clips, "--labels", clips / "labels.csv", "--out", out)
    assert (run.exit_code, names.read_text()) == (1, "earlier")
    assert "belongs to an earlier data set" in run.stderr


def test_each_id_gets_its_own_clip(clips):
    from baseline.video import count_frames

    for row in rows_of(prepared(clips).name_table):
        copy = clips.parent / "out/emotion" / row["split"] / row["video"] / f"{row['video']}.avi"
        assert count_frames(copy) == count_frames(clips / row["file"])


def test_the_shuffle_follows_from_the_seed_and_the_clips_but_not_from_their_names(clips):
    def order(out, **choices):
        return [row["file"] for row in rows_of(prepared(clips, out=out, **choices).name_table)]

    first = order("a")
    assert order("b") == first != order("c", seed=1)
    (clips / CLIPS[0][0]).write_bytes(video(shade=99))
    assert order("d") != first


@pytest.mark.parametrize(
    "sheet",
    [
        SHEET.replace(",", ";").replace("\n", "\r\n").encode("utf-16"),
        "Our clips, 2030\n\n" + SHEET.replace("file,subject,emotion", "File name,Actor ID,Emotion"),
        SHEET.replace(".avi", "").replace(",joy", ", Joy ", 1),
        SHEET.replace("\n0", "\nclips\\0"),
        SHEET.replace("\n", ",take\n"),
        "\n".join([SHEET.splitlines()[0], *reversed(SHEET.splitlines()[1:])]),
    ],
)
def test_a_sheet_as_people_save_it_gives_the_same_data_set(clips, sheet):
    assert prepared(clips, sheet, "a").name_table == prepared(clips).name_table


def test_an_accent_in_a_name_may_be_stored_apart_from_its_letter(clips):
    (clips / CLIPS[0][0]).rename(clips / "Rene\N{COMBINING ACUTE ACCENT}.avi")
    assert len(rows_of(prepared(clips, SHEET.replace(CLIPS[0][0], "René.avi")).name_table)) == 12


def test_a_folder_with_only_hidden_files_is_not_written_to(clips):
    (clips.parent / "out/.git").mkdir(parents=True)
    with pytest.raises(Invalid, match="not empty"):
        prepared(clips)


def test_a_subject_is_one_person_however_a_spreadsheet_wrote_the_number(clips):
    rows = rows_of(prepared(clips, SHEET.replace(",01,joy", ",1,joy"), unseen="01").name_table)
    assert {row["split"] for row in rows if row["file"].startswith("01")} == {"test"}


@pytest.mark.parametrize(
    ("sheet", "choices", "cause"),
    [
        (
            SHEET.replace("subject", "who"),
            {},
            "no column for the subject. Its first line has",
        ),
        (SHEET.replace("file", "what"), {}, "no column for the file."),
        (SHEET.replace(",anger", ",Ärger").encode("cp1252"), {}, "CSV UTF-8"),
        (SHEET.replace(",anger", ",Ärger").encode("mac_roman"), {}, "CSV UTF-8"),
        (SHEET.replace("01_joy_1", "René").encode("cp1252"), {}, "CSV UTF-8"),
        (SHEET.replace("emotion", "Gefühl").encode("cp1252"), {}, "CSV UTF-8"),
        (SHEET.replace("emotion", "Gefühl").encode("cp1252"), {"label": "Gefühl"}, "CSV UTF-8"),
        (SHEET.replace(",01,", ",René,").encode("cp1252"), {"unseen": "René"}, "CSV UTF-8"),
        (SHEET.replace("emotion", "mood").replace("\n", ",take\n"), {}, "mood, take"),
        (SHEET.replace("01_joy_1", "01_joy_9"), {}, "line 2 ('01_joy_9.avi')"),
        (SHEET.replace("01_joy_2", "01_joy_1"), {}, "twice: line 3"),
        (SHEET.replace(",anger", ",", 1), {}, "lacks its file, subject or label: line 4"),
        (SHEET.replace(",joy", ",1").replace(",anger", ",2"), {}, "name them"),
        (SHEET.replace(",anger", ",joy"), {}, "between 2 and"),
        (
            SHEET.replace(",joy", ",1").replace(",anger", ",2").replace(",2", ",n/a", 1),
            {},
            "also n/a",
        ),
        (SHEET, {"unseen": "04"}, "no subject 04. It has 01, 02, 03"),
        (SHEET, {"unseen": "1, 2, 3"}, "left for training"),
    ],
)
def test_a_faulty_sheet_is_refused_and_nothing_is_written(clips, sheet, choices, cause):
    with pytest.raises((Invalid, scorer.Refused), match=re.escape(cause)):
        prepared(clips, sheet, **choices)
    assert list(clips.parent.iterdir()) == [clips]


@pytest.mark.parametrize(("content", "cause"), [(b"x", "not decode"), (video(2), "the same file")])
def test_a_damaged_or_repeated_clip_is_refused(clips, content, cause):
    (clips / CLIPS[0][0]).write_bytes(content)
    with pytest.raises(scorer.Refused, match=cause):
        prepared(clips)
    assert list(clips.parent.iterdir()) == [clips]


def test_numbers_become_a_track_of_ratings(empty_portal, clips):
    sheet = SHEET.replace("emotion", "pain_score").replace(",joy", ",0.5").replace(",anger", ",7")
    assert "ratings from 0.5 to 7" in prepared(clips, sheet).notes[1]
    person = empty_portal.load(folder=clips.parent / "out").person("a")
    assert "Lower is better" in person.text("/")
    answers = "video,pain_score\n" + "".join(f"test_{n:03d},0.5\n" for n in range(1, 9))
    receipt = person.scored(answers.encode(), "pain-score", slug="out", name="p.csv")
    assert receipt["result"]["score"] == 6.5**2 / 2


def test_the_browser_prepares_the_same_and_keeps_the_names_for_organisers(empty_portal, clips):
    organiser, base = empty_portal.organiser(), "/admin/c/lab"
    organiser.do("/admin/new", name="Our lab", slug="lab")
    files = {"clips": ("clips.zip", zip_folder(clips)), "sheet": ("Book1.csv", SHEET.encode())}
    assert "no subject 9" in text_of(organiser.post(f"{base}/prepare", files, unseen="9"))
    assert "All videos 4 4 4 12" in text_of(organiser.do(f"{base}/prepare", files, unseen="03"))
    table = organiser.get(f"{base}/data/emotion/names.csv").content
    assert table == prepared(clips, unseen="03").name_table
    organiser.do(f"{base}/phases/new", slug="open", name="Open", opens_at="2030-01-01T00:00")
    organiser.do(f"{base}/published?published=true")
    person = empty_portal.person("a")
    assert "Our lab" in person.text("/")
    assert person.get(f"{base}/data/emotion/names.csv").status_code == 403
    served = files_in(person.api("GET", "tracks/emotion/downloads/test", "lab").content)
    assert len(served) == 9


def test_names_are_withdrawn_with_the_clips_that_they_name(empty_portal, clips):
    organiser, base = empty_portal.organiser(), "/admin/c/lab/data/emotion"
    organiser.do("/admin/new", name="Our lab", slug="lab")
    files = {"clips": ("clips.zip", zip_folder(clips)), "sheet": ("Book1.csv", SHEET.encode())}
    organiser.do("/admin/c/lab/prepare", files)
    rows = rows_of(organiser.get(f"{base}/names.csv").content)
    fix = {f"{row['video']}.txt": "joy" for row in rows if row["split"] == "test"}
    organiser.do(base, {"test": ("fix.zip", zip_of(fix))})
    assert rows_of(organiser.get(f"{base}/names.csv").content) == rows
    other = zip_of({"train_001.txt": "joy", "train_001.avi": video(shade=99)})
    organiser.do(base, {"train": ("other.zip", other)})
    left = rows_of(organiser.get(f"{base}/names.csv").content)
    assert left == [row for row in rows if row["split"] == "test"]
    organiser.do(f"{base}/test-sets/main/remove")
    assert organiser.get(f"{base}/names.csv").status_code == 404


def test_a_misspelt_class_is_told_the_close_name(clips):
    sheet = SHEET.replace(",anger", ",angr", 1)
    assert "Is angr a misspelling of anger?" in " ".join(prepared(clips, sheet).notes)
    with pytest.raises(Invalid, match=re.escape("allow angr (perhaps anger) as")):
        read_for_track(clips / "labels.csv", "", given_track("emotion"), ())
