"""Test labels that arrive inside the training data are never served."""

import pytest

from tests.harness.data import files_in, zip_of
from tests.harness.portal import text_of

UPLOAD = "/admin/c/lab/data/emotion"


@pytest.fixture
def organiser(empty_portal):
    organiser = empty_portal.organiser()
    organiser.do("/admin/new", name="Lab", slug="lab", tracks=["emotion"])
    return organiser


def two_folders(training, test):
    return ("all.zip", zip_of({f"{training}/a1.txt": "joy", f"{test}/b1.txt": "fear"}))


MIXED = {
    "folders": two_folders("Train_Set", "Test_Set"),
    "wrapped": two_folders("corpus/labels/Train_AFEW", "corpus/labels/Test_AFEW"),
    "alone": ("all.zip", zip_of({"a1.txt": "joy", "Private test 2/b1.txt": "fear"})),
    "inner zip": ("all.zip", zip_of({"labels.zip": two_folders("train", "testing")[1]})),
    "tables": ("all.zip", zip_of({"test_labels.csv": "video,emotion\nb1,fear\nb2,joy"})),
    "column": ("all.csv", b"video,emotion,Usage\na1,joy,Training\nb1,fear,PublicTest\n"),
    "archive's name": ("Test_Set.zip", zip_of({"b1.txt": "fear"})),
}


def test_a_test_set_in_an_open_field_is_refused(organiser):
    for name, upload in MIXED.items():
        for field in ("train", "val"):
            assert "holds a test set" in text_of(organiser.post(UPLOAD, {field: upload})), name
    refusal = organiser.post(UPLOAD, {"test": MIXED["folders"]})
    assert "holds a training set: Train_Set" in text_of(refusal)
    assert "No data yet" in organiser.text("/admin/c/lab/data")


def test_other_uses_of_the_word_pass(organiser):
    files = {"Stress test/a1.txt": "joy", "Stress test/pressor_test_2.txt": "fear"}
    organiser.do(UPLOAD, {"train": ("train_test_split.zip", zip_of(files))})
    organiser.do(UPLOAD, {"test": ("v.zip", zip_of({"Validation_Set/b1.txt": "joy"}))})
    organiser.do("/admin/c/lab/phases/new", slug="open", name="Open", opens_at="2030-01-01T00:00")
    served = files_in(organiser.api("GET", "tracks/emotion/downloads/train", "lab").content)
    assert len(served) == 2
