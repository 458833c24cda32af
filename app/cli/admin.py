"""`fera admin`: what whoever runs the server does from a shell."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.installation import fail, installation
from app.core.actor import COMMAND_LINE

if TYPE_CHECKING:
    from app.labels.reports import TrackReport

commands = typer.Typer(help="Set up, back up and check an installation.", no_args_is_help=True)
users = typer.Typer(help="Add and rescue accounts.", no_args_is_help=True)
commands.add_typer(users, name="user")
Address = Annotated[str, typer.Argument(help="The account's email address.")]


@commands.command("import")
def import_data(
    dataset: Annotated[Path, typer.Argument(exists=True, help="A data set folder or archive.")],
) -> None:
    """Load videos and hidden labels. A faulty set is refused whole; changed labels rescore."""
    from app.catalogue.challenges import tracks_of
    from app.importing.datasets import import_dataset
    from app.labels.reports import track_report

    with installation() as db:
        challenge, fixes = import_dataset(db, COMMAND_LINE, dataset)
        for track in tracks_of(db, challenge):
            _print_report(track_report(db, COMMAND_LINE, track))
        if fixes:
            typer.echo("The labels changed, so every submission outside final phases was rescored.")
        typer.echo(f"Imported “{challenge.name}” as {challenge.slug}.")


def _print_report(report: "TrackReport") -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    for test_set in (*report.test_sets,) or (None,):
        columns = report.census(test_set)
        name = f", test set {test_set.name}, labels v{test_set.label_version}" if test_set else ""
        typer.echo(f"{report.track.name}{name}")
        table = Table("Videos showing")
        for heading in columns:
            table.add_column(heading, justify="right")
        for label in (*report.track.protocol.classes, "All videos"):
            table.add_row(Text(label), *(str(column[label]) for column in columns.values()))
        Console().print(table)
        for note in test_set.report["notes"] if test_set else ():
            typer.echo(note)


@users.command("add")
def add_user(
    email: Address,
    name: Annotated[str, typer.Option(help="Shown on leaderboards.")] = "",
    organiser: Annotated[bool, typer.Option("--organiser", help="May run challenges.")] = False,
    password_stdin: Annotated[
        bool, typer.Option("--password-stdin", help="Read the password from standard input.")
    ] = False,
) -> None:
    """Add an account whose address counts as verified."""
    from app.accounts.registration import NewAccount, add_account

    password = (
        sys.stdin.readline().rstrip("\r\n")
        if password_stdin
        else typer.prompt("Password", hide_input=True, confirmation_prompt=True)
    )
    with installation() as db:
        account = NewAccount(email=email, password=password, name=name, is_admin=organiser)
        add_account(db, COMMAND_LINE, account)
    typer.echo(f"Added {account.email}{' as an organiser' * organiser}.")


@users.command()
def rescue(email: Address) -> None:
    """Let a locked-out organiser back in. Turns two-step login off and prints a reset link."""
    from app.accounts import authenticator, recovery
    from app.accounts.models import existing_user

    with installation() as db:
        user = existing_user(db, email)
        if user.totp_secret:
            authenticator.disable_for(db, COMMAND_LINE, user.id)
        typer.echo(recovery.issue_reset_link(db, COMMAND_LINE, user.id))


@commands.command()
def approve(
    email: Address,
    challenge: Annotated[str, typer.Option(help="Which one, if there are several.")] = "",
) -> None:
    """Record a EULA received on paper."""
    from app.accounts.models import existing_user
    from app.catalogue.challenges import list_challenges
    from app.eula.review import approve_on_paper

    with installation() as db:
        known = list_challenges(db, COMMAND_LINE)
        chosen = [each for each in known if challenge in ("", each.slug)]
        if len(chosen) != 1:
            names = ", ".join(each.slug for each in known)
            fail(f"Give --challenge, one of: {names}." if known else "Import a challenge first.")
        approve_on_paper(db, COMMAND_LINE, chosen[0], existing_user(db, email).id)
        typer.echo(f"Approved {email} for {chosen[0].slug}.")


@commands.command()
def token(email: Address) -> None:
    """Print a new API token for an account."""
    from app.accounts.models import existing_user
    from app.accounts.tokens import create_token

    with installation() as db:
        user_id = existing_user(db, email).id
        typer.echo(create_token(db, COMMAND_LINE, user_id, "Made by the organisers"))


@commands.command()
def backup(file: Annotated[Path, typer.Argument(dir_okay=False, help="The zip to write.")]) -> None:
    """Write database and files to one zip. It holds the labels. The server may keep running."""
    from app.operations.backup import back_up

    with installation() as db:
        typer.echo(f"Wrote the database and {back_up(db.site, file)} files to {file}.")


@commands.command()
def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A backup.")],
) -> None:
    """Load a backup into an empty installation. Either database will do."""
    from app.operations.restore import restore

    with installation() as db:
        typer.echo(f"Restored the database and {restore(db.site, file)} files.")


@commands.command()
def verify() -> None:
    """Rehash every file and rescore every submission. Exits with 1 if anything is off."""
    from app.operations.copying import require_data
    from app.operations.verify import counts, find_faults

    with installation() as db:
        require_data(db.site)
        if faults := list(find_faults(db)):
            fail("\n".join(faults))
        typer.echo("All is in order: {} files and {} submissions.".format(*counts(db)))
