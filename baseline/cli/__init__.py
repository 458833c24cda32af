"""The `fera baseline` commands. Each imports what it needs when it runs, to keep `fera` quick."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from baseline.cli import tool_commands
from baseline.cli.refusals import refusals
from baseline.settings import Extraction, MethodName, Options

if TYPE_CHECKING:
    from baseline.workers import Workers

commands = typer.Typer(help="Run the baseline methods on videos.", no_args_is_help=True)
commands.add_typer(tool_commands.commands)

Dataset = Annotated[
    Path,
    Argument(help="A data set, or the portal's unzipped downloads.", exists=True, file_okay=False),
]
Videos = Annotated[list[Path], Argument(help="Video files.", exists=True, dir_okay=False)]
Out = Annotated[Path, Option(help="The folder to write to.", file_okay=False)]
Jobs = Annotated[
    int | None,
    Option(help="Processes to use; by default, one for each core.", min=1, metavar="<n>"),
]
Scheduler = Annotated[
    str | None, Option(help="A Dask scheduler, to use its workers.", metavar="<address>")
]
DetectEvery = Annotated[
    int, Option(help="Frames between eye detections; 1 is the paper's way.", min=1, metavar="<n>")
]
Bins = Annotated[Literal[10, 59], Option(help="LBP bins in each block.")]


@commands.command()
def run(
    dataset: Dataset,
    out: Out,
    track: Annotated[str | None, Option(help="Run only this track.", metavar="<name>")] = None,
    method: Annotated[
        MethodName | None,
        Option(help="By default lbp, or landmarks if lbp cannot do every track."),
    ] = None,
    channels: Annotated[
        Path | None,
        Option(
            help="Per-frame files to use in place of videos. By default, a tool's files go to "
            "--method cert, and plain tables of numbers to --method channels.",
            exists=True,
        ),
    ] = None,
    pose_unit: tool_commands.PoseUnitOption = None,
    compare: Annotated[
        bool | None,
        Option(
            help="If there are test or validation labels, compare cert with lbp, and landmarks "
            "with both. On by default, except with --channels.",
        ),
    ] = None,
    per_person: Annotated[
        bool,
        Option("--per-person", help="Also report landmarks with each person's channels centred."),
    ] = False,
    cross_validate: Annotated[
        bool, Option("--cross-validate", help="Cross-validate even when there are test labels.")
    ] = False,
    faces: Annotated[
        bool, Option("--faces", help="Show registered faces of the data set in the report.")
    ] = False,
    folds: Annotated[
        int, Option(help="Folds of whole subjects.", min=3, metavar="<n>")
    ] = Options.folds,
    detect_every: DetectEvery = Options.detect_every,
    bins: Bins = 10,
    seed: Annotated[
        int, Option(help="Seed of the naive draw of classes.", min=0, metavar="<n>")
    ] = Options.seed,
    cache: Annotated[
        Path | None, Option(help="Where to keep features; by default, in --out.", file_okay=False)
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Train and predict.

    Writes submissions, a model, and a report with the papers' tables.
    """
    if channels and method == "lbp":
        raise typer.BadParameter("--channels is not for --method lbp.")
    if method == "channels" and not channels:
        raise typer.BadParameter("--method channels needs --channels.")
    if per_person and (channels or method not in (None, "landmarks")):
        raise typer.BadParameter("--per-person is for --method landmarks, on videos.")
    if channels and method == "landmarks":
        method = "channels"  # The same models, on the given channels.
    if pose_unit and not channels:
        raise typer.BadParameter("--pose-unit is for --channels.")
    options = Options(
        method=method,
        track=track,
        detect_every=detect_every,
        bins=bins,
        folds=folds,
        seed=seed,
        cross_validate=cross_validate,
        compare=not channels if compare is None else compare,
        per_person=per_person,
        faces=faces,
        channels=channels,
        pose_unit=pose_unit,
        cache=cache,
    )
    with _working(jobs, scheduler) as workers:
        from baseline.report.writing import headlines
        from baseline.run import run as run_methods

        done = run_methods(dataset, out, options, workers)
    for line in headlines(done.results):
        typer.echo("{track}, {method}: {score} ({measure}; naive {naive})".format(**line))
    for note in (*done.results["notes"], done.results["verdict"]):
        typer.echo(note)
    typer.echo(f"Wrote to {out}: {', '.join(path.name for path in done.files)}")


@commands.command()
def features(
    videos: Videos,
    out: Out,
    method: Annotated[
        Literal["lbp", "cert", "landmarks"], Option(help="The method whose features to write.")
    ] = "lbp",
    detect_every: DetectEvery = Extraction.detect_every,
    bins: Bins = 10,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Extract a method's features.

    Writes each video's features and eye positions to <stem>.npz.
    """
    with _working(jobs, scheduler) as workers:
        from baseline.export import export_features
        from baseline.methods.registry import METHODS

        extractor = METHODS[method].extractor(Extraction(detect_every, bins))
        for line in export_features(videos, out, extractor, workers):
            typer.echo(line)


@commands.command()
def apply(
    model: Annotated[
        Path, Argument(help="A *-model.npz that `run` wrote.", exists=True, dir_okay=False)
    ],
    videos: Videos,
    out: Out,
    jobs: Jobs = None,
) -> None:
    """Predict with a saved model.

    Writes a zip for each of the model's tracks, such as au.zip and emotion.zip.
    """
    with _working(jobs) as workers, TemporaryDirectory() as cache:
        from baseline.apply import apply_models

        for line in apply_models(model, videos, out, Path(cache), workers):
            typer.echo(line)


@commands.command()
def subjects(
    dataset: Dataset,
    out: Annotated[
        Path | None,
        Option(help="The folder to write to; by default, the data set.", file_okay=False),
    ] = None,
    count: Annotated[
        int | None, Option(help="How many people there are, if you know.", min=1, metavar="<n>")
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Guess who is in each video.

    Clusters the faces, and writes each track's subjects.csv with a contact sheet to check it by.
    """
    out = out or dataset
    with _working(jobs) as workers:
        from baseline.proposal import write_proposal

        proposed = write_proposal(dataset, out, workers, count)
    for subject, videos in sorted(Counter(proposed).items()):
        typer.echo(f"{subject} (videos: {videos})")
    typer.echo(f"Check {out / 'subjects.png'}, and correct each track's subjects.csv in {out}.")


@commands.command()
def synth(
    folder: Annotated[Path, Argument(help="A new or empty folder.", file_okay=False)],
    size: Annotated[
        Literal["small", "paper"],
        Option(help="`paper` has as many videos and actors as GEMEP-FERA."),
    ] = "small",
    track: Annotated[
        list[str] | None,
        Option(
            help="A preset or a file of rules to draw a track for, in place of au and emotion. "
            "It can be given several times.",
            metavar="<preset>",
        ),
    ] = None,
    seed: Annotated[
        int, Option(help="The same seed draws the same data set.", min=0, metavar="<n>")
    ] = 0,
    jobs: Jobs = None,
) -> None:
    """Draw a synthetic data set.

    Its talking faces come with labels for every track.
    """
    with _working(jobs) as workers:
        from baseline.synth.dataset import SIZES, synthesise, tracks_named

        synthesise(folder, SIZES[size], seed, workers, tracks_named(track or ()))
    typer.echo(f"Wrote a synthetic data set. Next: fera baseline run {folder} --out results")


@contextmanager
def _working(jobs: int | None, scheduler: str | None = None) -> Iterator["Workers"]:
    with refusals():
        from baseline.workers import Workers, cluster

        if scheduler:
            with cluster(scheduler, progress=True) as workers:
                yield workers
        else:
            yield Workers(jobs or -1, progress=True)
