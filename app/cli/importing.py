"""`fera admin import` and `fera admin prepare`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.installation import fail, installation, with_consent
from app.core.actor import COMMAND_LINE, Actor
from app.core.errors import PortalError

if TYPE_CHECKING:
    from app.core.progress import Progress
    from app.labels.reports import TrackReport


def import_data(
    dataset: Annotated[Path, typer.Argument(exists=True, help="A data set folder or archive.")],
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Replace data and rescore without being asked.")
    ] = False,
    slug: Annotated[
        str,
        typer.Option("--challenge", help="The short name of an existing challenge to load into."),
    ] = "",
) -> None:
    """Load media and labels, whole or not at all. It asks before it replaces or rescores."""
    from app.challenges.lookup import get_challenge, tracks_of
    from app.importing.datasets import Outcome, import_dataset
    from app.labels.reports import track_report
    from app.oversight.tasks import open_tasks

    def run(actor: Actor) -> Outcome:
        chosen = get_challenge(db, actor, slug) if slug else None
        with _progress_bar() as progress:
            return import_dataset(db, actor, dataset, progress, chosen)

    with installation() as db:
        outcome = with_consent(yes, run)
        challenge = outcome.challenge
        for track in tracks_of(db, challenge):
            _print_report(track_report(db, COMMAND_LINE, track))
        _print_ignored(outcome.ignored)
        for rescoring in outcome.rescorings:
            typer.echo(rescoring)
        for task in open_tasks(db, COMMAND_LINE, challenge):
            typer.echo(f"Still to do, under Organise: {task.text}.")
        unchanged = "" if outcome.has_changes else " Nothing was changed."
        typer.echo(f"Imported “{challenge.name}” as {challenge.slug}.{unchanged}")


def prepare_data(
    clips: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="A folder of videos or images.")
    ],
    labels: Annotated[
        Path,
        typer.Option(exists=True, dir_okay=False, help="A CSV with file, subject and the label."),
    ],
    out: Annotated[Path, typer.Option(help="The data set folder to make.")],
    unseen: Annotated[
        str, typer.Option(help="Subjects for the test set only, such as 05,06.")
    ] = "",
    seed: Annotated[int, typer.Option(help="Another seed gives another split.")] = 0,
    label_column: Annotated[
        str, typer.Option(help="The label's heading, if several could be it.")
    ] = "",
) -> None:
    """Make a data set from clips and a sheet: split by subject, with neutral ids and no tags."""
    import scorer
    from app.core.storage import create_private
    from app.importing.preparing import Choices, prepare

    names = out.resolve().with_name(f"{out.resolve().name}-names.csv")
    choices = Choices.model_construct(unseen=unseen, seed=seed, label=label_column)
    if names.exists() and not out.exists():
        fail(f"{names} belongs to an earlier data set. Move it away, or name another folder.")
    try:
        with _progress_bar() as progress:
            prepared = prepare(clips, labels, out, choices, progress)
        names.unlink(missing_ok=True)
        with create_private(names) as file:
            file.write(prepared.name_table)
    except scorer.Refused as refusal:
        fail("\n".join(["Nothing was written.", *(f"- {p.message}" for p in refusal.problems)]))
    except (PortalError, OSError) as error:
        option = " Use --label-column." if getattr(error, "field", "") == "label" else ""
        fail(f"{error}{option}")
    _print_counts("Videos", prepared.counts)
    for note in prepared.notes:
        typer.echo(note)
    _print_ignored(prepared.ignored)
    typer.echo(f"Wrote {out}. Keep {names} private: it tells which clip each id is.")
    typer.echo(
        f"Next, add dates and a EULA to its challenge.toml, and run: fera admin import {out}"
    )


@contextmanager
def _progress_bar() -> Iterator["Progress"]:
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
        _print_counts(scorer.describe(report.track.rules).census_heading, columns)


def _print_counts(heading: str, columns: Mapping[str, Mapping[str, int]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(heading)
    for title in columns:
        table.add_column(title, justify="right")
    for label in columns["Total"]:
        table.add_row(Text(label), *(str(column[label]) for column in columns.values()))
    Console().print(table)


def _print_ignored(names: Sequence[str]) -> None:
    if names:
        typer.echo("Ignored, and in no download:")
    for name in names:
        typer.echo(f"  {name if name.isprintable() else ascii(name)}")
