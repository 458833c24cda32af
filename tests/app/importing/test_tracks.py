"""Any track loads from its own kind of files, and participants get what they need for it."""

import io
import json
import wave
import zipfile

import pytest
from PIL import Image

import scorer
from app.core.actor import COMMAND_LINE
from app.core.errors import Invalid, NeedsConfirmation
from app.importing.datasets import import_dataset
from tests.harness.data import files_in, video, write_tracks, zip_folder
from tests.harness.portal import TWO_PHASES, text_of

DATA = "/admin/c/fera2011/data"
PAIN = {"unit": "video", "values": "real", "targets": ["pain"], "range": [0, 10], "metric": "mse"}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def ratings(rows):
    return "valence,arousal\n" + "".join(f"{n / 10},{-n / 20}\n" for n in range(rows))


def image(shade, form="jpeg"):
    file = io.BytesIO()
    Image.new("L", (8, 8), shade).save(file, form, comment=b"secret")
    return file.getvalue()


def download(person, track, split):
    response = person.api("GET", f"tracks/{track}/downloads/{split}")
    assert response.status_code == 200, response.text
    return files_in(response.content)


def frames_asked(person, track):
    videos = person.api("GET", f"tracks/{track}/manifest").json()["videos"]
    return {each["id"]: each["frames"] for each in videos}


def test_every_preset_goes_from_import_to_a_score(empty_portal, tmp_path):
    given = {f"t{number}": name for number, name in enumerate(scorer.presets())} | {"pain": PAIN}
    tracks = write_tracks(tmp_path / "set", given, videos=6)
    person = empty_portal.load(folder=tmp_path / "set").person("a")
    for slug, track in tracks.items():
        expected = scorer.score(track.truth, track.guesses(0.6)).score
        score = person.scored(track.predictions(0.6), slug)["result"]["score"]
        assert score == pytest.approx(expected, abs=5.1e-5)
        for split in ("train", "val"):
            content = person.api("GET", f"tracks/{slug}/downloads/{split}").content
            zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path / "download")
            folder = tmp_path / "download" / slug
            rules = scorer.load_rules(folder / "protocol.json")
            served = scorer.load_truth(rules, folder / split)
            assert not served.changed_videos(scorer.load_truth(track.rules, track.folder / split))
        assert "test_" not in (folder / "subjects.csv").read_text()
    with empty_portal.site.session() as db:
        assert not import_dataset(db, COMMAND_LINE, tmp_path / "set").has_changes


def test_pages_speak_of_the_challenges_own_tracks(empty_portal, tmp_path):
    pain = PAIN | {"name": "Pain", "outside_data": "Only public data may be used."}
    write_tracks(tmp_path / "set", {"va": "abaw-va", "pain": pain})
    guest = empty_portal.load(folder=tmp_path / "set").guest()
    home, formats = guest.text("/"), guest.text("/c/fera2011/format")
    for words in ("valence and arousal", "Lower is better", "Only public data may be used."):
        assert words in home
    assert "video,frame,valence,arousal" in formats
    assert not [word for word in ("forbidden", "emotion", "AU") if word in home + formats]
    assert "Train Val Test, seen Test, unseen Total" in empty_portal.organiser().text(DATA)


def test_the_format_page_has_each_tracks_own_examples(portal):
    page = text_of(portal.guest().get("/c/fera2011/format"))
    for track in ("au", "emotion"):
        for code in scorer.examples(scorer.preset(track)).values():
            assert " ".join(code.split()) in page
    assert "(AD50, speech) active are not scored for AU25 and AU26" in page


def test_the_format_page_spells_out_its_metrics(empty_portal, tmp_path):
    write_tracks(tmp_path / "set", {"va": "abaw-va", "strength": "fera2017-intensity"})
    page = empty_portal.load(folder=tmp_path / "set").guest().text("/c/fera2011/format")
    assert "CCC is Lin's concordance correlation coefficient" in page
    assert "ICC(3,1) is the intraclass correlation coefficient" in page


def test_validation_is_served_like_training_and_kept_apart_from_the_test(empty_portal, tmp_path):
    files = {
        "abaw-va/Train_Set/a.txt": ratings(3),
        "abaw-va/validation/b.txt": ratings(4),
        "abaw-va/Test_Set/c.txt": ratings(5),
        "challenge.toml": TWO_PHASES,
    }
    person = empty_portal.load(folder=write(tmp_path / "set", files)).person("a")
    assert person.api("GET", "tracks/abaw-va/downloads/val").status_code == 403
    empty_portal.now = empty_portal.now.replace(hour=1)
    assert [name.split("/")[:3] for name in download(person, "abaw-va", "val")] == [
        ["abaw-va", "val", "b"]
    ]
    leak = {"val": ("c.txt", ratings(5).encode())}
    refusal = empty_portal.organiser().post(f"{DATA}/abaw-va", leak)
    assert "also among the training data" in text_of(refusal)


def test_two_people_in_one_video_and_media_shared_by_tracks(empty_portal, tmp_path):
    files = {
        "abaw-va/train/video4_left.txt": ratings(3),
        "abaw-va/test/video4_right.txt": ratings(3),
        "abaw-va/test/46.txt": ratings(2),
        "abaw-va/test/46_right.txt": ratings(2),
        "abaw-va/test/461.txt": ratings(4),
        "abaw-expr/test/461.txt": "0\n1\n1\n-1\n",
        "media/batch1/video4.avi": video(3),
        "media/batch1/46.avi": video(2),
        "media/batch2/461.avi": video(4),
        "media/batch2/unused.avi": video(9),
    }
    with empty_portal.site.session() as db:
        outcome = import_dataset(db, COMMAND_LINE, write(tmp_path / "set", files))
    assert outcome.ignored == ["media/batch2/unused.avi"]
    person = empty_portal.person("a")
    assert frames_asked(person, "abaw-va") == {"46": 2, "46_right": 2, "461": 4, "video4_right": 3}
    assert sorted(download(person, "abaw-va", "test")) == [
        "abaw-va/manifest.json",
        *(f"abaw-va/test/{name}/{name}.avi" for name in ("46", "461", "video4")),
    ]
    assert "abaw-expr/test/461/461.avi" in download(person, "abaw-expr", "test")


def test_a_lost_video_is_not_replaced_by_one_with_a_shorter_name(empty_portal, tmp_path):
    files = {"video45.txt": ratings(2), "video45_1.txt": ratings(2), "video45.avi": video(2)}
    write(tmp_path / "set/abaw-va/test", files)
    with pytest.raises(scorer.Refused, match="no video file: video45_1"):
        empty_portal.load(folder=tmp_path / "set")


def intensities(recording, first, last, level=0):
    return {
        f"AU{au:02d}/{recording}_AU{au:02d}.csv": "".join(
            f"{frame},{(frame + au + level) % 6}\n" for frame in range(first, last + 1)
        )
        for au in scorer.preset("fera2017-intensity").aus
    }


def test_nine_views_share_a_coded_stretch_of_labels(empty_portal, tmp_path):
    track, views = tmp_path / "set/int", [f"F001_T1_{view}" for view in range(1, 10)]
    write(track / "test", intensities("F001_T1", 3, 6) | {f"{v}.avi": video(8) for v in views})
    rows = "".join(f"{view},F001,test,{view[-1]}\n" for view in views)
    write(track, {"subjects.csv": f"video,subject,split,view\n{rows}"})
    toml = '[tracks.int]\npreset = "fera2017-intensity"\nbreakdowns = ["view"]'
    with empty_portal.site.session() as db:
        import_dataset(db, COMMAND_LINE, write(track.parent, {"challenge.toml": toml}))
    person, organiser = empty_portal.person("a"), empty_portal.organiser()
    assert frames_asked(person, "int") == dict.fromkeys(views, 4)
    sample = person.api("GET", "tracks/int/sample").content
    receipt = organiser.api("GET", f"tracks/int/submissions/{person.scored(sample, 'int')['id']}")
    assert "view=9" in receipt.json()["result"]["partitions"]
    fix = zip_folder(write(tmp_path / "fix", intensities("F001_T1", 3, 6, level=1)))
    preview = organiser.post(f"{DATA}/int", {"test": ("fix.zip", fix)})
    assert "changes the labels of 9 videos" in text_of(preview)


@pytest.mark.parametrize(
    ("track", "labels", "counts"),
    [
        ("abaw-va", {"a.txt": ratings(5)}, "a (5 rows, 4 frames)"),
        ("fera2017-intensity", intensities("a", 3, 6), "a (rows up to frame 6, 4 frames)"),
    ],
)
def test_differing_frame_counts_are_accepted_knowingly(
    empty_portal, tmp_path, track, labels, counts
):
    write(tmp_path / "set" / track / "test", labels | {"a.avi": video(4)})
    with empty_portal.site.session() as db, pytest.raises(NeedsConfirmation) as question:
        import_dataset(db, COMMAND_LINE, tmp_path / "set")
    assert counts in str(question.value)
    organiser = empty_portal.load(folder=tmp_path / "set").organiser()
    assert f"frame counts were accepted for {counts}" in organiser.text(DATA)
    with empty_portal.site.session() as db:
        assert not import_dataset(db, COMMAND_LINE, tmp_path / "set").has_changes


def test_still_images_and_face_crops_are_served_under_neutral_names(empty_portal, tmp_path):
    files = {
        "megc2019/test/labels.csv": "video,label\n7,positive\n8,negative",
        "megc2019/test/positive/7.jpg": image(1),
        "megc2019/test/8/8.tif": image(2, "tiff"),
        "abaw-va/test/2.txt": ratings(2),
        "abaw-va/test/crops/2/glad_00001.jpg": image(3),
        "abaw-va/test/crops/2/2.jpg": image(4),
    }
    person = empty_portal.load(folder=write(tmp_path / "set", files)).person("a")
    served = download(person, "megc2019", "test") | download(person, "abaw-va", "test")
    assert sorted(name for name in served if "manifest" not in name) == [
        "abaw-va/test/2/00001.jpg",
        "abaw-va/test/2/2.jpg",
        "megc2019/test/7/7.jpg",
        "megc2019/test/8/8.png",
    ]
    assert not any(b"secret" in content for content in served.values())
    write(tmp_path / "set", {"abaw-va/test/crops/2/00003.jpg": "not an image"})
    with pytest.raises(scorer.Refused, match=r"not decode: 2 \(00003.jpg\)"):
        empty_portal.load(folder=tmp_path / "set")


def test_a_clip_may_have_audio_alone_or_beside_its_video(empty_portal, tmp_path):
    folder = write(
        tmp_path / "set/emotiw/test", {"1.txt": "Sad", "2.txt": "Fear", "2.avi": video()}
    )
    for name in ("1.wav", "2.wav"):
        with wave.open(str(folder / name), "wb") as sound:
            sound.setparams((1, 2, 8000, 0, "NONE", ""))
            sound.writeframes(name.encode() * 80)
    served = download(empty_portal.load(folder=tmp_path / "set").person("a"), "emotiw", "test")
    assert [name.rpartition("/")[2] for name in served][1:] == ["1.wav", "2.avi", "2.wav"]
    assert served["emotiw/test/1/1.wav"].endswith(b"1.wav" * 80)


def test_labels_can_be_split_anew_before_any_submission(empty_portal, tmp_path):
    for name, (train, test) in {"first": "ab", "second": "ba"}.items():
        files = {f"abaw-va/train/{train}.txt": ratings(2), f"abaw-va/test/{test}.txt": ratings(2)}
        empty_portal.load(folder=write(tmp_path / name, files))
    assert frames_asked(empty_portal.person("a"), "abaw-va") == {"a": 2}


def test_a_files_rules_reach_a_track_that_has_no_data_yet(empty_portal):
    organiser = empty_portal.organiser()
    organiser.do("/admin/new", name="FERA", slug="fera2011", tracks=["emotion"])
    organiser.do(DATA, {"file": ("challenge.toml", b'[emotion]\nemotions = ["calm", "cross"]')})
    assert "calm or cross" in organiser.text("/c/fera2011")


def test_a_tracks_texts_can_change_under_its_data(empty_portal, tmp_path):
    tracks = write_tracks(tmp_path / "set", {"va": "abaw-va"})
    person = empty_portal.load(folder=tmp_path / "set").person("a")
    person.scored(tracks["va"].predictions(0.5), "va")
    empty_portal.organiser().do("/admin/c/fera2011/rules/va", title="From the browser")
    with empty_portal.site.session() as db:
        assert not import_dataset(db, COMMAND_LINE, tmp_path / "set").has_changes
        assert "From the browser" in person.text("/")
        with (tmp_path / "set/challenge.toml").open("a") as file:
            file.write('name = "From the file"')
        assert not import_dataset(db, COMMAND_LINE, tmp_path / "set").fixes
    assert "From the file" in person.text("/")
    rules = json.loads(download(person, "va", "train")["va/protocol.json"])
    assert scorer.rules_from_dict(rules) == tracks["va"].rules


def test_a_folder_of_clips_is_pointed_to_prepare(empty_portal, tmp_path):
    with pytest.raises(Invalid, match="prepare them first"):
        empty_portal.load(folder=write(tmp_path / "clips", {"01_joy.avi": video()}))
