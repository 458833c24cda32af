"""Corpora as they are published can be prepared, under the rules of their tracks."""

import io
import re
import shutil
import wave
from itertools import product

import numpy as np
import pytest

import scorer
from app.challenges.lookup import get_challenge, tracks_of
from app.core.actor import COMMAND_LINE
from app.organising.tracks import add_track
from app.preparing.dataset import Choices, prepare
from app.preparing.tracks import SheetTrack
from tests.app.preparing.test_preparing import rows_of
from tests.harness.data import files_in, video, zip_folder
from tests.harness.portal import text_of

BASE = "/admin/c/lab"
CLASSES = ["Sad", "Glad"]
OWN = {"unit": "video", "values": "class", "classes": CLASSES, "metric": "f1"}
# Three people play two classes twice. The clip with the number n has n + 1 frames.
DESIGN = [
    {
        "n": n,
        "person": person,
        "k": k,
        "k1": k + 1,
        "word": CLASSES[k],
        "take": take,
        "half": n // 2,
    }
    for n, (person, k, take) in enumerate(product((1, 2, 3), (0, 1), (0, 1)))
]
# The rules' own keys, a clip's path, the sheet's header and its rows.
CORPORA = {
    "names repeat between subjects": (
        {"file_columns": ["database", "subject", "video", "label"]},
        "casme/sub0{person}/EP{k}_{take}",
        "",
        "casme,sub0{person},EP{k}_{take},{k}",
    ),
    "subjects as numbers": (
        {},
        "sub0{person}/EP{k}_{take}",
        "Subject,Filename,Emotion\n",
        "{person},EP{k}_{take},{word}",
    ),
    "names repeat between folders": (
        {},
        "scene{person}/{word}/001{take}",
        "clip,scene,speaker,label\n",
        "001{take},scene{person},p{person},{word}",
    ),
    "an id of two columns": (
        {"id_columns": ["Dialogue_ID", "Utterance_ID"], "label_column": "Emotion"},
        "dia{half}_utt{take}",
        "Sr No.,Utterance,Speaker,Emotion,Sentiment,Dialogue_ID,Utterance_ID\n",
        '{n},"Well, no.",p{person},{word},neutral,{half},{take}',
    ),
    "a label with its own name": (
        {"id_columns": ["subj_clip"], "label_column": "discrete"},
        "c{n}",
        "subj_clip,subject,discrete,valence\n",
        "c{n}.csv,{person},{word},0.{n}",
    ),
    "classes from 1, no subjects": (
        {"numbered_from": 1},
        "{n:05d}",
        "video_name,label\n",
        "{n},{k1}",
    ),
    "a list without a header": (
        {"numbered_from": 1, "file_columns": ["video", "frames", "label"]},
        "data/{n:05d}",
        "",
        "data/{n:05d} 9{n} {k1}",
    ),
}


def write_corpus(folder, path, header, row):
    for each in DESIGN:
        clip = folder / f"{path.format(**each)}.avi"
        clip.parent.mkdir(parents=True, exist_ok=True)
        clip.write_bytes(video(each["n"] + 1))
    (folder / "sheet.csv").write_text(header + "".join(f"{row.format(**e)}\n" for e in DESIGN))
    return folder


def plain_corpus(folder):
    return write_corpus(
        folder, "s{person}_c{n:03d}", "file,subject,mood\n", "s{person}_c{n:03d},{person},{word}"
    )


def upload_of(folder):
    return {
        "clips": ("c.zip", zip_folder(folder)),
        "sheet": ("s.csv", (folder / "sheet.csv").read_bytes()),
    }


def open_lab(portal, **tracks):
    organiser = portal.organiser()
    organiser.do("/admin/new", name="Lab", slug="lab")
    with portal.site.session() as db:
        for slug, keys in tracks.items():
            challenge = get_challenge(db, COMMAND_LINE, "lab")
            add_track(db, COMMAND_LINE, challenge, slug, scorer.rules_from_dict(keys))
    organiser.do(f"{BASE}/phases/new", slug="open", name="Open", opens_at="2020-01-01T00:00")
    return organiser


def rules_in(portal):
    with portal.site.session() as db:
        tracks = tracks_of(db, get_challenge(db, COMMAND_LINE, "lab"))
        return {track.slug: track.rules.to_dict() for track in tracks}


@pytest.mark.parametrize("corpus", CORPORA)
def test_each_clip_gets_its_own_label(tmp_path, corpus):
    keys, path, *sheet = CORPORA[corpus]
    folder, rules = (
        write_corpus(tmp_path / "clips", path, *sheet),
        scorer.rules_from_dict(OWN | keys),
    )
    track = SheetTrack("own", rules)
    prepared = prepare(folder, folder / "sheet.csv", tmp_path / "out", Choices(), track=track)
    truths = {s: scorer.load_truth(rules, tmp_path / "out/own" / s) for s in ("train", "test")}
    labels = {
        r["file"]: truths[r["split"]].labels(r["video"]) for r in rows_of(prepared.name_table)
    }
    assert labels == {f"{path.format(**each)}.avi": each["word"] for each in DESIGN}


def test_a_clip_is_not_taken_from_another_subject_s_folder(tmp_path):
    folder = write_corpus(tmp_path / "clips", *CORPORA["subjects as numbers"][1:])
    for person in (1, 2):
        (folder / f"sub0{person}/EP0_0.avi").unlink()
    rows = (folder / "sheet.csv").read_text().splitlines()
    (folder / "sheet.csv").write_text(
        "\n".join(r for r in rows if r not in ("2,EP0_0,Sad", "3,EP0_0,Sad"))
    )
    with pytest.raises(scorer.Refused, match="another subject's folder: line 2"):
        prepare(folder, folder / "sheet.csv", tmp_path / "out", Choices())


@pytest.mark.parametrize("corpus", ["an id of two columns", "names repeat between folders"])
def test_an_empty_track_is_filled_under_its_own_rules(empty_portal, tmp_path, corpus):
    keys, *layout = CORPORA[corpus]
    own = OWN | keys | {"name": "Our moods", "outside_data": "None at all."}
    organiser = open_lab(empty_portal, emotion=own, other={"preset": "megc2019"})
    before = rules_in(empty_portal)
    organiser.do(f"{BASE}/prepare", upload_of(write_corpus(tmp_path / "clips", *layout)))
    assert rules_in(empty_portal) == before
    assert "Sad 2 2 2 6 Glad 2 2 2 6" in organiser.text(f"{BASE}/data")
    organiser.do(f"{BASE}/published?published=true")
    person = empty_portal.person("a")
    sample = person.api("GET", "tracks/emotion/sample", "lab").content
    assert person.submit(sample, slug="lab").status_code == 201


def test_labels_that_a_track_s_rules_lack_are_refused(empty_portal, tmp_path):
    organiser = open_lab(
        empty_portal, mood=OWN | {"classes": ["Sad", "Mad"]}, megc={"preset": "megc2019"}
    )
    before, upload = rules_in(empty_portal), upload_of(plain_corpus(tmp_path / "clips"))
    assert "mood do not allow glad" in text_of(organiser.post(f"{BASE}/prepare", upload))
    refusal = organiser.post(f"{BASE}/prepare", upload, track="megc")
    assert "megc do not allow glad, sad" in text_of(refusal)
    assert rules_in(empty_portal) == before


def test_the_command_takes_rules_with_several_targets(empty_portal, tmp_path):
    folder = write_corpus(
        tmp_path / "clips", "c{n}", "file,subject,arousal,valence\n", "c{n},{person},0.{k},-0.{n}"
    )
    rules = 'preset = "abaw-va"\nname = "Affect"\nunit = "video"'
    (tmp_path / "affect.toml").write_text(rules)
    options = ("--labels", folder / "sheet.csv", "--out", tmp_path / "out", "--rules")
    assert "each frame" in empty_portal.command("prepare", folder, *options, "abaw-va").stderr
    assert (
        empty_portal.command("prepare", folder, *options, tmp_path / "affect.toml").exit_code == 0
    )
    truth = scorer.load_truth(tmp_path / "affect.toml", tmp_path / "out/affect/test")
    (row,) = [
        r for r in rows_of((tmp_path / "out-names.csv").read_bytes()) if r["video"] == "test_001"
    ]
    each = DESIGN[int(row["file"][1:-4])]
    assert list(truth.labels("test_001")) == [-float(f"0.{each['n']}"), each["k"] / 10]
    assert "CCC" in empty_portal.load(folder=tmp_path / "out").guest().text("/")


@pytest.mark.parametrize("heading", ["emotion", "discrete"])
def test_a_sheet_fills_a_track_of_a_class_and_a_rating(empty_portal, tmp_path, heading):
    header = f"file,subject,valence,{heading}\n"
    folder = write_corpus(tmp_path / "clips", "c{n}", header, "c{n},{person},-0.{n},{word}")
    sheet, out = folder / "sheet.csv", tmp_path / "out"
    named = dict(zip(CLASSES, ("happy", "sad"), strict=True))
    sheet.write_text(re.sub("|".join(named), lambda word: named[word[0]], sheet.read_text()))
    run = empty_portal.command(
        "prepare", folder, "--labels", sheet, "--out", out, "--rules", "mer2023"
    )
    assert run.exit_code == 0, run.stderr
    truth = scorer.load_truth("mer2023", out / "mer2023/test")
    rows = [r for r in rows_of((tmp_path / "out-names.csv").read_bytes()) if r["split"] == "test"]
    designs = {row["video"]: DESIGN[int(row["file"][1:-4])] for row in rows}
    for id_, each in designs.items():
        assert truth.labels(id_) == [named[each["word"]], -float(f"0.{each['n']}")]
    # Every person is tested on both classes alike, whatever the ratings.
    assert sorted(each["k"] for each in designs.values()) == [0] * 4 + [1] * 4
    person = empty_portal.load(folder=out).person("a")
    assert person.api("GET", "tracks/mer2023/downloads/train", "out").is_success
    again = ("--out", tmp_path / "again", "--rules", "mer2023", "--seed", 1)
    assert (
        "labels: 4 clips"
        in empty_portal.command("prepare", folder, "--labels", sheet, *again).stdout
    )


def test_preparing_again_never_tests_what_was_served(empty_portal, tmp_path):
    organiser, folder = open_lab(empty_portal), plain_corpus(tmp_path / "clips")

    def tested(seed):
        page = organiser.do(f"{BASE}/prepare", upload_of(folder), seed=seed)
        rows = rows_of(organiser.get(f"{BASE}/data/mood/names.csv").content)
        return {row["file"] for row in rows if row["split"] == "test"}, text_of(page)

    earlier, first = tested(1)[0], tested(0)[0]
    assert earlier != first
    organiser.do(f"{BASE}/published?published=true")
    assert empty_portal.person("a").api("GET", "tracks/mood/downloads/train", "lab").is_success
    assert "Nothing was changed" in tested(0)[1]
    again, page = tested(1)
    assert (again, "get their labels: 4 clips" in page) == (first, True)

    for clip in folder.glob("*.avi"):
        clip.rename(clip.with_name(clip.name.replace("_c", "_take")))
    sheet = folder / "sheet.csv"
    sheet.write_text(sheet.read_text().replace("_c", "_take"))
    empty_portal.command(
        "prepare", folder, "--labels", sheet, "--out", tmp_path / "next", "--seed", 1
    )
    rows = rows_of((tmp_path / "next-names.csv").read_bytes())
    assert {r["file"].replace("_take", "_c") for r in rows if r["split"] == "test"} == first
    assert empty_portal.command("import", tmp_path / "next", "--yes").exit_code == 0


def test_signals_transcripts_and_features_go_with_their_clips(empty_portal, tmp_path):
    folder = plain_corpus(tmp_path / "clips")
    for name in ("features/egemaps", "features/names", "Biosignals/signals"):
        (folder / name).mkdir(parents=True)
    for each in DESIGN:
        old, n = "s{person}_c{n:03d}".format(**each), each["n"]
        (folder / f"{old}.srt").write_text(f"Words of clip number {n}")
        (folder / f"{old}.txt").write_text(each["word"])
        (folder / f"Biosignals/signals/{old}_ecg.csv").write_text(f"t,ecg\n0,{n}.5\n1,7\n")
        text = f"name;f0\n'{each['word']}/{old}.wav';{n}.25\n"
        (folder / f"features/egemaps/{old}.csv").write_text(text)
        np.save(folder / f"features/{old}.npy", np.full(9, n + 0.5))
        np.savez(folder / f"features/names/{old}.npz", name=old, x=np.arange(9))
    organiser = open_lab(empty_portal)
    page = text_of(organiser.do(f"{BASE}/prepare", upload_of(folder)))
    assert "old names: features/names/ID.npz, transcripts/ID.txt." in page
    for row in rows_of(organiser.get(f"{BASE}/data/mood/names.csv").content):
        new, split, n = row["video"], row["split"], int(row["file"][4:7])
        served = files_in(organiser.api("GET", f"tracks/mood/downloads/{split}", "lab").content)
        own = {
            name.split("/", 2)[2].replace(new, "ID"): c for name, c in served.items() if new in name
        }
        assert np.load(io.BytesIO(own.pop("features/ID.npy")))[0] == n + 0.5
        assert {name: content.decode() for name, content in own.items() if name[:2] != "ID"} == {
            "transcripts/ID.srt": f"Words of clip number {n}",
            "signals/Biosignals/ID_ecg.csv": f"t,ecg\n0,{n}.5\n1,7\n",
            "features/egemaps/ID.csv": f"name;f0\n'{new}';{n}.25\n",
        }


def test_a_clip_s_sound_and_features_follow_it_where_names_repeat(tmp_path):
    folder = write_corpus(tmp_path / "clips", *CORPORA["subjects as numbers"][1:])
    for clip in sorted(folder.rglob("*.avi")):
        (place := folder / "features" / clip.parent.name).mkdir(parents=True, exist_ok=True)
        (place / f"{clip.stem}.csv").write_text(f"size\n{clip.stat().st_size}.5\n")
        with wave.open(str(clip.with_suffix(".wav")), "wb") as sound:
            sound.setparams((1, 2, 8000, 0, "NONE", ""))
            sound.writeframes(bytes(2 * clip.stat().st_size))
    prepared = prepare(folder, folder / "sheet.csv", tmp_path / "out", Choices())
    assert prepared.ignored == []
    for row in rows_of(prepared.name_table):
        place, size = tmp_path / "out/emotion" / row["split"], (folder / row["file"]).stat().st_size
        assert (place / f"features/{row['video']}.csv").read_text() == f"size\n{size}.5\n"
        with wave.open(str(place / row["video"] / f"{row['video']}.wav")) as sound:
            assert sound.getnframes() == size


def test_real_mpeg_clips_reach_a_participant_and_are_remembered(empty_portal, shared, tmp_path):
    from baseline.video import count_frames

    (folder := tmp_path / "clips").mkdir()
    rows = ["file,subject,pain_score"]
    for number, clip in enumerate(sorted(shared.glob("faces/videos/*.mpg"))):
        shutil.copy(clip, folder)
        rows.append(f"{clip.name},s{number},{number}")
    (folder / "sheet.csv").write_text("\n".join(rows))
    options = ("prepare", folder, "--labels", folder / "sheet.csv", "--out")
    assert empty_portal.command(*options, tmp_path / "grid", "--unseen", "s1,s3").exit_code == 0
    person = empty_portal.load(folder=tmp_path / "grid").person("a")
    for split, count in (("train", 3), ("test", 2)):
        served = files_in(person.api("GET", f"tracks/pain-score/downloads/{split}", "grid").content)
        clips = [content for name, content in served.items() if name.endswith(".mpg")]
        (tmp_path / "served.mpg").write_bytes(clips[0])
        assert (len(clips), count_frames(tmp_path / "served.mpg")) == (count, 75)
    names = rows_of((tmp_path / "grid-names.csv").read_bytes())
    answers = "".join(f"{r['video']},{r['subject'][1]}\n" for r in names if r["split"] == "test")
    assert (
        person.scored(answers.encode(), "pain-score", slug="grid", name="p.csv")["result"]["score"]
        == 0
    )
    assert (
        "cannot be unseen"
        in empty_portal.command(*options, tmp_path / "b", "--unseen", "s0").stderr
    )


def test_a_track_whose_target_has_two_words_is_filled(empty_portal, tmp_path):
    keys = {"unit": "video", "values": "real", "range": [0, 20], "metric": "mse"}
    organiser = open_lab(empty_portal, pain=keys | {"targets": ["pain intensity"]})
    layout = ("c{n}", "file,subject,Pain intensity\n", "c{n},{person},{k}")
    organiser.do(f"{BASE}/prepare", upload_of(write_corpus(tmp_path / "clips", *layout)))
    assert "All videos 4 4 4 12" in organiser.text(f"{BASE}/data")
    assert list(rules_in(empty_portal)) == ["pain"]
