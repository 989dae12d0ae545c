"""The files of an analysis: the report, the tables with their codebook, and the figures."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from gesilab.analysis.prediction.srt import errors_by_condition
from gesilab.report import page
from gesilab.report.csv_text import csv_file
from gesilab.report.mixed import text as model_text
from gesilab.report.mixed.tables import MODEL_TABLES
from gesilab.report.reliability import reliability_text
from gesilab.report.table import Row
from gesilab.report.wording import counted
from gesilab.table_analysis import folder, methods, tables, text
from gesilab.table_analysis.findings import Findings

if TYPE_CHECKING:
    from gesilab.report.figures import Drawing, Format

REPORT, _CODEBOOK = "report.html", "codebook.csv"
ALWAYS_WRITTEN = REPORT, _CODEBOOK, *(f"{name}.csv" for name in MODEL_TABLES)
_KINDS: "tuple[Format, ...]" = ("svg", "pdf", "csv")


def contents(findings: Findings) -> dict[str, bytes]:
    """Each file by its path within the folder."""
    files, codebook = {}, list[Row]()
    for name, table in tables.tables_of(findings).items():
        files[f"{name}.csv"] = b"".join(csv_file(list(table.columns), table.rows(findings)))
        codebook += [(name, None, table.about), *((name, *column) for column in table.columns.items())]
    files[_CODEBOOK] = b"".join(csv_file(["table", "column", "meaning"], codebook))
    figures = {
        f"{name}.{kind}": drawing.file(kind) for name, drawing in _drawings(findings) for kind in _KINDS
    }
    files[REPORT] = _report(findings, figures)
    return files | {f"{folder.FIGURES}/{name}": data for name, data in figures.items()}


def _drawings(findings: Findings) -> Iterator[tuple[str, "Drawing"]]:
    import matplotlib  # here, as it is slow to load

    from gesilab.report.figures import drawing, hearing_loss, mixed, predicted_srts, scores

    table, found = findings.table, findings.predictions
    listeners, conditions, _ = table.names
    listener = "SIMULATED listener" if table.simulated else "listener"
    everyone, modelled = (counted(n, listener) for n in (len(listeners), findings.model.n_listeners))
    with matplotlib.rc_context(drawing.STYLE):
        for name in model_text.figure_titles(findings.model):
            yield name, mixed.draw(name, findings.model, modelled, text.noun(findings))
        if table.shares_snrs:
            yield "curves", scores.against_snr(table.rows, conditions, everyone)
        if found and found.comparison.predicting:
            yield "predicted", scores.against_predictions(found.comparison, conditions)
        if found and found.srts and np.isfinite(findings.alone_db + found.srts.srt_db).any():
            pairs = predicted_srts.SrtPairs(
                everyone, {}, listeners, conditions, findings.alone_db, found.srts
            )
            yield "predicted_srts", predicted_srts.against_observed([pairs])
        if findings.hearing_loss:
            yield "hearing_loss", hearing_loss.against_loss(findings.hearing_loss, table.simulated, {})


def _report(findings: Findings, figures: dict[str, bytes]) -> bytes:
    srts = findings.predictions and findings.predictions.srts
    return page.render(
        "report/table.html",
        figures,
        findings=findings,
        text=text,
        scores=list(tables.condition_scores(findings)),
        srt_errors=errors_by_condition(findings.alone_db, srts) if srts else [],
        reliability=reliability_text(findings.reliability),
        methods=methods.paragraph(findings),
        references=methods.cited(findings),
    )
