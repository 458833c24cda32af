"""Offline commands: presets, score, check and compare."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

if TYPE_CHECKING:
    import scorer

commands = typer.Typer()


TrackArgument = Annotated[
    str, typer.Argument(help="A preset's name, such as au or emotion, or a file of rules.")
]
TruthOption = Annotated[
    Path, typer.Option(exists=True, help="The labels: an archive, a folder or a file.")
]
PredOption = Annotated[
    Path, typer.Option(exists=True, help="The predictions: an archive, a folder or a file.")
]
ManifestOption = Annotated[
    Path | None,
    typer.Option(exists=True, dir_okay=False, help="Take the rules from this manifest."),
]
ResampleOption = Annotated[
    Literal["subjects", "videos"] | None,
    typer.Option(help="What to resample. By default it is subjects, if at least ten are known."),
]
AcceptOption = Annotated[
    bool,
    typer.Option("--accept-suspicions", help="Score predictions even if they look like a slip."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]


def _epilog(example: str) -> str:
    return (
        f"Example: fera {example}\n\n"
        "Exit status: 0 if the input is accepted, 1 if it is refused, 2 for a wrong call."
    )


@commands.command()
def presets(as_json: JsonOption = False) -> None:
    """List the challenges whose rules are built in."""
    import scorer

    found = scorer.presets()
    if as_json:
        keys = {name: rules.keys_and_values() for name, rules in found.items()}
        typer.echo(json.dumps(keys, indent=2))
        return
    rows = [[name, rules.title, rules.unit, rules.metric] for name, rules in found.items()]
    headings = ["Name", "Track", "Unit", "Metric"]
    note = "They follow public descriptions, not the official scorers. --json shows their rules."
    scorer.terminal.print_table(scorer.Table("Presets", headings, rows, text_columns=4, note=note))


@commands.command(epilog=_epilog("score au --truth labels.zip --pred au.zip"))
def score(
    track: TrackArgument,
    truth: TruthOption,
    pred: PredOption,
    subjects: Annotated[
        Path | None,
        typer.Option(exists=True, help="A table of video, subject and split, for the partitions."),
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Also score each value of this column of --subjects."),
    ] = None,
    manifest: ManifestOption = None,
    report: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="Also write the error analysis to this HTML file."),
    ] = None,
    name: Annotated[str, typer.Option(help="The system's name in the report.")] = "",
    resample: ResampleOption = None,
    accept_suspicions: AcceptOption = False,
    as_json: JsonOption = False,
) -> None:
    """Score predictions against labels."""
    import scorer
    from scorer import terminal

    with _refusals(as_json):
        labels = _load_truth(track, truth, manifest, subjects, by or (), resample)
        predictions = scorer.read_predictions(labels.manifest, pred)
        result = scorer.score(
            labels, predictions, resample=resample, accept_suspicions=accept_suspicions
        )
    _show(result.to_dict(), as_json, terminal.print_result)
    terminal.print_remarks(predictions.summary(), stderr=True)
    if report:
        try:
            result.write_report(report, name, pred.name)
        except OSError as error:
            raise typer.BadParameter(
                f"it cannot be written: {error.strerror}.", param_hint="--report"
            ) from error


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
        typer.Option(exists=True, metavar="<path>", help="Give it once for each system."),
    ],
    subjects: Annotated[
        Path | None, typer.Option(exists=True, help="A table of video and subject.")
    ] = None,
    manifest: ManifestOption = None,
    resample: ResampleOption = None,
    accept_suspicions: AcceptOption = False,
    as_json: JsonOption = False,
) -> None:
    """Test whether submissions really differ. It uses a paired permutation test."""
    import scorer
    from scorer import terminal

    names = list(map(str, pred))
    if len(names) < 2 or (len(names) > 2 and len(set(names)) < len(names)):
        raise typer.BadParameter("give it for two or more different files.", param_hint="--pred")
    with _refusals(as_json):
        labels = _load_truth(track, truth, manifest, subjects, resample=resample)
        results, problems = [], []
        for path in pred:
            try:
                predictions = scorer.read_predictions(labels.manifest, path)
                if not accept_suspicions:
                    predictions.refuse_suspicions()
            except scorer.Refused as refusal:
                problems += _naming(f"In {path}", refusal)
                continue
            results.append(
                scorer.score(labels, predictions, resample=resample, accept_suspicions=True)
            )
            for warning in [*predictions.summary()["warnings"], *predictions.suspicions]:
                typer.echo(f"Warning for {path}: {warning}", err=True)
        if problems:
            raise scorer.Refused(problems)
    if results[0].score is None:
        raise typer.BadParameter("no class has a score under these labels.", param_hint="--truth")
    if len(results) == 2:
        comparison = scorer.compare(*results).to_dict()
        _show(comparison, as_json, lambda found: terminal.print_comparison(found, names))
    else:
        systems = scorer.compare_systems(dict(zip(names, results, strict=True)))
        _show(systems.to_dict(), as_json, lambda _: terminal.print_systems(systems))


def _load_rules(track: str) -> "scorer.Rules":
    import scorer

    try:
        return scorer.preset(track)
    except ValueError as error:
        if Path(track).exists():
            return scorer.load_rules(track)
        raise typer.BadParameter(f"{error} Or give a rules file.", param_hint="TRACK") from error


def _load_manifest(track: str, path: Path) -> "scorer.Manifest":
    import scorer

    manifest = scorer.load_manifest(path)
    is_named = track in (manifest.track, manifest.rules.track)
    if not (is_named or (Path(track).is_file() and scorer.load_rules(track) == manifest.rules)):
        raise typer.BadParameter(f"it is for the {manifest.track} track.", param_hint="--manifest")
    return manifest


def _load_truth(
    track: str,
    labels: Path,
    manifest: Path | None,
    subjects: Path | None = None,
    breakdowns: Sequence[str] = (),
    resample: str | None = None,
) -> "scorer.Truth":
    import scorer

    if breakdowns and not subjects:
        raise typer.BadParameter("it needs --subjects.", param_hint="--by")
    if resample == "subjects" and not subjects:
        raise typer.BadParameter("it needs --subjects.", param_hint="--resample")
    rules = _load_manifest(track, manifest).rules if manifest else _load_rules(track)
    try:
        truth = scorer.load_truth(rules, labels, subjects, breakdowns=breakdowns)
    except scorer.Refused as refusal:
        raise scorer.Refused(_naming("In the truth", refusal)) from refusal
    if truth.ignored:
        typer.echo(f"Ignored in the truth: {scorer.listed(truth.ignored, 20)}", err=True)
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

    try:
        yield
    except scorer.Refused as refusal:
        _show(
            refusal.to_dict(),
            as_json,
            lambda found: scorer.terminal.print_problems(found["problems"]),
        )
        raise typer.Exit(1) from refusal
    except OSError as error:
        raise typer.BadParameter(f"{error.filename} cannot be read: {error.strerror}.") from error
