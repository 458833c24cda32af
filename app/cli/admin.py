"""`fera admin`: what whoever runs the server does from a shell."""

import typer

from app.cli import accounts, importing, operations, preparing, results

commands = typer.Typer(help="Set up, back up and check an installation.", no_args_is_help=True)
commands.command("import")(importing.import_data)
commands.command("prepare")(preparing.prepare_data)
commands.add_typer(results.phase_commands, name="phase")
commands.command("export")(results.export)
commands.add_typer(accounts.commands)
commands.add_typer(operations.commands)
