"""`fera admin import`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.installation import installation, with_consent
from app.core.actor import COMMAND_LINE, Actor

if TYPE_CHECKING:
    from app.core.progress import Progress
    from app.labels.reports import TrackReport


def import_data(
    dataset: Annotated[Path, typer.Argument(exists=True, help="A data set folder or archive.")],
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Agree to whatever the import would change.")
    ] = False,
    misaligned: Annotated[
        bool,
        typer.Option(
            "--accept-misaligned",
            help="Accept labels with more or fewer rows than their video has frames.",
        ),
    ] = False,
    ids: Annotated[
        bool,
        typer.Option(
            "--accept-ids",
            help="Accept test ids that predict the labels only because they name the people.",
        ),
    ] = False,
    unchecked: Annotated[
        bool,
        typer.Option(
            "--accept-unchecked",
            help="Vouch that extra files and the test set's companion files hold no test labels.",
        ),
    ] = False,
    slug: Annotated[
        str,
        typer.Option("--challenge", help="The short name of an existing challenge to load into."),
    ] = "",
) -> None:
    """Load media and labels, whole or not at all. It asks before anything is lost."""
    from app.challenges.lookup import get_challenge, phases_of, tracks_of
    from app.dashboard.organisers import open_tasks
    from app.importing.datasets import Outcome, import_dataset
    from app.labels.reports import track_report

    def run(actor: Actor) -> Outcome:
        chosen = get_challenge(db, actor, slug) if slug else None
        with progress_bar() as progress:
            return import_dataset(db, actor, dataset, progress, chosen)

    flags = {
        "--yes": yes,
        "--accept-misaligned": misaligned,
        "--accept-ids": ids,
        "--accept-unchecked": unchecked,
    }
    with installation() as db:
        outcome = with_consent(db, flags, run)
        challenge = outcome.challenge
        for track in tracks_of(db, challenge):
            _print_report(track_report(db, COMMAND_LINE, track))
        print_ignored(outcome.ignored)
        for rescoring in outcome.rescorings:
            typer.echo(rescoring)
        for phase in phases_of(db, challenge) if challenge.is_published else ():
            if phase.state(db.now) == "open" and not phase.closes_at:
                typer.echo(f"“{phase.name}” is open to approved participants, with no deadline.")
        for task in open_tasks(db, COMMAND_LINE, challenge):
            typer.echo(f"Still to do, under Organise: {task.text}.")
        unchanged = "" if outcome.has_changes else " Nothing was changed."
        typer.echo(f"Imported “{challenge.name}” as {challenge.slug}.{unchanged}")


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    """Shows the present step on a terminal, and nothing elsewhere."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as Bar

    console = Console(stderr=True)
    with Bar(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Reading", total=None)
        yield lambda step, done, total: bar.update(
            task, description=escape(step), completed=done, total=total
        )


def _print_report(report: "TrackReport") -> None:
    import scorer
    from app.labels.reports import split_summary
    from app.models.datasets import SPLIT_TITLES

    typer.echo(report.track.name)
    splits = {SPLIT_TITLES[split].capitalize(): each for split, each in report.training.items()}
    for test_set in report.test_sets:
        splits[f"Test set {test_set.name}, labels v{test_set.label_version}"] = test_set.report
    for title, split in splits.items():
        typer.echo(" ".join([f"  {title}:", split_summary(split), *split["notes"]]))
    if not splits:
        typer.echo("  No data yet.")
    for _, columns in report.tables:
        print_counts(scorer.describe(report.track.rules).census_heading, columns)


def print_counts(heading: str, columns: Mapping[str, Mapping[str, int]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(heading)
    for title in columns:
        table.add_column(title, justify="right")
    for label in columns["Total"]:
        table.add_row(Text(label), *(str(column[label]) for column in columns.values()))
    Console().print(table)


def print_ignored(names: Sequence[str]) -> None:
    if names:
        typer.echo("Ignored, and in no download:")
    for name in names:
        typer.echo(f"  {name if name.isprintable() else ascii(name)}")
