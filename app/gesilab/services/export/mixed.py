"""The tables of the mixed model, which is fitted on the included listeners."""

from collections.abc import Iterator

from gesilab.analysis.mixed.result import ModelFit
from gesilab.report.mixed.benefit_tables import BENEFIT_TABLES
from gesilab.report.mixed.tables import MODEL_TABLES
from gesilab.report.table import ResultTable, Row
from gesilab.services.export.table import GROUP, STUDY, Export, Table

# These two come from the model of all listeners alone, so that they join other tables row for row.
_NOT_BY_SETTING = ("model_listeners", "model_items")


def _exported(table: ResultTable[ModelFit], by_setting: bool) -> Table:
    def rows(export: Export) -> Iterator[Row]:
        for setting, fit in export.snapshot.models.items():
            if by_setting or setting == "all":
                whose = (*export.study_cells, setting) if by_setting else export.study_cells
                yield from ((*whose, *row) for row in table.rows(fit))

    return Table(table.about, {**(GROUP if by_setting else STUDY), **table.columns}, rows)


TABLES = {
    name: _exported(table, name not in _NOT_BY_SETTING)
    for name, table in (MODEL_TABLES | BENEFIT_TABLES).items()
}
