"""The forms that ask for simulated listeners, and remove them."""

from collections.abc import Sequence
from statistics import fmean
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from gesilab.analysis.population import StatedPopulation
from gesilab.auditory.hearing import Hearing
from gesilab.design.audiogram_files import reader
from gesilab.design.study import Study
from gesilab.report import wording
from gesilab.services.simulation import pilot
from gesilab.services.simulation.listener_model import Population, usual_population
from gesilab.services.simulation.record import AnyPopulation
from gesilab.store.store import Store
from gesilab.web.access import Experimenter
from gesilab.web.context import StoreDep, StudyDep
from gesilab.web.forms import posted
from gesilab.web.monitoring.audiograms import gathered
from gesilab.web.once import done
from gesilab.web.uploads import UploadsDep

router = APIRouter(include_in_schema=False)


class PilotForm(NamedTuple):
    """What the two forms show at first."""

    stated: StatedPopulation
    gesi: Population
    most_listeners: int = pilot.MOST_LISTENERS


def pilot_form(study: Study, last: AnyPopulation | None) -> PilotForm:
    """The last pilot's values. Without one, each condition's SRT lies amid its SNRs."""
    names = [each.name for each in study.settings.conditions]
    alike = StatedPopulation({name: round(fmean(study.settings.snrs_db(name)), 1) for name in names})
    return PilotForm(
        last if isinstance(last, StatedPopulation) else alike,
        last if isinstance(last, Population) else usual_population(study),
    )


class StatedForm(BaseModel):
    listeners: int
    srts_db: dict[str, float]
    between_db: float
    within_db: float
    item_sd_db: float
    trial_sd_db: float = StatedPopulation.trial_sd_db
    spread_db: float


class GesiForm(BaseModel):
    listeners: int
    srt_db: float
    spread_db: float
    between_db: float


@router.post("/studies/{study}/results/simulate-stated")
def simulate_stated(
    request: Request,
    _: Experimenter,
    store: StoreDep,
    study: StudyDep,
    form: Annotated[StatedForm, posted(StatedForm)],
) -> Response:
    population = StatedPopulation(**form.model_dump(exclude={"listeners"}))
    return _begin(request, store, study, form.listeners, population)


@router.post("/studies/{study}/results/simulate", max_body_size=2 * reader.MOST_BYTES)
def simulate_as_gesi_predicts(
    request: Request,
    _: Experimenter,
    store: StoreDep,
    study: StudyDep,
    form: Annotated[GesiForm, posted(GesiForm)],
    uploads: UploadsDep,
) -> Response:
    population = Population(form.srt_db, form.spread_db, form.between_db)
    entries = gathered(store, uploads["audiograms"]).entries() if "audiograms" in uploads else []
    return _begin(request, store, study, form.listeners, population, [each.hearing for each in entries])


def _begin(
    request: Request,
    store: Store,
    study: Study,
    count: int,
    population: AnyPopulation,
    audiograms: Sequence[Hearing] = (),
) -> Response:
    pilot.request(store, study, count, population, audiograms)
    message = f"A simulation of {wording.counted(count, 'listener')} has begun."
    return done(request, f"/studies/{study.name}/results?cohort=simulated", message)


@router.post("/studies/{study}/results/remove-simulated")
def remove_simulated(request: Request, _: Experimenter, store: StoreDep, study: StudyDep) -> Response:
    pilot.remove(store, study)
    return done(request, f"/studies/{study.name}/results", "The simulated listeners are removed.")
