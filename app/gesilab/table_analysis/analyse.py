"""`gesilab.analyse` and its result."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import gesilab
from gesilab.analysis.mixed.result import ModelFit
from gesilab.errors import Refusal
from gesilab.report.mixed import text as model_text
from gesilab.table_analysis import files, folder, options, sources, text
from gesilab.table_analysis.findings import Findings, find
from gesilab.table_analysis.headings import checked_mapping
from gesilab.table_analysis.tables import tables_of
from gesilab.table_analysis.trial_table import trial_table


class TableAnalysis:
    """What `analyse` returns."""

    def __init__(self, findings: Findings) -> None:
        self._findings = findings

    @property
    def answer(self) -> str:
        """The main result in a sentence, followed by that of the metrics if both are there."""
        return " ".join(text.answers(self._findings))

    @property
    def what_was_read(self) -> str:
        """Which rows and columns were used."""
        return text.what_was_read(self._findings)

    @property
    def notes(self) -> list[str]:
        """What was assumed, left out or impossible, and what should be checked, in sentences."""
        return text.notes(self._findings) + model_text.warnings(self.model, text.noun(self._findings))

    @property
    def errors(self) -> list[str]:
        """Why any sound files could not be measured."""
        predictions = self._findings.predictions
        return list(dict.fromkeys(predictions.measures.errors.values())) if predictions else []

    @property
    def model(self) -> ModelFit:
        """The mixed model, or in `model.reason` why there is none."""
        return self._findings.model

    @cached_property
    def tables(self) -> dict[str, list[dict[str, Any]]]:
        """Each table by its name, as rows that `pandas.DataFrame` takes. None is a missing value."""
        return {
            name: [dict(zip(table.columns, row, strict=True)) for row in table.rows(self._findings)]
            for name, table in tables_of(self._findings).items()
        }

    def write(self, output: str | os.PathLike[str]) -> Path:
        """Write the report, the tables and the figures into a folder, and return the report's path.

        Earlier results in the folder are replaced. If any other file would be, or a result
        that has been changed since, nothing is written.
        """
        output, source = Path(output).expanduser(), self._findings.table.source
        about = {
            "gesilab": gesilab.__version__,
            "table": source.path and source.path.name,
            "columns": {role: column.heading for role, column in source.columns.items()},
            **self._findings.options.recorded,
        }
        folder.write(output, files.contents(self._findings), about, source.path)
        return output / files.REPORT

    def __repr__(self) -> str:
        return f"<TableAnalysis: {self.answer}>"


def analyse(
    table: str | os.PathLike[str] | Mapping[str, Any] | Any,
    *,
    columns: Mapping[str, str | None] | None = None,
    where: Mapping[str, object] | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    baseline: str | None = None,
    guess_rate: float | None = None,
    lapse: float | None = None,
    one_spread: bool = False,
    metrics: Sequence[str] = ("stoi", "estoi"),
    fit_conditions: Sequence[str] = (),
    gesi_version: str = "2023",
    level_db_spl: float | None = None,
    audiograms: str | os.PathLike[str] | None = None,
    match_level: bool = False,
    jobs: int | None = None,
) -> TableAnalysis:
    """Analyse a table with one row for each trial, as a study is analysed.

    The table has the columns `listener`, `snr_db`, and `correct` or else `n_correct` with `n_scored`. It
    should have `item` (or `word`) and `condition`, and may have `noise`, `talker`, `guess_rate`, `included`
    and `counted`. If it names sound files in `reference` and `test`, the metrics are compared as well, GESI
    with the column `rho` if there is one, and `snr_db` may be missing. docs/own-table.md has the details.

    Args:
        table: The path of a CSV, TSV or xlsx file, a pandas DataFrame, or a mapping from names to columns.
        columns: Your own headings, such as {"listener": "ID"}. None as a heading ignores that column.
        where: Use only the rows with these values, such as {"group": "young", "block": [2, 3]}.
        sheet: The sheet to read, if several in a workbook hold trials.
        encoding: That of a text file.
        baseline: The condition that the others are compared with: in each noise, if there are several.
        guess_rate: The chance that a guess is right, for a table that has no such column. The default is 0.
        lapse: The lapse rate of the mixed model. By default it is estimated.
        one_spread: Whether all conditions share one σ. With `lapse=0`, this is lme4's probit model.
        metrics: Those that GESI is compared with: stoi, estoi, mbstoi, haspi_v2 and haspi_v1.
        fit_conditions: The conditions that the metrics' sigmoids are fitted on. The default is all.
        gesi_version: "2023" or "2025".
        level_db_spl: The level at which each reference would have been heard. It must be stated if
            there are audiograms, and is otherwise 65.
        audiograms: The path of a table of the listeners' audiograms, or of a Clarity `listeners.json`. GESI
            and HASPI then hear with each listener's own ears, and the better ear counts.
        match_level: Whether to bring each test file to its reference's level.
        jobs: How many processes share the work. The default is one for each core.

    Returns:
        The result, with `answer`, `notes`, `tables`, `model` and `write(folder)`.

    Raises:
        ValueError: If the table or an option cannot be used. The message lists the problems by row.

    Example:
        >>> result = gesilab.analyse("trials.csv", columns={"listener": "ID"})
        >>> print(result.answer)
        >>> pandas.DataFrame(result.tables["model_conditions"])
        >>> result.write("results")
    """
    if jobs is not None and not (isinstance(jobs, int) and jobs > 0):
        raise Refusal(f"jobs must be a whole number, 1 or more, not {jobs!r}.")
    chosen = options.Options(
        where={str(name): options.labels(allowed) for name, allowed in (where or {}).items()},
        baseline=None if baseline is None else sources.cell_text(baseline),
        guess_rate=guess_rate,
        lapse=lapse,
        one_spread=one_spread,
        fit_conditions=options.labels(fit_conditions),
        scoring=options.scoring(metrics, gesi_version, level_db_spl, match_level),
        audiograms=options.path_of_audiograms(audiograms),
        encoding=options.checked_encoding(encoding),
    )
    mapped = checked_mapping(columns or {})
    if isinstance(table, str | os.PathLike):
        path = Path(table).expanduser().absolute()
        source = sources.from_file(path, mapped, chosen.where, sheet, encoding)
    else:
        source = sources.from_columns(table, mapped, chosen.where)
    if chosen.audiograms and "test" in source.columns and level_db_spl is None:
        raise Refusal(
            "With audiograms, the level of the sounds decides what is audible. State the level of each "
            "reference in dB SPL, as in --level 65, or in Python level_db_spl=65."
        )
    return TableAnalysis(find(trial_table(source, chosen), chosen, jobs))
