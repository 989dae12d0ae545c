"""The `gesilab` command. Each command imports what it needs as it runs, so that `--help` is instant."""

import gc
from typing import Annotated, Any

import typer
from typer.core import TyperGroup, TyperOption

import gesilab
from gesilab.cli import (
    analyse,
    audiograms,
    authoring,
    backups,
    models,
    planning,
    results,
    serving,
    simulation,
    users,
)

# By default Python collects garbage so often that it takes a quarter of the time of importing the libraries.
# This is set on import because every worker process imports this module first.
gc.set_threshold(10_000)


class _Commands(TyperGroup):
    """Typer's help shows a flag as `--help <bool>`, as if it took a value. This leaves the type out."""

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        _hide_types_of_flags(self)


def _hide_types_of_flags(command: Any) -> None:
    for parameter in command.get_params(typer.Context(command)):
        if isinstance(parameter, TyperOption) and parameter.is_flag:
            parameter.metavar = ""
    for subcommand in getattr(command, "commands", {}).values():
        _hide_types_of_flags(subcommand)


app = typer.Typer(
    cls=_Commands,
    help="Speech-intelligibility experiments, the GESI index and the WHIS hearing-loss simulator.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"gesilab {gesilab.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Those that come before any command."""


app.command()(serving.demo)
app.command()(serving.serve)
app.command()(serving.worker)
for area in (authoring, planning, simulation, results, users, backups):
    app.add_typer(area.commands)
app.command()(audiograms.audiograms)
app.command()(analyse.analyse)
app.command()(models.gesi)
app.command()(models.whis)
