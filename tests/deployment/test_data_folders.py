"""The data folder and the backup of each released schema still work."""

import json
import shutil
import threading

import pytest

import scorer
from app.core.schema import VERSIONS
from app.datasets.old_zips import upgrade_old_zips
from app.operations.copying import TRANSIENT
from tests.deployment.keep_data_folder import KEPT
from tests.deployment.populate import boards_of, rows_of
from tests.deployment.released import either_source, opened
from tests.deployment.remote import faults_of
from tests.harness.data import PDF, case, emotions
from tests.harness.portal import PASSWORD

RELEASED = ("0002", "0008", VERSIONS[-1])


def cut_down(found, like):
    """Later versions may add keys."""
    if isinstance(like, dict):
        return {key: cut_down(found[key], value) for key, value in like.items()}
    if isinstance(like, list):
        return [cut_down(*pair) for pair in zip(found, like, strict=True)]
    return found


def as_shown(number):
    return scorer.round_score(float(number))


@either_source
@pytest.mark.parametrize("version", RELEASED)
def test_a_kept_data_folder_works(tmp_path, version, source, database_url):
    archive = KEPT / f"schema-{version}.zip"
    assert archive.exists(), "Run: python -m tests.deployment.keep_data_folder"
    shutil.unpack_archive(archive, tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_text(), parse_float=as_shown)
    with opened(tmp_path, source, database_url) as portal:
        counts = {table: len(rows) for table, rows in rows_of(portal).items()}
        if version < "0019":  # since then, parsed predictions are files of their own
            counts["files"] -= counts["submissions"] + counts["drafts"]
        if source == "backup":
            expected["rows"] = {t: n for t, n in expected["rows"].items() if t not in TRANSIENT}
        assert cut_down(counts, expected["rows"]) == expected["rows"]
        assert cut_down(boards_of(portal), expected["boards"]) == expected["boards"]
        assert faults_of(portal) == []
        person, organiser = portal.guest(), portal.guest()
        person.do("/login", email="first@example.org", password=PASSWORD)
        assert person.get("/submissions/2/file").content == case("emotion")
        upgrade_old_zips(portal.site, threading.Event())
        assert person.get("/c/fera2011/tracks/emotion/downloads/train").content.startswith(b"PK")
        # Version 1.0's made-up videos do not decode, so their tags cannot be removed.
        test_videos = person.get("/c/fera2011/tracks/emotion/downloads/test")
        assert test_videos.status_code == (409 if version == "0002" else 200)
        organiser.do("/login", email="organiser@example.org", password=PASSWORD)
        organiser.do("/login/code", code=portal.code())
        assert organiser.get("/papers/1/file").content == PDF
        assert portal.person("late").scored(emotions(0))["result"]["score"] == 1
        assert person.ranking()[0] == (1, "late")
