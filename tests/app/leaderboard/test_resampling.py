"""A leaderboard goes by people where it knows ten, and nothing without a score ranks."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from sqlalchemy import select, update

import scorer
from app.core.actor import COMMAND_LINE
from app.importing.datasets import import_dataset
from app.labels.hidden import LabelVersion
from app.labels.scoring import evaluator
from app.models.labels import Evaluation
from app.models.submissions import Submission
from app.submissions.uploads import load_predictions
from tests.app.labels.kinds import TRACKS
from tests.app.labels.steps import change_evaluations
from tests.deployment.keep_data_folder import KEPT
from tests.deployment.remote import installed
from tests.harness.data import write_tracks, zipped

PAGE = "/c/fera2011/tracks/pain/leaderboard"


@pytest.fixture
def load(empty_portal, tmp_path):
    def load_(people):
        folder = tmp_path / "kinds"
        (track,) = write_tracks(folder, {"pain": TRACKS["pain"]}, videos=120).values()
        rows = [f"{video},p{n * people // 120},test" for n, video in enumerate(track.labels)]
        table = track.folder / "subjects.csv"
        kept = [row.split(",")[:3] for row in table.read_text().split() if "test" not in row]
        table.write_text("\n".join([*map(",".join, kept), *rows]))
        return empty_portal.load(folder=folder), track

    return load_


def off_in_first(track, count):
    """Gives predictions that are right but for the first videos, which show the first people."""
    guesses = {v: label + 3 * (n < count) for n, (v, label) in enumerate(track.labels.items())}
    return zipped(guesses, protocol=track.rules)


@pytest.mark.parametrize(
    ("people", "is_tied", "phrase"),
    [(10, True, "hold for new people"), (5, False, "only for the few people in them")],
)
def test_two_peoples_videos_are_evidence_only_about_those_people(load, people, is_tied, phrase):
    portal, track = load(people)
    person = portal.person("a")
    portal.person("b").scored(off_in_first(track, 0), "pain")
    receipt = person.scored(off_in_first(track, 24), "pain")
    board = person.board("pain")
    assert [entry["tied_with_leader"] for entry in board["entries"]] == [True, is_tied]
    result = f"/submissions/{receipt['id']}"
    exported = person.api("GET", "tracks/pain/exports/leaderboard.tex").text
    pages = [person.text(PAGE), person.text(result), person.get(f"{result}/latex").text]
    for text in board["resampling"], receipt["result"]["resampling"]["note"], exported, *pages:
        assert phrase in text
        assert "own scores" not in text
    assert ("5 people, whose own scores" in portal.organiser().text(result)) == (people == 5)


def test_labels_from_before_the_upgrade_go_by_people_once_they_are_imported_again(load):
    portal, track = load(10)
    with portal.site.session() as db, db.writing():
        db.execute(update(LabelVersion).values(resample="videos"))
    person = portal.person("a")
    person.scored(off_in_first(track, 24), "pain")
    assert "resample videos" in person.board("pain")["resampling"]
    assert portal.command("import", portal.dataset, "--yes").exit_code == 0
    assert "resample people" in person.board("pain")["resampling"]
    with portal.site.session() as db:
        import_dataset(db, replace(COMMAND_LINE, confirms_all=True), portal.dataset)
        assert len(db.scalars(select(LabelVersion)).all()) == 2


def test_an_entry_without_a_score_has_no_rank(load):
    portal, track = load(5)
    person, organiser = portal.person("a"), portal.organiser()
    person.scored(off_in_first(track, 0), "pain")
    portal.person("b").scored(off_in_first(track, 24), "pain")
    unlabelled = scorer.make_truth(track.rules, dict.fromkeys(track.labels, -1))
    result = scorer.score(unlabelled, dict.fromkeys(track.labels, 5))

    def without_labels(evaluation):
        if evaluation.submission_id == 1:
            evaluation.score, evaluation.result = result.score, result.to_dict()

    change_evaluations(portal, without_labels)
    entries = person.board("pain")["entries"]
    assert [(each["rank"], each["name"]) for each in entries] == [(1, "b"), (None, "a")]
    assert (entries[1]["score"], entries[1]["interval"]) == (None, None)
    assert "Unranked: no class has a score" in person.text(PAGE)
    assert "does not rank" in person.text("/submissions/1")
    for path in "/submissions/1", "/admin/c/fera2011/tracks/pain/results", "/admin/submissions":
        assert organiser.get(path).status_code == 200
    for name in "leaderboard.tex", "leaderboard.csv", "classes.tex":
        assert person.api("GET", f"tracks/pain/exports/{name}").status_code == 200


@pytest.mark.parametrize("schema", ["0002", "0008"])
def test_the_upgrade_gives_stored_profiles_the_form_of_new_ones(tmp_path, schema):
    shutil.unpack_archive(KEPT / f"schema-{schema}.zip", tmp_path)
    with closing(sqlite3.connect(tmp_path / "data" / "fera.sqlite")) as old, old:
        old.execute("UPDATE phases SET finalised_at = NULL")
    with installed(tmp_path) as portal, portal.site.session() as db:
        rows = db.execute(select(Evaluation, Submission.test_set_id).join(Submission)).all()
        assert {kept.result["task"] for kept, _ in rows} >= {"au", "emotion"}
        for kept, test_set in rows:
            evaluate = evaluator(db, test_set, kept.label_version, None)
            predictions = load_predictions(db, kept.submission_id)
            (fresh,) = evaluate(predictions)
            assert kept.result.keys() == fresh.result.keys()
            changed = scorer.Predictions(predictions.manifest, predictions.values[:, ::-1])
            distances = scorer.distances_from(
                evaluate(changed)[0].profile, [kept.profile, fresh.profile]
            )
            assert distances[0] == pytest.approx(distances[1], rel=1e-4)
            assert kept.profile.partition(b"}")[0] == fresh.profile.partition(b"}")[0]
