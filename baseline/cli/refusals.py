"""How the commands end when their input or a library is missing or unusable."""

from collections.abc import Iterator
from contextlib import contextmanager

import typer

from baseline.errors import BaselineError

_EXTRAS = {"dask": "cluster", "distributed": "cluster"} | dict.fromkeys(
    ("cv2", "joblib", "matplotlib", "numba", "scipy", "sklearn", "threadpoolctl"),
    "baseline",
)


@contextmanager
def refusals() -> Iterator[None]:
    from scorer import Refused

    try:
        yield
    except (BaselineError, Refused, OSError) as error:
        typer.echo(error, err=True)
        raise typer.Exit(1) from None
    except ModuleNotFoundError as error:
        library = (error.name or "").partition(".")[0]
        if library not in _EXTRAS:
            raise
        remedy = f'pip install "fera-portal[{_EXTRAS[library]}]"'
        typer.echo(f"This command needs {library}. Install it with: {remedy}", err=True)
        raise typer.Exit(1) from None
