"""The main job on real video: import, download, train the baseline, submit and score."""

import json
import subprocess
import sys
import zipfile
from contextlib import closing
from io import BytesIO

import pytest

from tests.harness.portal import Portal
from tests.harness.servers import fera

pytestmark = pytest.mark.slow


def succeeds(*arguments, **options):
    run = fera(*arguments, **options)
    assert run.returncode == 0, run.stderr
    return run.stdout


def test_the_baseline_on_a_download_gets_the_offline_score(shared, tmp_path):
    dataset, download, out = (tmp_path / name for name in ("acted", "download", "out"))
    maker = [sys.executable, shared / "tools/make_acted_set.py", shared / "faces/acted"]
    subprocess.run([*maker, dataset, "02,05,07"], check=True)
    with closing(Portal(tmp_path, now=None)) as portal:
        succeeds("admin", "import", dataset, "--yes", environment=portal.environment)
        person = portal.person("a")
        for split in ("train", "test"):
            content = person.api("GET", f"tracks/emotion/downloads/{split}", "acted").content
            zipfile.ZipFile(BytesIO(content)).extractall(download)
        assert not list((download / "emotion/test").rglob("*.dat"))
        quick = ("--method", "lbp", "--detect-every", 200, "--folds", 3)
        succeeds("baseline", "run", download, "--out", out, *quick)
        result = person.scored((out / "emotion.zip").read_bytes(), slug="acted")["result"]

    track = dataset / "emotion"
    files = ("--truth", track / "test", "--subjects", track / "subjects.csv")
    rules, predictions = track / "protocol.json", out / "emotion.zip"
    offline = json.loads(succeeds("score", rules, *files, "--pred", predictions, "--json"))
    assert result["signature"] == offline["signature"]
    for name, partition in offline["partitions"].items():
        assert result["partitions"][name]["score"] == pytest.approx(partition["score"], abs=5.1e-5)
    # Guessing gets one in six. Videos that lost their labels on the way would too.
    assert result["score"] > 0.25
