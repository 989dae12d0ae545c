"""The tables of the included listeners who have an audiogram."""

from collections.abc import Iterator

from gesilab.analysis.prediction.hearing_loss import HearingLoss
from gesilab.report.hearing_loss.tables import ERRORS, HEARING_LOSS_TABLES
from gesilab.report.table import ResultTable, Row
from gesilab.services.export.table import STUDY, Export, Table


def _exported(table: ResultTable[HearingLoss]) -> Table:
    def rows(export: Export) -> Iterator[Row]:
        analysed = export.snapshot.analysed
        is_given = table is not ERRORS or export.snapshot.cohort == "real"
        if is_given and analysed and analysed.findings.hearing_loss:
            yield from ((*export.study_cells, *row) for row in table.rows(analysed.findings.hearing_loss))

    about = table.about + " Empty for simulated listeners." * (table is ERRORS)
    return Table(about, {**STUDY, **table.columns}, rows, needs_measures=True)


TABLES = {name: _exported(table) for name, table in HEARING_LOSS_TABLES.items()}
