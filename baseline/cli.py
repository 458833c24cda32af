"""The `fera baseline` commands."""

import typer

commands = typer.Typer(help="Run the papers' methods on videos.", no_args_is_help=True)
