"""What stored studies add to a plan: their mixed model, and the minutes that people really took."""

from statistics import median

from sqlalchemy import select

from gesilab.analysis.mixed.result import ModelFit
from gesilab.design.duration import expected_seconds, item_seconds
from gesilab.design.planning.cost import Pace
from gesilab.design.planning.question import Stated
from gesilab.design.settings import StudySettings
from gesilab.design.study import Study
from gesilab.errors import Refusal
from gesilab.services import studies
from gesilab.services.results import cohorts, stored_models
from gesilab.store.store import Store
from gesilab.store.tables import is_excluded, listeners

FEWEST_FOR_SDS = 10  # listeners. With fewer, an SD is often estimated as zero, which promises too much power.
FEWEST_FOR_MINUTES = 3  # finishers, so that one hurried try of the link does not set the cost


def evidence(store: Store, settings: StudySettings, stated: Stated) -> tuple[ModelFit | None, Pace | None]:
    """The minutes are those of the stored study with the same name, or else of the one that supplies SDs."""
    source = studies.by_name(store, stated.source) if stated.source else None
    own = studies.by_name(store, settings.name) if settings.name in studies.names(store) else None
    paces = (_pace(store, each) for each in (own, source) if each)
    model = _model(store, source) if source else None
    return model, next(filter(None, paces), None)


def _model(store: Store, study: Study) -> ModelFit:
    stored = stored_models.models(store, study, "real")
    model = stored.fits.get("all") if stored else None
    if model is None or model.n_listeners < FEWEST_FOR_SDS:
        raise Refusal(
            f"The study {study.name} cannot supply SDs yet. That takes a mixed model of at least "
            f"{FEWEST_FOR_SDS} real listeners."
        )
    if model.reason:
        raise Refusal(f"The study {study.name} cannot supply SDs, because {model.reason}.")
    return model


def _pace(store: Store, study: Study) -> Pace | None:
    """Those who took a second sitting are left out, as their time may hold a night's break."""
    query = select(listeners.c.finished_at - listeners.c.consented_at)
    query = query.where(cohorts.of_cohort(study, "real"), ~is_excluded()).filter_by(
        outcome="completed", sitting=1
    )
    with store.database.reading() as connection:
        seconds = connection.execute(query).scalars().all()
    if len(seconds) < FEWEST_FOR_MINUTES:
        return None
    expected_s = expected_seconds(study.settings, item_seconds(study.mode))
    return Pace(study.name, len(seconds), median(seconds) / 60, expected_s / 60)
