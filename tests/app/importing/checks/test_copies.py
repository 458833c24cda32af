"""A video whose labels participants hold, or will get, never becomes a test video."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from sqlalchemy import null, update

import scorer
from app.core.actor import COMMAND_LINE
from app.datasets.identities import content_hash
from app.datasets.media.tags import strip_tags
from app.datasets.old_zips import upgrade_old_zips
from app.importing.datasets import import_dataset
from app.models.datasets import TrainingSet
from tests.app.datasets.test_tags import PIXELS, write_tagged_video
from tests.app.importing.checks.sets import EMOTIONS, clip, write_set
from tests.harness.portal import CLOSES, TWO_PHASES

LABELS = [EMOTIONS[k] for k in np.random.default_rng(0).permutation(np.arange(30) % 5)]
SERVED = "Participants have downloaded a test video"


def videos(prefix, numbers, labels=LABELS):
    return {f"{prefix}{number}": (labels[number], clip(number)) for number in numbers}


@pytest.fixture
def load(empty_portal, tmp_path_factory):
    def load(splits, **options):
        return empty_portal.load(
            folder=write_set(tmp_path_factory.mktemp("set"), splits, **options)
        )

    return load


def download(person, split="train"):
    assert person.api("GET", f"tracks/emotion/downloads/{split}", "lab").status_code == 200


@pytest.mark.parametrize("split", ["train", "val"])
def test_the_splits_can_be_swapped_only_until_a_participant_has_downloaded(load, split):
    first = {split: videos("a", [0, 1]), "test": videos("b", [2, 3])}
    swapped = {split: videos("c", [2, 3]), "test": videos("d", [0, 1])}
    download(load(first).organiser(), split)
    download(load(swapped).person("a"), split)
    with pytest.raises(scorer.Refused, match=rf"{SERVED}.*of lab.*b2, b3"):
        load(first)


def test_what_was_served_outlives_its_challenge(load):
    portal = load({"train": videos("a", range(25))})
    download(portal.person("a"))
    portal.organiser().do("/admin/c/lab/remove", short_name="lab")
    with pytest.raises(scorer.Refused, match=f"{SERVED}.*: x3\\."):
        load({"test": videos("x", [3, 27])}, slug="next")
    renamed = {"track": "mood", "classes": [f"{word}ful" for word in EMOTIONS]}
    with pytest.raises(scorer.Refused, match=SERVED):
        load({"test": videos("x", range(25), [f"{word}ful" for word in LABELS])}, **renamed)
    # The same videos can be labelled for something else.
    ages = ["young", "old"]
    test = videos("x", range(25), np.random.default_rng(1).choice(ages, 25))
    load({"test": test}, track="age", classes=ages)


def test_labels_without_media_are_known_by_their_ids(load):
    served = {f"{number:03d}": label for number, label in enumerate(LABELS)}
    download(load({"train": served}).person("a"))
    with pytest.raises(scorer.Refused, match=SERVED):
        load({"train": {"z": "joy"}, "test": dict(list(served.items())[:4])})
    load({"test": dict(zip(served, reversed(LABELS), strict=True))}, slug="unrelated")


def test_labels_by_frame_are_known_under_any_id(empty_portal, tmp_path):
    trace = "valence,arousal\n" + "".join(f"{step / 50},0\n" for step in range(30))
    for name in ("train/a.txt", "test/b.txt"):
        (tmp_path / "set/abaw-va" / name).parent.mkdir(parents=True)
        (tmp_path / "set/abaw-va" / name).write_text(trace)
    with pytest.raises(scorer.Refused, match="also among the training data"):
        empty_portal.load(folder=tmp_path / "set")


def test_two_challenges_keep_each_other_s_labels_while_they_run(load):
    one_phase = TWO_PHASES.split("\n\n")[0]
    portal = load({"train": videos("a", [0]), "test": videos("b", [1, 2])}, more=one_phase)
    with pytest.raises(scorer.Refused, match="also in the emotion training set of lab"):
        load({"test": videos("x", [0, 3])}, slug="next")
    with pytest.raises(scorer.Refused, match="test set “main” of lab is also in"):
        load({"train": videos("x", [1])}, slug="next")
    portal.now = CLOSES
    download(portal.person("a"))
    load({"train": videos("x", [1])}, slug="next")
    load({"test": {"b1": "joy", "b2": "joy"}}, more=one_phase)


def test_a_download_during_an_import_stops_it(load, tmp_path):
    portal = load({"train": videos("a", [0, 1])})
    person = portal.person("a")
    folder = write_set(tmp_path / "new", {"train": videos("c", [2]), "test": videos("d", [0])})

    def progress(step, done, total):
        if "Packing" in step:
            download(person)

    with portal.site.session() as db, pytest.raises(scorer.Refused, match=SERVED):
        import_dataset(db, replace(COMMAND_LINE, confirms_all=True), folder, progress)


def test_one_id_in_two_splits_is_asked_about_if_the_media_differ(load, empty_portal, tmp_path):
    with pytest.raises(scorer.Refused, match="have one id, rename one"):
        load({"train": {"001": "joy"}, "test": {"001": "fear"}})
    splits = {"train": {"001": ("joy", clip(0))}, "test": {"001": ("fear", clip(1))}}
    folder = write_set(tmp_path / "set", splits)
    assert "1 id (001)" in empty_portal.command("import", folder).stderr
    assert empty_portal.command("import", folder, "--yes").exit_code == 0


def test_tags_container_and_sound_do_not_change_a_video_s_content(tmp_path):
    write_tagged_video(tmp_path / "a.mp4")
    write_tagged_video(tmp_path / "b.mkv", audio="ac3")
    write_tagged_video(tmp_path / "other.mp4", times=range(8))
    strip_tags(tmp_path / "a.mp4", tmp_path / "c.mp4")
    for name in ("a.png", "a.tif"):
        Image.fromarray(PIXELS).save(tmp_path / name)
    Image.fromarray(PIXELS[::-1]).save(tmp_path / "other.png")
    hashes = {path.name: content_hash(path) for path in tmp_path.glob("*.*")}
    assert hashes["a.mp4"] == hashes["b.mkv"] == hashes["c.mp4"] != hashes["other.mp4"]
    assert hashes["a.png"] == hashes["a.tif"] != hashes["other.png"]


def test_a_training_set_of_an_earlier_version_is_recognised_by_content_too(load, tmp_path):
    write_tagged_video(tagged := tmp_path / "tagged.avi", "mpeg4", "ac3")
    strip_tags(tagged, clean := tmp_path / "clean.avi")
    portal = load({"train": {"a": ("joy", tagged.read_bytes())}})
    with portal.site.session() as db, db.writing():
        db.execute(update(TrainingSet).values(identities=null()))
    download(portal.person("a"))
    upgrade_old_zips(portal.site, threading.Event())
    with pytest.raises(scorer.Refused, match=SERVED):
        load({"train": videos("c", [2]), "test": {"b": ("joy", clean.read_bytes())}})


def test_two_videos_may_have_the_same_short_transcript(empty_portal, tmp_path):
    folder = write_set(tmp_path / "set", {"train": {"a": "joy"}, "test": {"b": "fear"}})
    for name in ("train/transcripts/a.txt", "test/transcripts/b.txt"):
        (folder / "emotion" / name).parent.mkdir()
        (folder / "emotion" / name).write_text("Yeah.")
    assert (
        empty_portal.load(folder=folder).organiser().text("/admin/c/lab/data").count("1 media") == 2
    )
