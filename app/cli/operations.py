"""The commands of `fera admin` that keep an installation whole."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from app.cli.installation import fail, installation, with_consent

commands = typer.Typer()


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
    """Load a backup into an empty installation. That may use SQLite or PostgreSQL."""
    from app.operations.restore import restore

    with installation() as db:
        typer.echo(f"Restored the database and {restore(db.site, file)} files.")


@commands.command()
def verify() -> None:
    """Rehash every file and rescore every submission. Exits with 1 if anything is off."""
    from app.operations.copying import require_data
    from app.operations.orphans import find_orphans
    from app.operations.verify import counts, find_faults

    with installation() as db:
        require_data(db.site)
        if faults := list(find_faults(db)):
            fail("\n".join(faults))
        typer.echo("All is in order: {} files and {} submissions.".format(*counts(db)))
        orphans = []
        with suppress(PermissionError):  # keys that may not list the bucket still serve the portal
            orphans = find_orphans(db)
        if orphans:
            typer.echo(
                f"No record points to {len(orphans)} of the files in the store. "
                "`fera admin sweep` moves them into a zip.",
                err=True,
            )


@commands.command()
def sweep(
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Delete without being asked.")] = False,
) -> None:
    """Move stored files that no record points to into a zip. It asks first."""
    from app.core.actor import COMMAND_LINE
    from app.core.pending_files import failed_deletes
    from app.operations.orphans import sweep_store

    with installation() as db:
        count, copy = with_consent(db, {"--yes": yes}, lambda actor: sweep_store(db, actor))
        if count:
            typer.echo(f"A copy is in {copy}. Delete it once you know that nothing is missed.")
        typer.echo(f"Files deleted: {count}.")
        if failed := failed_deletes(db, COMMAND_LINE):
            fail(
                "\n".join(f"File {file.key} could not be deleted: {file.error}" for file in failed)
            )
