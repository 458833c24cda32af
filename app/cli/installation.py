"""Opens the installation that the environment names, and reports refusals plainly."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, NoReturn, TypeVar

import typer

from app.core.actor import COMMAND_LINE, Actor
from app.core.errors import NeedsConfirmation, PortalError

if TYPE_CHECKING:
    from app.core.site import Db
    from app.models.challenges import Challenge


Outcome = TypeVar("Outcome")
ChallengeOption = Annotated[
    str,
    typer.Option(
        "--challenge", metavar="SLUG", help="The challenge's short name, if there are several."
    ),
]


def fail(message: str) -> NoReturn:
    typer.echo(message, err=True)
    raise typer.Exit(1)


def chosen_challenge(db: "Db", slug: str) -> "Challenge":
    """Finds the challenge that `--challenge` names or, without it, the only one."""
    from app.challenges.lookup import list_challenges

    known = list_challenges(db, COMMAND_LINE)
    chosen = [each for each in known if slug in ("", each.slug)]
    if len(chosen) != 1:
        names = ", ".join(each.slug for each in known)
        fail(f"Give --challenge, one of: {names}." if known else "Import a challenge first.")
    return chosen[0]


def with_consent(db: "Db", flags: Mapping[str, bool], act: Callable[[Actor], Outcome]) -> Outcome:
    """Runs a use case, and asks each question that none of the given `flags` answers."""
    from app.consent.asking import require_consent

    actor = COMMAND_LINE
    while True:
        require_consent(db, actor)
        try:
            return act(actor)
        except NeedsConfirmation as question:
            is_agreed = flags.get(question.flag, False)
            if not (is_agreed or sys.stdin.isatty()):
                remedy = f"To go ahead, run it again with {question.flag}."
                fail(f"{question}\nNothing was changed. {remedy}")
            typer.echo(question)
            if not (is_agreed or typer.confirm("Go ahead?")):
                fail("Nothing was changed.")
            actor = replace(actor, confirmed=actor.confirmed | {question.key})


def has_installation() -> bool:
    """Tells whether `installation` would open one that exists, and not create it."""
    from pydantic import ValidationError

    from app.core.settings import Settings

    try:
        settings = Settings()
    except ValidationError:
        return True  # opening it says what is wrong
    return bool(settings.database_url) or (settings.data_dir / "fera.sqlite").exists()


@contextmanager
def installation() -> Iterator["Db"]:
    from pydantic import ValidationError
    from sqlalchemy.exc import ArgumentError, DBAPIError

    import app.operations.tables  # noqa: F401
    import scorer
    from app.consent.asking import require_consent
    from app.core.settings import Settings
    from app.core.site import Site
    from app.core.text import explained, plain_message

    try:
        try:
            site = Site(Settings())
        except ValidationError as error:
            fault = error.errors()[0]
            name = f"FERA_{fault['loc'][0]}".upper()
            fail(f"{name} is wrong: {plain_message(fault)}")
        except ArgumentError:
            fail("FERA_DATABASE_URL must look like postgresql://user:password@host/database.")
        except ModuleNotFoundError as error:
            extra = "s3" if error.name == "obstore" else "postgres"
            remedy = f'pip install "fera-portal[{extra}]"'
            fail(f"These settings need {error.name}. Install it with: {remedy}")
        try:
            with site.session() as db:
                require_consent(db, COMMAND_LINE)
                yield db
        finally:
            site.engine.dispose()
    except ValidationError as error:
        fail(str(explained(error)))
    except scorer.Refused as refusal:
        problems = [f"- {problem.message}" for problem in refusal.problems]
        fail("\n".join(["Refused; nothing was changed.", *problems]))
    except (PortalError, OSError) as error:
        fail(str(error))
    except DBAPIError as error:
        # Further lines can quote a row.
        fail("The database cannot be used: " + str(error.orig).partition("\n")[0])
