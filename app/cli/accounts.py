"""The commands of `fera admin` that concern accounts."""

import sys
from typing import Annotated

import typer

from app.cli.installation import ChallengeOption, chosen_challenge, installation, with_consent
from app.core.actor import COMMAND_LINE

commands = typer.Typer()
users = typer.Typer(help="Add and rescue accounts.", no_args_is_help=True)
commands.add_typer(users, name="user")
Address = Annotated[str, typer.Argument(help="The account's email address.")]


@users.command("add")
def add_user(
    email: Address,
    name: Annotated[str, typer.Option(help="Shown on leaderboards.")] = "",
    is_admin: Annotated[
        bool,
        typer.Option("--admin", help="An administrator, who runs the site and every challenge."),
    ] = False,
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
        account = NewAccount(email=email, password=password, name=name, is_admin=is_admin)
        add_account(db, COMMAND_LINE, account)
    role = " as an administrator" if is_admin else ""
    typer.echo(f"Added {account.email}{role}.")


@users.command()
def rescue(email: Address) -> None:
    """Let a locked-out person back in. Turns two-step login off and prints a reset link."""
    from app.accounts import authenticator, recovery
    from app.models.accounts import existing_user

    with installation() as db:
        user = existing_user(db, email)
        if user.totp_secret:
            authenticator.disable_for(db, COMMAND_LINE, user.id)
        typer.echo(recovery.issue_reset_link(db, COMMAND_LINE, user.id))


@commands.command()
def approve(
    email: Address,
    challenge: ChallengeOption = "",
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Approve even if their access was revoked.")
    ] = False,
) -> None:
    """Record a EULA received on paper."""
    from app.eula.paper import approve_on_paper
    from app.models.accounts import existing_user

    with installation() as db:
        chosen = chosen_challenge(db, challenge)
        user_id = existing_user(db, email).id
        said = with_consent(
            db, {"--yes": yes}, lambda actor: approve_on_paper(db, actor, chosen, user_id)
        )
        typer.echo(f"Approved {email} for {chosen.slug}. {said}")


@commands.command()
def token(email: Address) -> None:
    """Print a new API token for an account."""
    from app.accounts.tokens import create_token
    from app.models.accounts import existing_user

    with installation() as db:
        user_id = existing_user(db, email).id
        typer.echo(create_token(db, COMMAND_LINE, user_id, "Made by an administrator"))
