"""No attempt is spent by accident."""

import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

import fera
import scorer
from fera.packing import pack_path
from tests.harness.data import emotions, expected
from tests.harness.portal import BENCHMARK
from tests.support import CASES

CLEAN = CASES / "emotion" / "same" / "clean.zip"
SHIFTED = CASES / "reported" / "au-shifted-with-noise.zip"


def test_the_same_predictions_cost_one_attempt_in_all(remote, contest, caplog):
    first = remote.submit("emotion", CLEAN, method="ViT")
    assert first.score == pytest.approx(expected("emotion")["score"], abs=1e-4)
    assert first.interval[0] < first.score < first.interval[1]
    shutil.unpack_archive(CLEAN, "folder")
    again = remote.submit("emotion", "folder", method="ViT")
    assert (first.is_new, again.is_new, again.id, again.attempts_left) == (True, False, first.id, 1)
    assert remote.check("emotion", CLEAN).scored_in == ["challenge"]

    contest.now = BENCHMARK
    assert remote.submit("emotion", CLEAN, method="ViT").id == first.id
    assert "phase='benchmark'" in caplog.text
    assert remote.status().attempts_left["emotion"] == 2
    assert remote.submit("emotion", CLEAN, method="ViT", phase="benchmark").is_new


def test_a_retrained_model_does_not_spend_an_attempt_unasked(remote):
    remote.submit("emotion", CLEAN, method="My  ViT ")
    Path("retrained.zip").write_bytes(emotions(3))
    with pytest.raises(fera.PortalError, match="already submission #1"):
        remote.submit("emotion", "retrained.zip", method="My  ViT ")
    assert remote.submit("emotion", "retrained.zip", method="My ViT", another_attempt=True).is_new
    Path("third.zip").write_bytes(emotions(4))
    with pytest.raises(fera.PortalError, match="No attempts are left") as raised:
        remote.submit("emotion", "third.zip", method="Third")
    assert raised.value.status == 409


@pytest.mark.parametrize("first_method", ["", "ViT"])
def test_a_call_without_a_method_spends_one_attempt_however_often_it_runs(remote, first_method):
    remote.submit("emotion", CLEAN, method=first_method)
    Path("retrained.zip").write_bytes(emotions(3))
    with pytest.raises(fera.PortalError, match="already submission #1"):
        remote.submit("emotion", "retrained.zip")
    assert remote.status().attempts_left["emotion"] == 1
    assert remote.submit("emotion", "retrained.zip", another_attempt=True).is_new


def test_a_refusal_is_the_one_that_the_scorer_gives_offline(remote):
    faulty = CASES / "emotion/refused/unknown-word.zip"
    with pytest.raises(scorer.Refused) as online:
        remote.submit("emotion", faulty)
    with pytest.raises(scorer.Refused) as offline:
        scorer.read_predictions(remote.download().manifest("emotion"), faulty)
    assert online.value.problems == offline.value.problems
    assert remote.status().submissions == []


def test_someone_without_approval_is_sent_to_the_eula(server, contest):
    portal = fera.connect(server.url, contest.person("b", approved=False).token)
    with pytest.raises(fera.PortalError, match="/c/fera2011/eula"):
        portal.submit("emotion", CLEAN)


def test_of_a_folder_only_prediction_files_are_sent(tmp_path):
    sent = ["a.JSON", "a.npy", "a.npz", "v/a.dat"]
    for name in [*sent, "v/a.avi", "model.pt", ".git/a.txt"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "v/loop").symlink_to(tmp_path)
    with pack_path(tmp_path) as (_, file):
        assert zipfile.ZipFile(file).namelist() == sent


def test_suspicions_must_be_accepted(remote):
    with pytest.raises(scorer.Refused, match=r"(?s)shifted left.*accept_suspicions=True"):
        remote.submit("au", SHIFTED)
    assert remote.status().submissions == []
    assert remote.submit("au", SHIFTED, accept_suspicions=True).is_new
    assert not remote.submit("au", SHIFTED).is_new


def test_misplaced_columns_are_seen_in_arrays_too(remote):
    with zipfile.ZipFile(SHIFTED) as archive:
        names = [name for name in archive.namelist() if name.endswith(".dat")]
        arrays = {
            Path(n).name[:8]: np.loadtxt(archive.open(n), delimiter=",", ndmin=2) for n in names
        }
    with pytest.raises(scorer.Refused, match=r"(?s)shifted left.*accept_suspicions=True"):
        remote.submit("au", arrays)
    assert remote.submit("au", arrays, accept_suspicions=True).is_new
