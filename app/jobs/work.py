"""What each kind of job does. Every one can be run again from its start without harm."""

import shutil
from collections.abc import Callable
from dataclasses import astuple, dataclass
from pathlib import Path

import scorer
from app.core.actor import Actor
from app.core.progress import Progress
from app.core.site import Db
from app.core.tables import Json
from app.datasets.name_tables import keep_name_table
from app.importing.datasets import Outcome, load_folder
from app.jobs.folders import unpacked
from app.label_fixes.deciding import put_in_force
from app.label_fixes.rescoring import score_under
from app.labels.versions import LabelFix, waiting_fixes
from app.models.challenges import Challenge
from app.models.jobs import Kind
from app.preparing.dataset import Choices, prepare
from app.preparing.surroundings import surroundings_of
from scorer.datasets.layout import CHALLENGE_FILE


@dataclass(frozen=True)
class Run:
    db: Db
    actor: Actor
    challenge: Challenge
    folder: Path
    arguments: Json
    progress: Progress

    @property
    def fix(self) -> LabelFix:
        return LabelFix(*self.arguments["fix"])

    def uploads(self) -> Path:
        return unpacked(self.db.site, self.folder, self.arguments["uploads"], self.progress)


def _import(run: Run) -> Json:
    note = run.arguments.get("note", "")
    outcome = load_folder(
        run.db, run.actor, run.challenge, run.uploads(), note=note, progress=run.progress
    )
    return _after_loading(run, outcome, [])


def _prepare(run: Run) -> Json:
    uploads, dataset = run.uploads(), run.folder / "dataset"
    shutil.rmtree(dataset, ignore_errors=True)
    (sheet,) = (uploads / "sheet").iterdir()
    choices = Choices.model_validate(run.arguments["choices"])
    around = surroundings_of(run.db, run.challenge)
    chosen = run.arguments.get("track")
    prepared = prepare(
        uploads / "clips",
        sheet,
        dataset,
        choices,
        track=next((track for track in around.tracks.values() if track.slug == chosen), None),
        surroundings=around,
        progress=run.progress,
        scratch=run.db.site.scratch,
    )
    # The challenge keeps its own name.
    (dataset / CHALLENGE_FILE).write_text(prepared.track.toml, "utf-8")
    outcome = load_folder(
        run.db, run.actor, run.challenge, dataset, progress=run.progress, ignored=prepared.ignored
    )
    keep_name_table(run.db, run.actor, run.challenge, prepared.track.slug, prepared.name_table)
    return _after_loading(run, outcome, prepared.notes)


def _after_loading(run: Run, outcome: Outcome, notes: list[str]) -> Json:
    for fix in outcome.fixes:
        score_under(run.db, run.actor, run.challenge, fix, run.progress)
    if outcome.fixes:
        said = ["The labels are stored, but not in force yet."]
    elif outcome.has_changes:
        said = ["The data is checked and loaded. Compare the counts below with yours.", *notes]
    else:
        said = ["Nothing was changed: all of this is loaded already."]
    if outcome.ignored:
        said.append(f"Ignored: {scorer.listed([name[-80:] for name in outcome.ignored], 3)}.")
    return {"message": " ".join(said), "fix": astuple(outcome.fixes[0]) if outcome.fixes else None}


def _score(run: Run) -> Json:
    score_under(run.db, run.actor, run.challenge, run.fix, run.progress)
    return {"message": "", "fix": astuple(run.fix)}


def _put_in_force(run: Run) -> Json:
    message = put_in_force(run.db, run.actor, run.challenge, run.fix, run.progress)
    return with_next_fix(run.db, run.challenge, message)


def with_next_fix(db: Db, challenge: Challenge, message: str) -> Json:
    """Leads on to another label fix that waits, if there is one."""
    if waiting := waiting_fixes(db, challenge):
        return {"message": f"{message} Another label fix is waiting.", "fix": astuple(waiting[0])}
    return {"message": message, "fix": None}


WORK: dict[Kind, Callable[[Run], Json]] = {
    "import": _import,
    "prepare": _prepare,
    "score": _score,
    "put_in_force": _put_in_force,
}
