"""The `fera baseline` commands that work on other tools' per-frame files."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from baseline.errors import BaselineError

commands = typer.Typer()


@commands.command()
def edva(
    file: Annotated[Path, typer.Argument(help="A CERT, FACET, OpenFace or py-feat file.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
    pose_unit: Annotated[
        Literal["degrees", "radians"] | None,
        typer.Option(help="The unit of a py-feat file's angles, if it is inferred wrongly."),
    ] = None,
) -> None:
    """Print the 14 EDVA measures of each channel of one video."""
    from baseline.cert import edva as dynamics
    from baseline.cert.tool_files import read_tool_file

    with _refusals():
        read = read_tool_file(file, pose_unit)
        names = list(read.channels.series)
        if not names:
            raise BaselineError(
                f"{file}: no frame has a face with intensities. Check that the face is in view, "
                f"and run {read.tool.name} again."
            )
    measures = dict(zip(names, dynamics.edva(read.channels, names).tolist(), strict=True))
    lacking = [f"channels it lacks: {', '.join(read.lacking)}"] if read.lacking else []
    for note in (*read.notes, *lacking):
        typer.echo(f"{read.tool.name} file, {note}", err=True)
    if as_json:
        typer.echo(json.dumps(measures))
        return
    typer.echo("\t".join(["channel", *dynamics.MEASURES]))
    for name, values in measures.items():
        typer.echo("\t".join([name, *(f"{value:.4g}" for value in values)]))


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except BaselineError as error:
        typer.echo(error, err=True)
        raise typer.Exit(1) from None
