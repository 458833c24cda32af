"""Puts the command groups together."""

import atexit
import gc
import io
import sys

import typer

from app.cli import admin, client, scoring, serving
from baseline import cli as baseline_cli

# Collecting garbage on the way out would take a quarter of a short command's time.
atexit.register(gc.freeze)

cli = typer.Typer(
    epilog="New here? `fera demo` shows a portal. Each command has its own --help.",
    help="Score, host and take part in FERA 2011 and other facial expression challenges.",
    no_args_is_help=True,
    add_completion=False,
    # Rich's boxes cut options short in a narrow terminal, and double the time to first output.
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@cli.callback()
def _write_any_name() -> None:
    # A redirected stream on Windows has a code page that lacks most characters.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


cli.add_typer(scoring.commands)
cli.add_typer(client.commands)
cli.add_typer(serving.commands)
cli.add_typer(admin.commands, name="admin")
cli.add_typer(baseline_cli.commands, name="baseline")
