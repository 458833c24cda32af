"""Offline commands: score, check and compare."""

import typer

commands = typer.Typer()
