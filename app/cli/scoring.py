"""Offline commands: score, check and compare."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    import scorer

commands = typer.Typer()


class Track(StrEnum):
    au = "au"
    emotion = "emotion"


TrackArgument = Annotated[Track, typer.Argument(help="The sub-challenge.")]
TruthOption = Annotated[
    Path, typer.Option(exists=True, help="The labels: an archive, a folder or a file.")
]
PredOption = Annotated[
    Path, typer.Option(exists=True, help="The predictions: an archive, a folder or a file.")
]
ProtocolOption = Annotated[
    Path | None,
    typer.Option(
        exists=True,
        dir_okay=False,
        help="Take the AUs, masks or emotions from this manifest instead of FERA 2011.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]


def _epilog(example: str) -> str:
    return (
        f"Example: fera {example}\n\n"
        "Exit status: 0 if the input is accepted, 1 if it is refused, 2 for a wrong call."
    )


@commands.command(epilog=_epilog("score au --truth labels.zip --pred au.zip"))
def score(
    track: TrackArgument,
    truth: TruthOption,
    pred: PredOption,
    subjects: Annotated[
        Path | None,
        typer.Option(exists=True, help="A table of video, subject and split, for the partitions."),
    ] = None,
    manifest: ProtocolOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score predictions against labels."""
    import scorer
    from scorer import terminal

    with _refusals(as_json):
        labels = _load_truth(track, truth, subjects, manifest)
        predictions = scorer.read_predictions(labels.manifest, pred)
    _show(scorer.score(labels, predictions).to_dict(), as_json, terminal.print_result)
    terminal.print_remarks(predictions.summary(), stderr=True)


@commands.command(epilog=_epilog("check au --manifest manifest.json --pred au.zip"))
def check(
    track: TrackArgument,
    manifest: Annotated[
        Path, typer.Option(exists=True, dir_okay=False, help="The manifest from the portal.")
    ],
    pred: PredOption,
    as_json: JsonOption = False,
) -> None:
    """Check that predictions would be accepted. It needs no labels and spends no attempt."""
    import scorer
    from scorer import terminal

    with _refusals(as_json):
        predictions = scorer.read_predictions(_load_manifest(track, manifest), pred)
    _show(predictions.summary(), as_json, terminal.print_summary)


@commands.command(epilog=_epilog("compare au --truth labels.zip --pred a.zip --pred b.zip"))
def compare(
    track: TrackArgument,
    truth: TruthOption,
    pred: Annotated[
        list[Path],
        typer.Option(exists=True, metavar="<path>", help="Give it twice: submission A, then B."),
    ],
    manifest: ProtocolOption = None,
    as_json: JsonOption = False,
) -> None:
    """Test whether two submissions really differ. It is a paired test over the videos."""
    import scorer
    from scorer import terminal

    if len(pred) != 2:
        raise typer.BadParameter("give it exactly twice.", param_hint="--pred")
    with _refusals(as_json):
        labels = _load_truth(track, truth, None, manifest)
        results, problems = [], []
        for path in pred:
            try:
                results.append(scorer.score(labels, path))
            except scorer.Refused as refusal:
                problems += _naming(f"In {path}", refusal)
        if problems:
            raise scorer.Refused(problems)
    names = list(map(str, pred))
    comparison = scorer.compare(*results).to_dict()
    _show(comparison, as_json, lambda found: terminal.print_comparison(found, names))


def _load_manifest(track: Track, path: Path) -> "scorer.Manifest":
    import scorer

    manifest = scorer.load_manifest(path)
    if manifest.track != track:
        raise typer.BadParameter(f"it is for the {manifest.track} track.", param_hint="--manifest")
    return manifest


def _load_truth(
    track: Track, labels: Path, subjects: Path | None, manifest: Path | None
) -> "scorer.Truth":
    import scorer

    protocol = _load_manifest(track, manifest).protocol if manifest else track.value
    try:
        truth = scorer.load_truth(protocol, labels, subjects)
    except scorer.Refused as refusal:
        raise scorer.Refused(_naming("In the truth", refusal)) from refusal
    if truth.ignored:
        typer.echo(f"Ignored in the truth: {scorer.problems.listed(truth.ignored, 20)}", err=True)
    return truth


def _naming(source: str, refusal: "scorer.Refused") -> "list[scorer.Problem]":
    return [replace(found, message=f"{source}: {found.message}") for found in refusal.problems]


def _show(found: dict[str, Any], as_json: bool, readable: Callable[[Any], None]) -> None:
    if as_json:
        typer.echo(json.dumps(found, indent=2))
    else:
        readable(found)


@contextmanager
def _refusals(as_json: bool) -> Iterator[None]:
    import scorer
    from scorer.terminal import print_problems

    try:
        yield
    except scorer.Refused as refusal:
        _show(refusal.to_dict(), as_json, lambda found: print_problems(found["problems"]))
        raise typer.Exit(1) from refusal
    except OSError as error:
        raise typer.BadParameter(f"{error.filename} cannot be read: {error.strerror}.") from error
