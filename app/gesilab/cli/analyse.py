"""`gesilab analyse`: anyone's table of trials, with no study or server."""

from pathlib import Path
from typing import Annotated

import typer

from gesilab.cli.errors import reported

TABLE, MODEL, SOUNDS = "Reading the table", "The mixed model", "With sound files"  # headings in --help


def analyse(
    table: Annotated[Path, typer.Argument(help="A CSV, TSV or xlsx file with one row for each trial.")],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="DIR", help="The folder for the report, tables and figures."),
    ],
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=YOURS",
            help="Your heading for a column, as in listener=ID. Repeat it for others. talker= ignores one.",
            rich_help_panel=TABLE,
        ),
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN=VALUE",
            help="Use only the rows with this value, as in setting=laboratory. It can be repeated.",
            rich_help_panel=TABLE,
        ),
    ] = None,
    sheet: Annotated[
        str | None, typer.Option(help="The sheet, if several hold trials.", rich_help_panel=TABLE)
    ] = None,
    encoding: Annotated[str, typer.Option(help="That of a text file.", rich_help_panel=TABLE)] = "utf-8",
    baseline: Annotated[
        str | None,
        typer.Option(
            metavar="CONDITION",
            help="Compare the others with this one, in each noise.",
            rich_help_panel=MODEL,
        ),
    ] = None,
    guess_rate: Annotated[
        float | None,
        typer.Option(help="The chance that a guess is right.", show_default="0", rich_help_panel=MODEL),
    ] = None,
    lapse: Annotated[
        float | None,
        typer.Option(help="Fix the lapse rate.", show_default="estimated", rich_help_panel=MODEL),
    ] = None,
    one_spread: Annotated[
        bool,
        typer.Option(
            "--one-spread",
            help="Give all conditions one slope. With --lapse 0, this is lme4's probit model.",
            rich_help_panel=MODEL,
        ),
    ] = False,
    metrics: Annotated[
        str,
        typer.Option(
            metavar="NAMES",
            help="Compare GESI with these, separated by commas: stoi, estoi, mbstoi, haspi_v2, haspi_v1.",
            rich_help_panel=SOUNDS,
        ),
    ] = "stoi,estoi",
    fit_condition: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CONDITION",
            help="Fit the sigmoids on this condition. Repeat it for others.",
            show_default="all",
            rich_help_panel=SOUNDS,
        ),
    ] = None,
    gesi_version: Annotated[str, typer.Option(help="2023 or 2025.", rich_help_panel=SOUNDS)] = "2023",
    level: Annotated[
        float | None,
        typer.Option(
            help="The level of each reference, in dB SPL.",
            show_default="65, but needed with audiograms",
            rich_help_panel=SOUNDS,
        ),
    ] = None,
    audiograms: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="The listeners' audiograms, as a table or a Clarity listeners.json. The better ear counts.",
            rich_help_panel=SOUNDS,
        ),
    ] = None,
    match_level: Annotated[
        bool,
        typer.Option("--match-level", help="Bring each test to its reference's RMS.", rich_help_panel=SOUNDS),
    ] = False,
    jobs: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="How many processes share the work.",
            show_default="one per core",
        ),
    ] = None,
) -> None:
    """Fit SRTs and a mixed model to your own table of trials, and check GESI against its scores.

    It reads the columns listener, item (or word), condition, snr_db, and correct or n_correct with n_scored.

    Optional are noise, talker, guess_rate, included, counted, rho, and the sound files reference and test.
    """
    from gesilab.table_analysis import files, folder
    from gesilab.table_analysis.analyse import analyse as analyse_table

    with reported():
        folder.check(output.expanduser(), files.ALWAYS_WRITTEN, table)  # before any slow work
        result = analyse_table(
            table,
            columns=_mapping(column or []),
            where=_pairs("--where", where or [], "setting=laboratory"),
            sheet=sheet,
            encoding=encoding,
            baseline=baseline,
            guess_rate=guess_rate,
            lapse=lapse,
            one_spread=one_spread,
            metrics=metrics,
            fit_conditions=fit_condition or (),
            gesi_version=gesi_version,
            level_db_spl=level,
            audiograms=audiograms,
            match_level=match_level,
            jobs=jobs,
        )
        report = result.write(output)
    typer.echo(result.what_was_read, err=True)
    typer.echo(result.answer.encode())  # as UTF-8, since the encodings of Windows have no minus sign
    for note in result.notes:
        typer.echo(f"Note: {note}", err=True)
    typer.echo(f"The report is {report}".encode(errors="backslashreplace"))
    for error in result.errors:
        typer.echo(f"Error: {error}", err=True)
    if result.errors:
        raise typer.Exit(1)


def _mapping(pairs: list[str]) -> dict[str, str]:
    headings = _pairs("--column", pairs, "listener=ID")
    if repeated := [role for role, own in headings.items() if len(own) > 1]:
        raise ValueError(f"--column gives more than one heading for {repeated[0]}")
    return {role: own for role, (own,) in headings.items()}


def _pairs(option: str, pairs: list[str], example: str) -> dict[str, list[str]]:
    """By each name, the values that were given for it."""
    values: dict[str, list[str]] = {}
    for pair in pairs:
        name, equals, value = (part.strip() for part in pair.partition("="))
        if not equals:
            raise ValueError(f"{option} takes a name and a value, as in {example}, not {pair!r}")
        values.setdefault(name, []).append(value)
    return values
