"""The Results and Export tabs, and studies side by side."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from gesilab.analysis.cells import Setting
from gesilab.auditory.metrics import INSTALL_PYCLARITY, METRICS
from gesilab.design import measures
from gesilab.report import wording
from gesilab.report.hearing_loss import text as loss_text
from gesilab.report.mixed import text as model_text
from gesilab.services import studies
from gesilab.services.audiograms.stored import has_audiograms
from gesilab.services.export.catalogue import tables_of
from gesilab.services.jobs import backlog, scheduling
from gesilab.services.results import cohorts, freezing, stored_models, stored_results
from gesilab.services.results.cohorts import Cohort
from gesilab.services.simulation import pilot, record
from gesilab.web.access import Experimenter, Reader
from gesilab.web.context import StoreDep, StudyDep, absolute
from gesilab.web.forms import posted
from gesilab.web.once import done
from gesilab.web.pages import page
from gesilab.web.results.figures import MOST_PANELS, Panels
from gesilab.web.results.piloting import pilot_form

router = APIRouter(include_in_schema=False)


class FreezeForm(BaseModel):
    name: str = ""
    cohort: Cohort = "real"


@router.get("/studies/{study}/results")
def results_tab(
    request: Request,
    _: Reader,
    store: StoreDep,
    study: StudyDep,
    cohort: Cohort | None = None,
    setting: Setting = "all",
    listener: str = "",
) -> Response:
    finishers = cohorts.finishers(store, study)
    cohort = cohort or ("simulated" if finishers["simulated"] and not finishers["real"] else "real")
    stored = stored_results.analysis(store, study, cohort)
    population = pilot.population(store, study)
    return page(
        request,
        "dashboard/results/results.html",
        study=study,
        cohort=cohort,
        setting=setting if stored and setting in stored.findings.views else "all",
        finishers=finishers,
        listener=listener if listener in finishers[cohort] else next(iter(finishers[cohort]), None),
        stored=stored,
        models=stored_models.models(store, study, cohort),
        word_numbers={word.name: number for number, word in enumerate(study.materials.words)},
        progress=backlog.progress(store, study),
        failures=backlog.failures(store, study),
        unavailable=[
            METRICS[each].label for each in measures.other_metrics(study) if not METRICS[each].available()
        ],
        install_pyclarity=INSTALL_PYCLARITY,
        assumptions=record.assumptions(population, study.mode),
        pilot_form=pilot_form(study, population),
        loss_text=loss_text,
        wording=wording,
        model_text=model_text,
    )


@router.get("/studies/{study}/results/progress")
def progress(_: Reader, store: StoreDep, study: StudyDep) -> backlog.Progress:
    return backlog.progress(store, study)


@router.post("/studies/{study}/results/reanalyse")
def reanalyse(request: Request, _: Experimenter, store: StoreDep, study: StudyDep) -> Response:
    with store.database.writing() as connection:
        scheduling.settings_changed(connection, studies.for_update(connection, study.id))
    return done(request, f"/studies/{study.name}/results", "The study is being analysed again.")


@router.get("/studies/{study}/export")
def export_tab(
    request: Request,
    _: Reader,
    store: StoreDep,
    study: StudyDep,
    cohort: Cohort = "real",
    included_only: bool = False,
) -> Response:
    return page(
        request,
        "dashboard/results/export.html",
        study=study,
        cohort=cohort,
        included_only=included_only,
        finishers=cohorts.finishers(store, study),
        tables=tables_of(study, has_audiograms(store, study, cohort)),
        wording=wording,
        frozen=freezing.listed(store, study),
        why_erased=freezing.ERASED,
        progress=backlog.progress(store, study),
        endpoint=absolute(request, f"/api/studies/{study.name}/export"),
    )


@router.post("/studies/{study}/export/freeze")
def freeze(
    request: Request,
    _: Experimenter,
    store: StoreDep,
    study: StudyDep,
    form: Annotated[FreezeForm, posted(FreezeForm)],
) -> Response:
    freezing.request(store, study, form.name, form.cohort)
    message = f"The analysis is being frozen as {form.name}."
    return done(request, f"/studies/{study.name}/export?cohort={form.cohort}", message)


@router.get("/compare")
def compare(
    request: Request, _: Reader, store: StoreDep, panels: Panels = (), cohort: Cohort = "real"
) -> Response:
    offered = stored_results.panels(store, cohort)
    chosen = {key: offered[key] for key in panels if key in offered}
    named = {each.study: studies.by_name(store, each.study) for each in chosen.values()}
    drawable = [wording.figure_names(each.findings) for each in chosen.values()]
    of_any = [name for name in wording.FIGURE_TITLES if any(name in each for each in drawable)]
    titles = {
        name: wording.figure_title(name, (each.findings for each in chosen.values())) for name in of_any
    }
    of_all = [name for name in of_any if all(name in each for each in drawable)]
    return page(
        request,
        "dashboard/results/compare.html",
        cohort=cohort,
        offered=offered,
        chosen=chosen,
        absent=[key for key in dict.fromkeys(panels) if key not in offered],
        assumptions={
            name: record.assumptions(pilot.population(store, study), study.mode)
            for name, study in named.items()
            if cohort == "simulated"
        },
        models={name: stored_models.models(store, study, cohort) for name, study in named.items()},
        most_panels=MOST_PANELS,
        figures={name: titles[name] for name in of_all},
        left_out=[title for name, title in titles.items() if name not in of_all],
        wording=wording,
        model_text=model_text,
    )
