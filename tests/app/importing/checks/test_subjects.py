"""However the splits arrive, the partitions are those of the whole subjects table."""

import numpy as np
import pytest
from sqlalchemy import select

from app.labels.partitions import UNSEEN, partitions_of
from app.models import datasets
from tests.app.importing.checks.sets import EMOTIONS, clip, write_set
from tests.harness.data import files_in, zipped
from tests.harness.portal import text_of

BASE = "/admin/c/lab"
SPLITS = {
    "train": {"a1": "joy"},
    "val": {"v1": "fear"},
    "test": {"t1": "joy", "t2": "fear", "t3": "anger"},
}
HEADER = "video,subject,split\n"
ROWS = {
    "train": "a1,ann,train\n",
    "val": "v1,bo,val\n",
    "test": "t1,ann,test\nt2,bo,test\nt3,cy,test\n",
}
WHOLE = HEADER + "".join(ROWS.values())


@pytest.fixture
def organiser(empty_portal):
    organiser = empty_portal.organiser()
    organiser.do("/admin/new", name="Lab", slug="lab", tracks=["emotion"])
    organiser.do(f"{BASE}/phases/new", slug="open", name="Open", opens_at="2030-01-01T00:00")
    return organiser


def files(split, table=None, labels=None):
    upload = {split: ("labels.zip", zipped(labels or SPLITS[split]))}
    return upload | ({"subjects": ("s.csv", table.encode())} if table else {})


def upload(organiser, *arguments):
    return organiser.do(f"{BASE}/data/emotion", files(*arguments))


@pytest.mark.parametrize(
    "steps",
    [
        [("train", WHOLE), ("val",), ("test",)],
        [("test", WHOLE), ("train",), ("val",)],
        [(split, HEADER + ROWS[split]) for split in ("test", "train", "val")],
        [(split, HEADER + ROWS[split]) for split in ("val", "train", "test")],
        [("test", WHOLE.replace(ROWS["val"], "")), ("train",), ("val", WHOLE)],
        [("test", WHOLE.replace(ROWS["val"], "")), ("train",), ("val", "video,subject\nv1,Bo")],
    ],
)
def test_any_order_of_uploads_gives_the_same_partitions(organiser, steps):
    for step in steps:
        upload(organiser, *step)
    assert "All videos 1 1 2 1 5" in organiser.text(f"{BASE}/data")


def test_a_later_validation_split_rescores_the_partitions(empty_portal, organiser):
    upload(organiser, "test", WHOLE.replace(ROWS["val"], ""))
    organiser.do(f"{BASE}/published?published=true")
    person = empty_portal.person("a")
    person.scored(zipped(SPLITS["test"] | {"t3": "joy"}), slug="lab")

    def unseen_score():
        (receipt,) = person.submissions(slug="lab")
        return receipt["result"]["partitions"]["person_independent"]["score"]

    assert unseen_score() == 0.5
    waiting = upload(organiser, "test", None, SPLITS["test"] | {"t1": "relief"})
    assert "Decide on that first" in text_of(
        organiser.post(f"{BASE}/data/emotion", files("val", WHOLE))
    )
    organiser.do(f"{waiting.url.path}/aside")
    organiser.do(upload(organiser, "val", WHOLE).url.path)
    assert unseen_score() == 0


def test_open_videos_are_checked_against_the_table_that_came_earlier(organiser):
    upload(organiser, "train", WHOLE)
    refusal = organiser.post(f"{BASE}/data/emotion", files("val", None, {"t2": "fear"}))
    assert "by the subjects table: t2" in text_of(refusal)
    upload(organiser, "test")
    refusal = organiser.post(f"{BASE}/data/emotion", files("val", None, {"v9": "fear"}))
    assert "video is unknown: v9" in text_of(refusal)


def test_a_test_set_is_not_called_unseen_beside_training_videos_of_unknown_people(organiser):
    upload(organiser, "train")
    refusal = organiser.post(f"{BASE}/data/emotion", files("test", HEADER + ROWS["test"]))
    assert "video is unknown: a1" in text_of(refusal)


@pytest.mark.parametrize(("is_served", "counts"), [(True, "1 2 1 4"), (False, "1 1 2 4")])
def test_a_removed_split_s_people_stay_seen_if_it_was_served(
    empty_portal, organiser, is_served, counts
):
    for split in SPLITS:
        upload(organiser, split, WHOLE)
    organiser.do(f"{BASE}/published?published=true")
    if is_served:
        assert empty_portal.person("a").api("GET", "tracks/emotion/downloads/val", "lab").is_success
    organiser.do(f"{BASE}/data/emotion/splits/val/remove")
    upload(organiser, "test", WHOLE.replace(ROWS["val"], ""))
    assert f"All videos {counts}" in organiser.text(f"{BASE}/data")


def load(portal, folder, **splits):
    """Imports clips, each given as its number and its subject. Returns the unseen test ids."""
    rows, labelled = [], {}
    for split, clips in splits.items():
        ids = [f"{split}_{place}" for place in range(len(clips))]
        labelled[split] = {v: ("joy", clip(n)) for v, (n, _) in zip(ids, clips, strict=True)}
        rows += [f"{v},{who},{split}\n" for v, (_, who) in zip(ids, clips, strict=True)]
    (write_set(folder, labelled) / "emotion/subjects.csv").write_text(HEADER + "".join(rows))
    with portal.load(folder=folder).site.session() as db:
        return partitions_of(db, db.scalars(select(datasets.TestSet)).one())[UNSEEN]


TRAIN, TEST = [(0, "ann"), (1, "bo")], [(2, "ann"), (3, "bo"), (4, "cy")]


@pytest.mark.parametrize(
    ("removal", "later", "unseen"),
    [
        # Ann's clip goes, and its id is used again.
        ("", {"train": [(1, "bo")]}, ("test_2",)),
        ("", {"train": [(5, "bo")], "test": TEST}, ("test_2",)),
        ("splits/train/remove", {"train": [(5, "bo")]}, ("test_2",)),
        ("remove", {"train": [(1, "bo")], "test": TEST}, ("test_2",)),
        # The table was wrong: the clip is Cy's.
        ("", {"train": [(0, "cy"), (1, "bo")]}, ("test_0",)),
        ("splits/train/remove", {"train": [(0, "cy"), (1, "bo")]}, ("test_0",)),
        # Another corpus has the same names for other people.
        ("", {"train": [(5, "bo")], "test": [(6, "ann")]}, ("test_0",)),
        ("remove", {"train": [(5, "bo")], "test": [(6, "ann")]}, ("test_0",)),
    ],
)
def test_people_stay_seen_after_their_served_clips_have_gone(
    empty_portal, tmp_path, removal, later, unseen
):
    assert load(empty_portal, tmp_path / "a", train=TRAIN, test=TEST) == ("test_2",)
    person, download = empty_portal.person("a"), ("GET", "tracks/emotion/downloads/train", "lab")
    assert person.api(*download).is_success
    if removal:
        empty_portal.organiser().do(f"{BASE}/data/emotion/{removal}")
    assert load(empty_portal, tmp_path / "b", **later) == unseen
    assert load(empty_portal, tmp_path / "again", **later) == unseen
    table = files_in(person.api(*download).content)["emotion/subjects.csv"]
    assert len(table.splitlines()) == 1 + len(later["train"])


def test_people_whose_clips_nobody_downloaded_become_unseen(empty_portal, tmp_path):
    load(empty_portal, tmp_path / "a", train=TRAIN, test=TEST)
    assert load(empty_portal, tmp_path / "b", train=[(1, "bo")]) == ("test_0", "test_2")


def test_a_download_keeps_a_negative_number_and_disarms_a_formula(organiser):
    upload(organiser, "train", "video,subject,split,view,note\na1,ann,train,-30,-1+cmd\n")
    served = files_in(organiser.api("GET", "tracks/emotion/downloads/train", "lab").content)
    assert b"a1,ann,train,-30,'-1+cmd" in served["emotion/subjects.csv"]


@pytest.mark.parametrize(
    ("slug", "train", "test", "asked"),
    [
        ("lab", (5, "dee"), (6, "Ann"), "Count ann as unseen in the track mood of lab"),
        # The track emotion has a rule on outside data, so its names count only with a clip.
        ("lab", (5, "cy"), (6, "eve"), ""),
        ("lab", (5, "cy"), (3, "eve"), "Count cy as unseen in the track emotion of lab"),
        ("lab", (5, "ann"), (6, "cy"), ""),
        # Only a clip in common shows that another challenge means the same people.
        ("next", (1, "bo"), (6, "ann"), "Count ann as unseen in the track mood of next"),
        ("next", (5, "bo"), (6, "ann"), ""),
    ],
)
def test_the_import_asks_if_another_track_trains_on_unseen_people(
    empty_portal, tmp_path, slug, train, test, asked
):
    load(empty_portal, tmp_path / "a", train=TRAIN, test=TEST)
    splits = {"train": {"m1": ("joy", clip(train[0]))}, "test": {"m2": ("joy", clip(test[0]))}}
    folder = write_set(tmp_path / "b", splits, slug, "mood", more='outside_data = ""')
    (folder / "mood/subjects.csv").write_text(f"{HEADER}m1,{train[1]},train\nm2,{test[1]},test\n")
    printed = empty_portal.command("import", folder, "--yes").stdout
    assert asked in printed
    assert printed.count("as unseen") == bool(asked)
    assert "Nothing was changed" in empty_portal.command("import", folder).stdout


def test_the_import_asks_before_served_people_count_as_new(empty_portal, tmp_path):
    load(empty_portal, tmp_path / "a", train=TRAIN, test=TEST)
    assert empty_portal.person("a").api("GET", "tracks/emotion/downloads/train", "lab").is_success
    splits = {"train": {"m1": ("joy", clip(5))}, "test": {"m2": ("joy", clip(6))}}
    folder = write_set(tmp_path / "b", splits)
    (folder / "emotion/subjects.csv").write_text(f"{HEADER}m1,bo,train\nm2,ann,test\n")
    assert "Count ann as unseen" in empty_portal.command("import", folder).stderr


@pytest.mark.parametrize(("takes", "is_asked"), [(1, True), (2, False)])
def test_the_import_asks_if_a_test_label_is_the_class_that_its_person_lacks(
    empty_portal, tmp_path, takes, is_asked
):
    """Ten people act each class, and one clip of each person is tested."""
    splits, rows = {"train": {}, "test": {}}, HEADER
    ids = iter(np.random.default_rng(0).permutation(100))
    for person in range(10):
        for at, label in enumerate(EMOTIONS * takes):
            split, video = "test" if at == person % 5 else "train", f"v{next(ids)}"
            splits[split][video] = label
            rows += f"{video},p{person},{split}\n"
    (write_set(tmp_path / "set", splits) / "emotion/subjects.csv").write_text(rows)
    answer = empty_portal.command("import", tmp_path / "set")
    assert ("training videos lack" in answer.stderr, answer.exit_code) == (is_asked, is_asked)
