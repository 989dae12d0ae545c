"""Freezing analyses and exporting. Both work with no server running."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from gesilab.cli.errors import reported
from gesilab.cli.options import Data, StudyName, command_line, open_study
from gesilab.cli.waiting import see_through, workers_are_running

if TYPE_CHECKING:
    pass

commands = typer.Typer()

Simulated = Annotated[bool, typer.Option("--simulated", help="The simulated listeners, not the real ones.")]


@commands.command()
def freeze(
    name: StudyName,
    frozen_as: Annotated[str, typer.Argument(metavar="NAME", help="What to call the frozen analysis.")],
    simulated: Simulated = False,
    data: Data = None,
) -> None:
    """Keep a study's report and exports as they are now, under a name."""
    from gesilab.services.jobs import queue
    from gesilab.services.jobs.queue import Kind
    from gesilab.services.results import freezing

    with reported():
        store, study = open_study(data, name)
        see_through(store, study, queue.MEASURING, "Measuring", data)
        freezing.request(store, study, frozen_as, "simulated" if simulated else "real")
        see_through(store, study, [Kind.freeze], "Freezing", data)
    getting = command_line(data, "export", name, "zip", "--frozen", frozen_as)
    typer.echo(f"Frozen. To get it: {getting} > {frozen_as}.zip")


@commands.command()
def export(
    name: StudyName,
    table: Annotated[
        str,
        typer.Argument(
            metavar="TABLE",
            help="trials, listeners, pips, srt, predictions or another that codebook lists; report; or zip.",
        ),
    ],
    included_only: Annotated[bool, typer.Option("--included-only", help="Only finishers who count.")] = False,
    recruiter_ids: Annotated[bool, typer.Option("--recruiter-ids", help="Add them to listeners.")] = False,
    simulated: Simulated = False,
    frozen: Annotated[str | None, typer.Option(metavar="NAME", help="Read this frozen analysis.")] = None,
    data: Data = None,
) -> None:
    """Write a table as CSV, the report, or a zip of everything, on standard output."""
    from gesilab.services.export import files
    from gesilab.services.jobs import backlog, queue
    from gesilab.services.results import cohorts

    with reported():
        order = files.Order(table, "simulated" if simulated else "real", included_only, recruiter_ids, frozen)
        if table == "zip" and sys.stdout.isatty():
            raise ValueError(f"A zip file cannot be shown. Add: > {name}.zip")
        store, study = open_study(data, name)
        if order.needs_measures and backlog.count_pending(store, study, queue.MEASURING):
            if workers_are_running(store):
                typer.echo("Sounds are still being measured, so some values may be empty.", err=True)
            else:
                see_through(store, study, queue.MEASURING, "Measuring", data)
        content = files.content(store, study, order)
        first = next(content)
        finishers = cohorts.finishers(store, study)
    if not (simulated or frozen or finishers["real"]) and finishers["simulated"]:
        typer.echo("No real listener has finished. For the simulated ones, add --simulated.", err=True)
    sys.stdout.buffer.write(first)
    sys.stdout.buffer.writelines(content)  # a reader that stops early, such as head, is no error to report
