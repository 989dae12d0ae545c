"""A cohort's stored analysis, as pages and exports read it."""

from typing import NamedTuple

from sqlalchemy import Connection, select

from gesilab.analysis.findings import Findings
from gesilab.analysis.summary import Summary
from gesilab.design.study import Study
from gesilab.services.results.cohorts import of_cohort
from gesilab.store.store import Store
from gesilab.store.tables import analyses, listener_results, listeners, studies


class StoredAnalysis(NamedTuple):
    computed_at: float
    findings: Findings
    cells: bytes  # for `Cells.from_bytes`; empty unless asked for


class Choice(NamedTuple):
    study: str
    setting: str
    findings: Findings


def analysis(store: Store, study: Study, cohort: str, with_cells: bool = False) -> StoredAnalysis | None:
    """None until a listener has finished, and for a moment after one is erased."""
    with store.database.reading() as connection:
        return read(connection, study.id, cohort, with_cells)


def read(
    connection: Connection, study_id: int, cohort: str, with_cells: bool = False
) -> StoredAnalysis | None:
    columns = [analyses.c.computed_at, analyses.c.findings, *([analyses.c.cells] if with_cells else [])]
    row = connection.execute(select(*columns).filter_by(study_id=study_id, cohort=cohort)).first()
    if row is None:
        return None
    return StoredAnalysis(row.computed_at, Findings.from_json(row.findings), row.cells if with_cells else b"")


def panels(store: Store, cohort: str) -> dict[str, Choice]:
    """All that can be put side by side, by the keys STUDY and STUDY:SETTING."""
    query = select(studies.c.name, analyses.c.findings).join(analyses).where(analyses.c.cohort == cohort)
    with store.database.reading() as connection:
        rows = connection.execute(query.order_by(studies.c.name)).all()
    return {
        name if setting == "all" else f"{name}:{setting}": Choice(name, setting, findings)
        for name, findings in ((name, Findings.from_json(text)) for name, text in rows)
        for setting in findings.views
    }


def summaries(store: Store, study: Study, cohort: str = "real") -> dict[int, Summary]:
    """By listener's id, for the finishers whom a worker has scored."""
    query = select(listeners.c.id, listener_results.c.summary).join(listener_results)
    with store.database.reading() as connection:
        rows = connection.execute(query.where(of_cohort(study, cohort))).all()
    return {listener_id: Summary.from_json(text) for listener_id, text in rows}
