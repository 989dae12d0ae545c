"""Simulating listeners, freezing analyses and exporting. All of it works with no server running."""

import sys
import time
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gesilab.cli.errors import noting_interruption, reported
from gesilab.cli.options import (
    WORKERS,
    Data,
    Srts,
    StudyName,
    command_line,
    given,
    open_study,
    srts_by_condition,
)

if TYPE_CHECKING:
    from gesilab.analysis.mixed.result import Estimate
    from gesilab.design.study import Study
    from gesilab.services.jobs.queue import Kind
    from gesilab.store.store import Store

commands = typer.Typer()

Simulated = Annotated[bool, typer.Option("--simulated", help="The simulated listeners, not the real ones.")]


@commands.command()
def simulate(
    name: StudyName,
    listeners: Annotated[
        int | None,
        typer.Option(
            help="How many. They replace earlier ones.", show_default="20, or one for each audiogram"
        ),
    ] = None,
    srts: Srts = None,
    srt: Annotated[
        float | None,
        typer.Option(
            help="Without --srts: the SRT in dB of the first fitted condition.",
            show_default="1 for words, or the middle SNR",
        ),
    ] = None,
    between: Annotated[
        float | None,
        typer.Option(help="The SD of listeners, in dB.", show_default="2, or 0.7 without --srts"),
    ] = None,
    within: Annotated[
        float | None,
        typer.Option(help="With --srts: the SD of one listener's conditions, in dB.", show_default="1"),
    ] = None,
    item_sd: Annotated[
        float | None, typer.Option(help="With --srts: the SD of the items, in dB.", show_default="3")
    ] = None,
    trial_sd: Annotated[
        float | None,
        typer.Option(
            help="With --srts: the SD that the keywords of one trial share, in dB.", show_default="2"
        ),
    ] = None,
    spread: Annotated[
        float | None,
        typer.Option(
            help="The σ of the psychometric function, in dB.", show_default="3, or 4 without --srts"
        ),
    ] = None,
    audiograms: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Audiograms, as `gesilab audiograms` reads them. Listeners take them in turn.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(help="Another seed gives other listeners.")] = 0,
    data: Data = None,
) -> None:
    """Pilot a study with simulated listeners. They have the SRTs that you state, or else obey GESI."""
    from gesilab.analysis.population import StatedPopulation
    from gesilab.design.audiogram_files import reader
    from gesilab.services.jobs import queue
    from gesilab.services.jobs.queue import Kind
    from gesilab.services.simulation import pilot, record
    from gesilab.services.simulation.listener_model import usual_population

    with reported():
        if srts is not None and srt is not None:
            raise ValueError("Give --srts, with an SRT for each condition, or --srt, but not both.")
        if srts is None and (within is not None or item_sd is not None):
            raise ValueError("--within and --item-sd go with --srts, which states each condition's SRT.")
        if srts is None and trial_sd is not None:
            raise ValueError("--trial-sd goes with --srts, which states each condition's SRT.")
        store, study = open_study(data, name)
        stated = given(between_db=between, within_db=within, item_sd_db=item_sd, spread_db=spread, seed=seed)
        population: record.AnyPopulation
        if srts is None:
            population = usual_population(study)._replace(**stated, **given(srt_db=srt))
        else:
            srts_db = srts_by_condition(srts, study.settings)
            population = StatedPopulation(srts_db, **stated, **given(trial_sd_db=trial_sd))
        ears = [each.hearing for each in reader.read(audiograms)] if audiograms else []
        count = (min(len(ears), pilot.MOST_LISTENERS) or 20) if listeners is None else listeners
        pilot.request(store, study, count, population, ears)
        kinds = [Kind.simulated_listener, Kind.sitting_gesi, *queue.ANALYSING]
        _see_through(store, study, kinds, "Simulating", data)
    _print_model(store, study)
    if not study.settings.design.is_adaptive:
        _print_pooled(store, study)
    typer.echo(record.assumptions(pilot.population(store, study), study.mode))


def _print_model(store: "Store", study: "Study") -> None:
    from gesilab.analysis.mixed.result import ModelFit
    from gesilab.services.results.snapshot import Snapshot

    fit = Snapshot(store, study, "simulated").models.get("all") or ModelFit("every listener is excluded")
    if fit.reason:
        typer.echo(f"There is no mixed model, because {fit.reason}.")
        return
    typer.echo(f"SRTs of {fit.n_listeners} simulated listeners in the mixed model, with 95% intervals:")
    for each in fit.conditions:
        _print_estimate(each.condition, each.srt)
    if fit.benefits:
        typer.echo("Benefits over the reference in the same noise, where positive is better:")
    for benefit in fit.benefits:
        _print_estimate(benefit.condition, benefit.estimate)


def _print_estimate(condition: str, estimate: "Estimate") -> None:
    from gesilab.report.wording import number

    interval = estimate.reason or f"({number(estimate.ci_low_db)} to {number(estimate.ci_high_db)})"
    typer.echo(f"  {condition:<16} {number(estimate.value_db):>5} dB  {interval}")


def _print_pooled(store: "Store", study: "Study") -> None:
    from gesilab.report.wording import number
    from gesilab.services.results import stored_results

    stored = stored_results.analysis(store, study, "simulated")
    view = stored.findings.views.get("all") if stored else None
    typer.echo(
        f"Group SRTs of {view.n_listeners if view else 0} included simulated listeners, with 95% intervals:"
    )
    for each in view.srts if view else ():
        fit = each.group.fit
        interval = f"({number(fit.ci_db[0])} to {number(fit.ci_db[1])})" if fit.ci_db else fit.reason or ""
        typer.echo(f"  {each.condition:<16} {number(fit.srt_db):>5} dB  {interval}")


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
        _see_through(store, study, queue.MEASURING, "Measuring", data)
        freezing.request(store, study, frozen_as, "simulated" if simulated else "real")
        _see_through(store, study, [Kind.freeze], "Freezing", data)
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
            if _workers_are_running(store):
                typer.echo("Sounds are still being measured, so some values may be empty.", err=True)
            else:
                _see_through(store, study, queue.MEASURING, "Measuring", data)
        content = files.content(store, study, order)
        first = next(content)
        finishers = cohorts.finishers(store, study)
    if not (simulated or frozen or finishers["real"]) and finishers["simulated"]:
        typer.echo("No real listener has finished. For the simulated ones, add --simulated.", err=True)
    sys.stdout.buffer.write(first)
    sys.stdout.buffer.writelines(content)  # a reader that stops early, such as head, is no error to report


def _see_through(
    store: "Store", study: "Study", kinds: Collection["Kind"], doing: str, data: Path | None
) -> None:
    """Work until these jobs are done; and all the study's others, if no other worker is there to do them."""
    from rich.console import Console
    from rich.progress import Progress

    from gesilab import worker
    from gesilab.services.jobs import backlog
    from gesilab.services.jobs.queue import Kind

    awaited = kinds if _workers_are_running(store) else list(Kind)
    if total := backlog.count_pending(store, study, awaited):
        with (
            noting_interruption(f"The jobs stay queued, and `{command_line(data, 'serve')}` does the rest."),
            worker.running(store, WORKERS),
            Progress(console=Console(stderr=True), transient=True) as bar,
        ):
            task = bar.add_task(doing, total=total)
            while left := backlog.count_pending(store, study, awaited):
                bar.update(task, completed=max(total - left, 0))
                time.sleep(0.1)
    if errors := backlog.failures(store, study, kinds):
        raise ValueError("\n".join(errors))


def _workers_are_running(store: "Store") -> bool:
    from gesilab.services.jobs import queue

    with store.database.reading() as connection:
        return queue.live_workers(connection) > 0
