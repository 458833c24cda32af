"""Other challenges, from an empty portal to a final ranking, held to the plain scorers."""

import io
import shutil
from datetime import timedelta
from importlib import import_module
from statistics import fmean

import numpy as np
import pandas as pd
import pytest

import scorer
from tests.browser import steps
from tests.browser.audit import Audit
from tests.browser.visitor import file_of
from tests.harness.data import files_in, zip_folder, zip_of
from tests.harness.portal import CLOSES, OPENS, RELEASE
from tests.scorer import task_cases

ABAW = {
    "abaw-au": "ABAW action units",
    "abaw-expr": "ABAW expressions",
    "abaw-va": "ABAW valence and arousal",
}


@pytest.fixture
def tools(shared, monkeypatch):
    """The maker of files in each challenge's own layout, and the plain way to score them."""
    monkeypatch.syspath_prepend(shared / "tools")
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    return import_module("make_track_cases").Cases(frames=60), import_module("reference_tracks")


def create(stage, tracks=(), **options):
    organiser = stage.logged_in(stage.portal.organiser(), **options)
    organiser.open("/admin/new")
    for title in ("Action units", "Emotions"):
        organiser.field(title).uncheck()
    for title in tracks:
        organiser.field(title).check()
    organiser.send("Create the challenge", {"Name": "This year", "Short name": "now"})
    return organiser


def upload(organiser, folder):
    organiser.follow("Data and labels")
    archive = file_of("set.zip", zip_folder(folder))
    organiser.send("Upload the data set", {"Data set archive": archive})
    organiser.sees("The data is checked and loaded.")


def open_to_entrants(stage, organiser):
    """Publishes the challenge, and returns an entrant's browser and API client."""
    times = {"Opening": OPENS, "Test release": RELEASE, "Deadline": CLOSES}
    typed = {label: f"{instant:%Y-%m-%dT%H:%M}" for label, instant in times.items()}
    organiser.follow("Phases and results", "Add a phase")
    organiser.send("Save the phase", {"Name": "Contest", "Short name": "contest", **typed})
    organiser.follow("Settings")
    organiser.agree("Publish the challenge")
    stage.portal.now = RELEASE + timedelta(minutes=1)
    person = stage.portal.person("entrant")
    entrant = stage.logged_in(person)
    entrant.open("/c/now")
    return entrant, person


def finalise(stage, organiser):
    stage.portal.now = CLOSES
    organiser.follow("Phases and results")
    organiser.agree("Publish the leaderboard")
    organiser.agree("Make the ranking final")


def shows_ranking(visitor, track, scores):
    """`scores` are by entrant, the best first."""
    visitor.open(f"/c/now/tracks/{track}/leaderboard")
    visitor.sees("final")
    shown = [
        (row[1], float(row[2].replace("\N{MINUS SIGN}", "-")))
        for row in visitor.table("Leaderboard")
    ]
    assert shown == [(name, pytest.approx(score, abs=5.1e-5)) for name, score in scores.items()]


def test_abaw_with_three_tracks(stage, tools, tmp_path):
    cases, expected = tools[0], {}
    for preset in ABAW:
        expected[preset] = cases.write(tmp_path / "cases", preset)["score"]
        shutil.copytree(tmp_path / "cases" / preset / "truth", tmp_path / "set" / preset / "test")
        for split in ("Train_Set", "Validation_Set"):
            (tmp_path / "set" / preset / split).mkdir()
            cases.write(tmp_path / split, preset)  # other labels than the test set's
            source = tmp_path / split / preset / "truth/461.txt"
            shutil.copy(source, tmp_path / "set" / preset / split / f"{split[0]}1.txt")
    organiser = create(stage, ABAW.values())
    upload(organiser, tmp_path / "set")
    entrant, _ = open_to_entrants(stage, organiser)
    for preset, title in ABAW.items():
        steps.submit(entrant, title, (tmp_path / "cases" / preset / "predictions.txt").read_bytes())
    finalise(stage, organiser)
    for preset in ABAW:
        shows_ranking(entrant, preset, {"entrant": expected[preset]})


def test_abaw_11_with_its_sum_of_subtasks_and_its_clips(stage, tmp_path):
    titles = {preset: scorer.preset(preset).title for preset in ("abaw-mtl", "abaw-ah")}
    cases, expected, audit = task_cases.Cases(), {}, Audit()
    for preset in titles:
        expected[preset] = cases.write(tmp_path / "cases", preset)
        (tmp_path / "set" / preset / "test").mkdir(parents=True)
        shutil.copy(tmp_path / "cases" / preset / "truth.txt", tmp_path / "set" / preset / "test")
    organiser = create(stage, titles.values())
    organiser.open("/admin/c/now/rules/abaw-mtl")
    audit.check(organiser.page, "subtasks-rules")
    upload(organiser, tmp_path / "set")
    entrant, _ = open_to_entrants(stage, organiser)
    for preset, title in titles.items():
        steps.check(entrant, title, (tmp_path / "cases" / preset / "predictions.txt").read_bytes())
        audit.check(entrant.page, f"{preset}-check")
        entrant.press(steps.CONFIRM)
        audit.check(entrant.page, f"{preset}-result")
        if preset == "abaw-mtl":
            *subtasks, total = entrant.table("Score by subtask")
            assert [row[0] for row in subtasks] == ["valence-arousal", "expression", "action units"]
            assert sum(float(row[1]) for row in subtasks) == pytest.approx(
                float(total[1]), abs=2e-4
            )
            assert len(entrant.table("F1 by class, action units")) == 13
    finalise(stage, organiser)
    for preset in titles:
        shows_ranking(entrant, preset, {"entrant": expected[preset]})
        audit.check(entrant.page, f"{preset}-leaderboard")
    entrant.open("/c/now/format")
    audit.check(entrant.page, "subtasks-format")
    assert audit.faults == []


def test_fera_2017_intensity_by_view(stage, tools, tmp_path):
    (cases, plain), track = tools, tmp_path / "set/intensity"
    cases.write(tmp_path / "cases", "fera2017-intensity")
    shutil.copytree(tmp_path / "cases/fera2017-intensity/truth", track / "test")
    truth = nine_views_of(track / "test")
    rows = {f"{video},{video[:4]},test,{video[-1]}\n" for video, _ in truth.index}
    (track / "subjects.csv").write_text("video,subject,split,view\n" + "".join(sorted(rows)))
    view = truth.index.get_level_values("video").str[-1].astype(int).to_numpy()
    noise = np.random.default_rng(0).normal(size=truth.shape) * view[:, None] / 4
    predicted = (truth.replace(9, 0) + noise).clip(0, 5).round(3)

    def plain_score(rows, guesses=predicted):
        return fmean(plain.by_target(plain.icc, truth[rows], guesses[rows], 9).values())

    organiser = create(stage, java_script_enabled=False)
    organiser.follow("Add a track", "FERA 2017 AU intensity")
    rules = {"Short name": "intensity", "Name": "Intensity", "Breakdowns": "view"}
    organiser.send("Add the track", rules)
    upload(organiser, tmp_path / "set")
    entrant, _ = open_to_entrants(stage, organiser)
    steps.submit(entrant, "Intensity", predicted.to_csv().encode())
    contrary = stage.portal.person("contrary")
    contrary.scored((5 - predicted).to_csv().encode(), "intensity", slug="now", name="p.csv")
    finalise(stage, organiser)
    scores = {"entrant": plain_score(view > 0), "contrary": plain_score(view > 0, 5 - predicted)}
    shows_ranking(entrant, "intensity", scores)
    organiser.open("/submissions/1")
    organiser.sees(*(f"{plain_score(view == number):.4f}" for number in range(1, 10)))


def nine_views_of(folder):
    """Reads a file for each recording and AU into one table, with every row once for each view."""
    columns = {}
    for path in sorted(folder.rglob("*.csv")):
        recording, _, au = path.stem.rpartition("_AU")
        levels = pd.read_csv(path, names=["frame", "level"], index_col="frame")["level"]
        for view in range(1, 10):
            columns.setdefault(f"AU{int(au)}", {})[f"{recording}_{view}"] = levels
    return pd.DataFrame({au: pd.concat(rows, names=["video"]) for au, rows in columns.items()})


def test_the_acted_clips_through_prepare(stage, tools, shared):
    plain, clips = tools[1], shared / "faces/acted"
    # Two sentences of four keep the test short.
    sheet = pd.read_csv(clips / "labels.csv", dtype=str).query("sentence <= '02'")
    archive = zip_of({name: (clips / name).read_bytes() for name in sheet["file"]})
    organiser = create(stage)
    organiser.follow("Data and labels", "Start from clips and a sheet")
    files = {
        "Clips": file_of("clips.zip", archive),
        "Sheet of labels": file_of("labels.csv", sheet.to_csv(index=False).encode()),
    }
    organiser.send("Prepare and load", files | {"Unseen subjects (optional)": "02, 05"})
    organiser.sees("In the test set only: subject 02, 05.")
    assert organiser.table("Counts of Emotions")[-1] == ["All videos", "30", "30", "24", "84"]
    names = pd.read_csv(io.BytesIO(organiser.download("Private table of old and new names")))
    truth = names[names["split"] == "test"].merge(sheet, on="file").set_index("video")["emotion"]

    entrant, person = open_to_entrants(stage, organiser)
    served = files_in(person.api("GET", "tracks/emotion/downloads/test", "now").content)
    assert sorted(name.split("/")[2] for name in served if ".mp4" in name) == sorted(truth.index)
    predicted = truth.mask(np.arange(len(truth)) % 3 == 0, "neutral")
    steps.submit(entrant, "Emotions", predicted.to_csv().encode())
    finalise(stage, organiser)
    rates = [plain.accuracy(part, predicted[part.index]) for _, part in truth.groupby(truth)]
    shows_ranking(entrant, "emotion", {"entrant": fmean(rates)})
