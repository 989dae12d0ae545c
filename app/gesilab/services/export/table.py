"""What an exported table is made of, and the columns that several tables share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from gesilab.analysis.quality.sittings import Response
from gesilab.report.table import Columns, ResultTable, Row
from gesilab.services.results.snapshot import Snapshot
from gesilab.store.tables import Record

STUDY: Columns = {"study": "The study's name.", "cohort": "real, or simulated. One file never holds both."}
GROUP: Columns = {**STUDY, "setting": "all; and laboratory and remote, if the study has both."}
LISTENER: Columns = {
    **STUDY,
    "listener": "The listener's pseudonym, which joins the tables.",
    "included": "1 if the listener finished and is not excluded, and so counts in the group's results.",
}
SITTING: Columns = {"sitting": "Counts from 1. Each sitting has its own volume and tone pips."}
CONDITION: Columns = {"condition": "How the sound was processed."}
CELL: Columns = {**CONDITION, "snr_db": "The signal-to-noise ratio."}
ANSWERED: Columns = {
    "response_ms": "From the start of the sound to the answer.",
    "plays": "How often the sound was played.",
    "tab_hidden": "1 if the browser's tab was hidden at some point.",
    "answered_at_utc": "When the answer was given.",
}


@dataclass(frozen=True)
class Export:
    """What is asked for. Only `listeners` can hold recruiter IDs."""

    snapshot: Snapshot
    included_only: bool = False
    recruiter_ids: bool = False

    @property
    def study_cells(self) -> Row:
        return self.snapshot.study.name, self.snapshot.cohort

    @property
    def is_adaptive(self) -> bool:
        return self.snapshot.study.settings.design.is_adaptive

    def listeners(self) -> Iterator[tuple[Row, Record]]:
        """Each listener's cells of `LISTENER`, and their record."""
        for listener in self.snapshot.listeners:
            if (included := self.snapshot.is_included(listener)) or not self.included_only:
                yield (*self.study_cells, listener.pseudonym, int(included)), listener

    def test_answers(self, listener: Record) -> Iterator[tuple[int, Response, bool]]:
        """Each with its trial's number, from 1, and whether it counts in the listener's own fits."""
        answers = (each for each in self.snapshot.responses(listener) if each.kind == "word")
        for trial, each in enumerate(answers, start=1):
            yield trial, each, listener.id in self.snapshot.finishers and each.heard_once


@dataclass(frozen=True)
class Table(ResultTable[Export]):
    needs_measures: bool = False
    more_columns: Callable[[Export], Columns] = lambda _: {}

    def columns_of(self, export: Export) -> Columns:
        return {**self.columns, **self.more_columns(export)}


def iso(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"
