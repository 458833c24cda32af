"""An extra file never passes test labels on while they can still be used."""

import pytest

import scorer
from tests.harness.data import case, emotions, files_in, true_emotions, write_dataset, zip_of
from tests.harness.portal import CLOSES, TWO_PHASES, text_of
from tests.support import CASES

FILES = "/admin/c/fera2011/extras/files"
TABLE = "video,emotion\n" + "".join(f"{video},{word}\n" for video, word in true_emotions().items())


def kit(labels):
    features = {f"kit/features/{video}.csv": "f0\n0.5\n" for video in true_emotions()}
    inner = {f"kit/answers/{name}": content for name, content in labels.items()}
    return zip_of({"kit/README.txt": "Run it.", "kit/run.py": "", **features, **inner})


def test_labels_are_found_alone_and_inside_a_kit(empty_portal):
    organiser = empty_portal.load(TWO_PHASES.split("\n\n")[0]).organiser()
    leaks = {
        "all.csv": TABLE + "train_001,joy\n",
        "earlier.zip": emotions(2),
        "table.zip": kit({"gold.csv": TABLE}),
        "files.zip": kit(files_in((CASES / "au/truth.zip").read_bytes())),
    }
    for name, content in leaks.items():
        refusal = organiser.post(FILES, {"file": (name, content)}, test_set="main")
        assert f"participants would get it: {name}" in text_of(refusal)
    for name, content in {"baseline.zip": kit(files_in(case("emotion"))), "a.bin": b"\0"}.items():
        organiser.do(FILES, {"file": (name, content)})
    empty_portal.now = CLOSES
    empty_portal.organiser("later").do(FILES, {"file": ("all.csv", TABLE)})


def test_an_import_looks_into_its_own_extras_and_the_stored_ones(empty_portal, tmp_path):
    folder = write_dataset(tmp_path / "set")
    (folder / "extras").mkdir()
    (folder / "extras/notes.csv").write_text(TABLE)
    with pytest.raises(scorer.Refused, match=r"notes\.csv \(emotion"):
        empty_portal.load(folder=folder)
    (folder / "extras/notes.csv").unlink()
    organiser = empty_portal.organiser()
    organiser.do("/admin/new", name="FERA", slug="fera2011", tracks=["au", "emotion"])
    organiser.do(FILES, {"file": ("early.csv", TABLE)})
    with pytest.raises(scorer.Refused, match=r"early\.csv \(emotion"):
        empty_portal.load(folder=folder)
