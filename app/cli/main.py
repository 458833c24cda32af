"""Puts the command groups together."""

import typer

from app.cli import scoring
from baseline import cli as baseline_cli

cli = typer.Typer(
    help="Score, host and take part in the FERA facial expression challenge.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
cli.add_typer(scoring.commands)
cli.add_typer(baseline_cli.commands, name="baseline")
