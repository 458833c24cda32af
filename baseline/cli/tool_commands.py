"""The `fera baseline` commands that work on other tools' per-frame files."""

import json
from pathlib import Path
from typing import Annotated

import typer

from baseline.cli.refusals import refusals
from baseline.errors import BaselineError
from baseline.settings import PoseUnit

commands = typer.Typer()

PoseUnitOption = Annotated[
    PoseUnit | None,
    typer.Option(
        help="`degrees` or `radians`, if the unit of py-feat's angles is inferred wrongly.",
        metavar="<unit>",
    ),
]


@commands.command("edva")
def print_edva(
    file: Annotated[Path, typer.Argument(help="A CERT, FACET, OpenFace or py-feat file.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
    pose_unit: PoseUnitOption = None,
) -> None:
    """Print a tool file's dynamics.

    Gives the 14 EDVA measures of each channel, separated by tabs.
    """
    from baseline.edva import MEASURES, edva
    from baseline.tools.file import read_tool_file

    with refusals():
        read = read_tool_file(file, pose_unit)
        measures = {name: values.tolist() for name, values in edva(read.channels).items()}
        if not measures:
            raise BaselineError(
                f"{file}: no frame has a face with intensities. Check that the face is in view, "
                f"and run {read.tool.name} again."
            )
    lacking = [f"channels it lacks: {', '.join(read.lacking)}"] if read.lacking else []
    for note in (*read.notes, *lacking):
        typer.echo(f"{read.tool.name} file, {note}", err=True)
    if as_json:
        typer.echo(json.dumps(measures))
        return
    typer.echo("\t".join(["channel", *MEASURES]))
    for name, values in measures.items():
        typer.echo("\t".join([name, *(f"{value:.4g}" for value in values)]))


@commands.command()
def convert(
    folder: Annotated[
        Path, typer.Argument(help="A folder of CERT, FACET, OpenFace or py-feat files.")
    ],
    out: Annotated[Path, typer.Option(help="The zip to write.", dir_okay=False)],
    manifest: Annotated[
        Path | None, typer.Option(help="The AU track's manifest, for ids and frame counts.")
    ] = None,
    threshold: Annotated[
        float | None,
        typer.Option(
            help="Count an AU as active above this value, in place of the tool's default."
        ),
    ] = None,
) -> None:
    """Make a zip from tool files.

    Turns another tool's per-frame files into an AU submission with confidences.
    """
    import scorer
    from baseline.tools.convert import convert_folder

    with refusals():
        expected = scorer.load_manifest(manifest) if manifest else None
        done = convert_folder(folder, expected, threshold)
        out.parent.mkdir(parents=True, exist_ok=True)
        scorer.write_submission(out, done.labels, done.confidences, manifest=expected)
    frames = sum(map(len, done.labels.values()))
    typer.echo(f"Wrote {out} (videos: {len(done.labels)}, frames: {frames})")
    for note in done.notes:
        typer.echo(f"- {note}")
