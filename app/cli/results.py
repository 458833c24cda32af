"""`fera admin phase` and `fera admin export`: from the deadline to the results."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.installation import ChallengeOption, chosen_challenge, fail, installation, with_consent
from app.core.actor import COMMAND_LINE, Actor

if TYPE_CHECKING:
    from app.core.site import Db
    from app.models.challenges import Challenge

phase_commands = typer.Typer(help="Close, publish and finalise a phase.", no_args_is_help=True)
PhaseName = Annotated[str, typer.Argument(metavar="PHASE", help="The phase's short name.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Go ahead without being asked.")]


@phase_commands.command()
def close(phase: PhaseName, challenge: ChallengeOption = "", yes: Yes = False) -> None:
    """Close a phase now, before its deadline."""
    from app.organising.phases import close_now

    with installation() as db:
        _change_phase(db, challenge, phase, yes, close_now)
    typer.echo("The phase is closed.")


@phase_commands.command()
def publish(phase: PhaseName, challenge: ChallengeOption = "", yes: Yes = False) -> None:
    """Show the phase's leaderboards to everyone."""
    from functools import partial

    from app.challenges.lookup import get_phase
    from app.leaderboard.board import why_hidden
    from app.organising.phases import show_leaderboard

    with installation() as db:
        chosen = _change_phase(db, challenge, phase, yes, partial(show_leaderboard, public=True))
        reason = why_hidden(get_phase(db, chosen, phase), db.now)
    hidden = f"Visitors do not see the leaderboard yet, because {reason}."
    typer.echo(hidden if reason else "The leaderboard is public.")


@phase_commands.command()
def finalise(phase: PhaseName, challenge: ChallengeOption = "", yes: Yes = False) -> None:
    """Make the ranking final, once the uploads that arrived in time are scored."""
    from app.leaderboard.finalising import finalise

    with installation() as db:
        _change_phase(db, challenge, phase, yes, finalise)
    typer.echo("The ranking is final.")


def _change_phase(
    db: "Db",
    slug: str,
    phase: str,
    yes: bool,
    change: Callable[["Db", Actor, "Challenge", str], None],
) -> "Challenge":
    from app.challenges.lookup import phases_of

    challenge = chosen_challenge(db, slug)
    if phase not in (known := [each.slug for each in phases_of(db, challenge)]):
        fail(f"There is no such phase. This challenge has {', '.join(known) or 'none'}.")
    with_consent(db, {"--yes": yes}, lambda actor: change(db, actor, challenge, phase))
    return challenge


def export(
    site: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", file_okay=False, help="The public pages and results, as static files."
        ),
    ] = None,
    tables: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            file_okay=False,
            help="Every leaderboard as CSV, JSON and LaTeX, hidden ones too.",
        ),
    ] = None,
    archive: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", dir_okay=False, help="A zip of predictions, papers and participants."
        ),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Put all predictions in the zip, not only ranked ones.")
    ] = False,
    challenge: ChallengeOption = "",
    yes: Yes = False,
) -> None:
    """Write a challenge's results to disk."""
    from app.archive.folders import write_file, write_folder
    from app.archive.streaming import download_everything
    from app.archive.tables import result_tables

    if not (site or tables or archive):
        raise typer.BadParameter("Give --site, --tables or --archive.")
    if site and any(
        each and each.resolve().is_relative_to(site.resolve()) for each in (tables, archive)
    ):
        raise typer.BadParameter(
            "The site is public, so keep the other exports outside its folder."
        )

    def write(folder: Path, files: dict[str, bytes]) -> None:
        with_consent(db, {"--yes": yes}, lambda actor: write_folder(actor, folder, files))
        typer.echo(f"Wrote {len(files)} files to {folder}.")

    with installation() as db:
        chosen = chosen_challenge(db, challenge)
        if site:
            from app.web.static_site import static_files

            write(site, static_files(db.site, chosen))
            typer.echo(f"Open {site / 'index.html'}, or copy the folder to any web host.")
        if tables:
            write(tables, result_tables(db, COMMAND_LINE, chosen))
        if archive:
            pieces = download_everything(
                db, COMMAND_LINE, chosen, "all" if everything else "ranked"
            )
            with_consent(db, {"--yes": yes}, lambda actor: write_file(actor, archive, pieces))
            typer.echo(f"Wrote {archive}. It holds names and addresses.")
