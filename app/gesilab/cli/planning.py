"""The command that says how many listeners a study needs, and what they cost."""

import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gesilab.cli.authoring import StudyFile
from gesilab.cli.errors import reported
from gesilab.cli.options import Data, Srts, given, has_data, open_store, srts_by_condition

if TYPE_CHECKING:
    from gesilab.design.modes import ResponseMode
    from gesilab.design.planning.cost import Cost
    from gesilab.design.planning.plan import Plan
    from gesilab.design.settings import StudySettings

commands = typer.Typer()

_WIDTH = 100
_POINTS_OF_CURVE = 7


def _number(description: str, default: str | bool = False) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(help=description, show_default=default)
    return option


@commands.command()
def plan(
    file: StudyFile,
    effect: Annotated[float | None, _number("The difference in SRT to detect, in dB.", "1")] = None,
    effect_sd: Annotated[float | None, _number("Its SD between listeners, in dB.", "1.41")] = None,
    pay: Annotated[float | None, _number("The hourly pay, in any currency.", "12")] = None,
    fee: Annotated[float | None, _number("The recruiter's fee, in percent of the pay.", "33")] = None,
    budget: Annotated[float | None, _number("Say what this amount can detect.")] = None,
    srts: Srts = None,
    condition: Annotated[
        str | None,
        typer.Option(help="The condition to compare with its reference.", show_default="the nearest in SRT"),
    ] = None,
    between: Annotated[float | None, _number("The SD of listeners, in dB.", "2")] = None,
    item_sd: Annotated[float | None, _number("The SD of the items, in dB.", "3")] = None,
    trial_sd: Annotated[float | None, _number("The SD that a trial's keywords share, in dB.", "2")] = None,
    spread: Annotated[float | None, _number("The σ of the curve for one word, in dB.", "3")] = None,
    source: Annotated[
        str | None, typer.Option("--from", metavar="STUDY", help="Take the SDs from this finished study.")
    ] = None,
    data: Data = None,
) -> None:
    """Say how many listeners detect a difference between conditions, and what they cost."""
    from gesilab.design.duration import item_seconds
    from gesilab.design.editing import study_file, validation
    from gesilab.design.planning import plan, question

    with reported():
        settings = validation.validated(study_file.load(file))  # a recruiter's codes may still be missing
        srts_db = None if srts is None else srts_by_condition(srts, settings)
        stated = question.Stated(
            **given(effect_db=effect, effect_sd_db=effect_sd, hourly_pay=pay, fee_pct=fee, budget=budget),
            **given(between_db=between, item_sd_db=item_sd, trial_sd_db=trial_sd, spread_db=spread),
            **given(srts_db=srts_db, condition=condition, source=source),
        )
        if source or has_data(data):
            from gesilab.services import planning

            evidence = planning.evidence(open_store(data, create=False), settings, stated)
        else:
            evidence = None, None
        mode = _mode(settings, study_file.located(file).parent)
        if mode:
            found = plan.answer(settings, stated, *evidence, mode.answering, item_seconds(mode))
        else:
            found = plan.answer(settings, stated, *evidence)
    typer.echo("\n".join(_lines(found)))
    if not mode:
        typer.echo("- The list cannot be read yet, so this plan is for single typed words.")


def _mode(settings: "StudySettings", folder: Path) -> "ResponseMode | None":
    """Single words can be planned without a list. For other items, it gives the keywords or choices."""
    from gesilab.services.authoring.inputs.words import listed_mode

    try:
        return listed_mode(settings, folder, whole_list=True)
    except ValueError:
        if settings.speech.response in (None, "word"):
            return None
        raise


def _lines(found: "Plan | Cost") -> Iterator[str]:
    from gesilab.design.planning.plan import Plan
    from gesilab.report import plan as text

    yield from (textwrap.fill(text.answer(found), _WIDTH), "")
    if isinstance(found, Plan):
        yield from _tables(found)
    for each in text.assumptions(found):
        yield textwrap.fill(each, _WIDTH, initial_indent="- ", subsequent_indent="  ")


def _tables(found: "Plan") -> Iterator[str]:
    from gesilab.report import plan as text

    sizes = list(found.own.curve)
    curve = {
        f"Power with {size:,} listeners": [text.percent(each.curve[size]) for each in found.options]
        for size in sorted(sizes[:: -(len(sizes) // _POINTS_OF_CURVE + 1)])
    }
    for rows in ({"": text.titles(found)} | text.table(found), curve):
        yield from (f"{name:<32}{own:>22}{other:>16}" for name, (own, other) in rows.items())
        yield ""
