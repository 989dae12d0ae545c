"""The command that stores laboratory participants' audiograms."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from gesilab.cli.errors import reported
from gesilab.cli.options import Data, StudyName, open_study


def audiograms(
    study: StudyName,
    file: Annotated[
        Path | None,
        typer.Argument(help="A table (CSV, TSV, xlsx), or a Clarity challenge's listeners.json."),
    ] = None,
    remove: Annotated[
        str | None, typer.Option(metavar="ID", help="Remove this participant's audiogram instead.")
    ] = None,
    skip_unknown: Annotated[
        bool, typer.Option("--skip-unknown", help="Skip those in the file who have no laboratory link.")
    ] = False,
    sheet: Annotated[str | None, typer.Option(help="The sheet to read, if a workbook has several.")] = None,
    encoding: Annotated[str, typer.Option(help="The text encoding of a CSV or TSV file.")] = "utf-8",
    data: Data = None,
) -> None:
    """Store laboratory participants' audiograms from a file. If it has any problem, nothing is stored."""
    from gesilab.design.audiogram_files import reader
    from gesilab.services.audiograms import changes, upload

    with reported():
        if bool(file) == bool(remove):
            raise ValueError("Give either a file of audiograms or --remove.")
        store, found = open_study(data, study)
        if file:
            try:
                gathered = reader.gather(file, sheet=sheet, encoding=encoding)
                typer.echo(upload.save(store, found, gathered, skip_unknown))
            except upload.UnknownIds as unknown:
                raise ValueError(
                    f"{unknown}\nNothing was stored. If these people do not take part, give --skip-unknown. "
                    f"If they do, first run:\n{shlex.join(['gesilab', 'link', study, *unknown.ids])}"
                ) from None
        elif remove and changes.save(store, found, remove, None) == "removed":
            typer.echo("The audiogram is removed.")
        else:
            raise ValueError(f"{remove!r} has no audiogram in {study}.")
