"""`fera admin prepare`."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.importing import print_counts, print_ignored, progress_bar
from app.cli.installation import fail, has_installation, installation
from app.core.errors import PortalError

_OPTIONS = {"label": " Use --label-column.", "track": " For a track, use --rules."}


def prepare_data(
    clips: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="A folder of videos or images.")
    ],
    labels: Annotated[
        Path,
        typer.Option(exists=True, dir_okay=False, help="A CSV with file, subject and the label."),
    ],
    out: Annotated[Path, typer.Option(help="The data set folder to make.")],
    unseen: Annotated[
        str, typer.Option(help="Subjects for the test set only, such as 05,06.")
    ] = "",
    seed: Annotated[int, typer.Option(help="Another seed gives another split.")] = 0,
    label_column: Annotated[
        str, typer.Option(help="The column of labels, if that is unclear.")
    ] = "",
    rules: Annotated[
        str, typer.Option(help="A preset or a file of rules. By default, the labels decide.")
    ] = "",
) -> None:
    """Make a data set from clips and a sheet. It is split by subject, and gets neutral ids."""
    import scorer
    from app.core.storage import create_private
    from app.preparing.dataset import Choices, is_taken, prepare
    from app.preparing.surroundings import surroundings_of
    from app.preparing.tracks import given_track

    names = out.resolve().with_name(f"{out.resolve().name}-names.csv")
    choices = Choices.model_construct(unseen=unseen, seed=seed, label=label_column)
    if names.exists() and is_taken(out):
        fail(f"{out} is not empty, and {names} exists too. Move both away, or name another folder.")
    if names.exists():
        fail(f"{names} belongs to an earlier data set. Move it away, or name another folder.")
    around = None
    if has_installation():
        with installation() as db:
            around = surroundings_of(db, None)
    try:
        track = given_track(rules) if rules else None
        with progress_bar() as progress:
            prepared = prepare(
                clips, labels, out, choices, track=track, surroundings=around, progress=progress
            )
        with create_private(names) as file:
            file.write(prepared.name_table)
    except scorer.Refused as refusal:
        fail("\n".join(["Nothing was written.", *(f"- {p.message}" for p in refusal.problems)]))
    except (PortalError, OSError) as error:
        fail(f"{error}{_OPTIONS.get(getattr(error, 'field', ''), '')}")
    print_counts("Videos", prepared.counts)
    for note in prepared.notes:
        typer.echo(note)
    print_ignored(prepared.ignored)
    typer.echo(f"Wrote {out}. Keep {names} private: its old names give the test labels away.")
    typer.echo(
        f"Next, add dates and a EULA to its challenge.toml, and run: fera admin import {out}"
    )
