"""Opens the installation that the environment names, and reports refusals plainly."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn

import typer

if TYPE_CHECKING:
    from app.core.site import Db


def fail(message: str) -> NoReturn:
    typer.echo(message, err=True)
    raise typer.Exit(1)


@contextmanager
def installation() -> Iterator["Db"]:
    from pydantic import ValidationError
    from sqlalchemy.exc import ArgumentError, DBAPIError

    import app.operations.tables  # noqa: F401
    import scorer
    from app.core.errors import PortalError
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
                yield db
        finally:
            site.engine.dispose()
    except ValidationError as error:
        fail(str(explained(error)))
    except scorer.Refused as refusal:
        fail(
            "\n".join(
                ["Refused; nothing was changed.", *(f"- {p.message}" for p in refusal.problems)]
            )
        )
    except (PortalError, OSError) as error:
        fail(str(error))
    except DBAPIError as error:
        # Further lines can quote a row.
        fail("The database cannot be used: " + str(error.orig).partition("\n")[0])
