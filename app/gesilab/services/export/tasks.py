"""The exports and figures that the web server has made in another process (see `offload`)."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from gesilab.analysis.cells import Cells, Setting
from gesilab.errors import NotFound
from gesilab.report.mixed.text import figure_titles
from gesilab.services import studies
from gesilab.services.export import files
from gesilab.services.results import stored_models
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


def model_figure(
    settings: Settings, study_id: int, cohort: str, setting: Setting, name: str, kind: "Format"
) -> Iterable[bytes]:
    """The model is read here, as parsing thousands of listeners' SRTs would hold up the web process."""
    from gesilab.report.figures import mixed

    store = Store.open(settings)
    study = studies.by_id(store, study_id)
    stored = stored_models.models(store, study, cohort, with_listeners=name == "model_srts")
    if not stored or setting not in stored.fits or name not in figure_titles(stored.fits[setting]):
        raise NotFound(f"These results have no figure named {name!r}.", "no_figure")
    return [
        mixed.of_study(name, stored.fits[setting], study.name, cohort, setting, study.mode.item_noun).file(
            kind
        )
    ]
