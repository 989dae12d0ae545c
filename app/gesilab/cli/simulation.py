"""Piloting a study with simulated listeners. It works with no server running."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gesilab.cli.errors import reported
from gesilab.cli.options import Data, Srts, StudyName, given, open_study, srts_by_condition
from gesilab.cli.waiting import see_through

if TYPE_CHECKING:
    from gesilab.analysis.mixed.result import Estimate
    from gesilab.design.study import Study
    from gesilab.store.store import Store

commands = typer.Typer()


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
        see_through(store, study, kinds, "Simulating", data)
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
