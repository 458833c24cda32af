"""The organisers' one download of everything."""

import csv
import io
import json
import os
import re
import tracemalloc

import pytest

import scorer
from app.archive.streaming import download_everything
from app.challenges.lookup import get_challenge
from app.core.actor import COMMAND_LINE
from app.core.files import StoredFile
from app.models.papers import Paper
from tests.app.teams.steps import form_team
from tests.harness.data import PDF, case, emotions, files_in, true_emotions, write_dataset
from tests.harness.portal import PASSWORD
from tests.support import CASES

ARCHIVE = "/admin/c/fera2011/archive"


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_the_tables_name_everyone_and_every_file(portal, tmp_path):
    portal.load(folder=write_dataset(tmp_path / "other", 'slug = "other"\nname = "Other"'))
    a, b, c, _ = (portal.person(handle) for handle in "abcd")
    form_team(a, b)
    a.scored(emotions(9))
    b.scored(emotions(0), data={"method": "Net", "code_url": "https://example.org/code"})
    c.scored(emotions(5))
    c.scored(case("au"), "au")
    c.scored(emotions(7), slug="other")
    a.do("/c/fera2011/paper", {"file": ("p.pdf", PDF)}, title="Our paper")
    c.do("/c/other/paper", {"file": ("p.pdf", PDF)}, title="Elsewhere")
    organiser = portal.organiser()
    files = files_in(organiser.get(ARCHIVE).content)
    people = rows_of(files["participants.csv"])
    assert [(p["email"][0], p["team"], p["track"], p["rank"], p["method"]) for p in people] == [
        ("a", "Team", "emotion", "1", "Net"),
        ("b", "Team", "emotion", "1", "Net"),
        ("c", "", "au", "1", ""),
        ("c", "", "emotion", "2", ""),
        ("d", "", "", "", ""),
    ]
    first = people[0]
    assert (first["score"], first["code_url"]) == ("1.0", "https://example.org/code")
    assert (files[first["predictions"]], files[first["paper"]]) == (emotions(0), PDF)
    assert len(files) == 2 + 3 + 1
    everything = files_in(organiser.get(ARCHIVE, params={"predictions": "all"}).content)
    (unranked,) = [row for row in rows_of(everything["submissions.csv"]) if not row["rank"]]
    assert (unranked["sent_by"], everything[unranked["predictions"]]) == ("a", emotions(9))
    assert len(everything) == len(files) + 1
    assert "archive.downloaded" in organiser.text("/admin/audit")


def test_names_stay_inside_the_folder_and_cells_stay_text(portal):
    person = portal.person("a", name='=cmd|"/../../Nguyễn"')
    person.scored(emotions(1), name="../run.exe", data={"method": "@SUM(A1)"})
    person.do("/c/fera2011/paper", {"file": ("p.pdf", PDF)}, title="+1")
    files = files_in(portal.organiser().get(ARCHIVE).content)
    assert list(files)[2:] == [
        "predictions/benchmark-emotion/1-cmd-Nguyễn",
        "papers/1-cmd-Nguyễn.pdf",
    ]
    (row,) = rows_of(files["participants.csv"])
    assert [row[name][:2] for name in ("name", "method", "paper_title")] == ["'=", "'@", "'+"]


@pytest.mark.parametrize(("track", "name"), [("au", "with-confidences"), ("emotion", "clean")])
def test_a_deleted_accounts_predictions_come_without_its_name(portal, track, name):
    person, sent = portal.person("a", name="Secret Name"), case(track, f"{name}.zip")
    person.scored(sent, track)
    person.do("/account/delete", password=PASSWORD)
    files = files_in(portal.organiser().get(ARCHIVE).content)
    assert not re.search(rb"Secret|a@example", b"".join(files.values()))
    (row,) = rows_of(files["submissions.csv"])
    manifest = scorer.load_truth(track, CASES / track / "truth.zip").manifest
    ours, theirs = (
        scorer.read_predictions(manifest, scorer.Upload("p.zip", io.BytesIO(content))).digest
        for content in (files[row["predictions"]], sent)
    )
    assert ours == theirs


def test_a_file_that_vanishes_meanwhile_is_listed(portal):
    portal.person("a").do("/c/fera2011/paper", {"file": ("p.pdf", PDF)}, title="Paper")
    with portal.site.session() as db:
        portal.site.store.delete(db.find(StoredFile, db.find(Paper, 1).file_id).key)
    files = files_in(portal.organiser().get(ARCHIVE).content)
    assert b"papers/1-a.pdf" in files["missing.txt"]


def test_memory_holds_a_piece_at_a_time(portal):
    large = {"file": ("p.pdf", PDF + os.urandom(16 * 2**20))}
    portal.person("a").do("/c/fera2011/paper", large, title="Paper")
    with portal.site.session() as db:
        challenge = get_challenge(db, COMMAND_LINE, "fera2011")
        pieces = download_everything(db, COMMAND_LINE, challenge, "all")
    tracemalloc.start()
    try:
        size, (_, peak) = sum(map(len, pieces)), tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < size / 2


def test_predictions_keep_the_ending_of_any_form_that_is_read(portal):
    content = json.dumps(true_emotions()).encode()
    portal.person("a").scored(content, name="Run.JSON")
    files = files_in(portal.organiser().get(ARCHIVE).content)
    assert files["predictions/benchmark-emotion/1-a.json"] == content
