"""The exports and figures that the web server has made in another process (see `offload`)."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from gesilab.analysis.cells import Cells, Setting
from gesilab.errors import NotFound
from gesilab.services import studies
from gesilab.services.export import files
from gesilab.services.results.stored_results import StoredAnalysis
from gesilab.settings import Settings
from gesilab.store.store import Store

if TYPE_CHECKING:
    from gesilab.report.figures import Format

Source = tuple[str, Setting, StoredAnalysis]  # with the study's name


def export(settings: Settings, study_id: int, order: files.Order) -> Iterable[bytes]:
    store = Store.open(settings)
    return files.content(store, studies.by_id(store, study_id), order)


def figure(name: str, kind: "Format", cohort: str, sources: list[Source]) -> Iterable[bytes]:
    from gesilab.report import figures

    panels = [
        figures.Panel(study, cohort, setting, Cells.from_bytes(stored.cells), stored.findings)
        for study, setting, stored in sources
    ]
    try:
        return [figures.draw(name, panels).file(kind)]
    except KeyError as error:
        raise NotFound(f"These results have no figure named {name!r}.", "no_figure") from error
