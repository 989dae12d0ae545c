"""The Listeners tab, and each listener's own page."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from gesilab.design.steps.stages import stage_names
from gesilab.design.study import Study
from gesilab.errors import NotFound, Refusal
from gesilab.report import wording
from gesilab.report.wording import TOO_FEW_PIPS
from gesilab.services import erasure
from gesilab.services.audiograms import listing
from gesilab.services.monitoring import admission, roster
from gesilab.services.participation import gates
from gesilab.services.results import listener_srts
from gesilab.store.store import Store
from gesilab.web.access import Experimenter, Reader
from gesilab.web.context import FormDep, StoreDep, StudyDep, absolute
from gesilab.web.forms import posted
from gesilab.web.monitoring import audiogram_form
from gesilab.web.monitoring.cohorts import ShownDep
from gesilab.web.once import done
from gesilab.web.pages import page

router = APIRouter(prefix="/studies/{study}/listeners", include_in_schema=False)


class Judgement(BaseModel):
    excluded: bool | None = None
    note: str = ""
    seen: str = ""


@router.get("")
def list_listeners(
    request: Request,
    user: Reader,
    store: StoreDep,
    study: StudyDep,
    shown: ShownDep,
    group: roster.Group = "all",
    search: str = "",
    number: int = 1,
) -> Response:
    return page(
        request,
        "dashboard/monitoring/listeners.html",
        study=study,
        shown=shown,
        group=group,
        search=search,
        listing=roster.listing(store, study, shown.cohort, group, search, number, by_id=user.may_manage),
        stages=stage_names(study),
    )


@router.get("/{pseudonym}")
def show(request: Request, _: Reader, store: StoreDep, study: StudyDep, pseudonym: str) -> Response:
    return _page(request, store, study, pseudonym, "listener")


@router.post("/{pseudonym}/judgement")
def judge(
    request: Request,
    _: Experimenter,
    store: StoreDep,
    study: StudyDep,
    pseudonym: str,
    form: Annotated[Judgement, posted(Judgement)],
) -> Response:
    roster.judge(store, study, pseudonym, form.excluded, form.note, form.seen)
    return done(request, f"/studies/{study.name}/listeners/{pseudonym}", "Your changes are saved.")


@router.post("/{pseudonym}/link")
def reissue_link(
    request: Request, _: Experimenter, store: StoreDep, study: StudyDep, pseudonym: str
) -> Response:
    link = absolute(request, roster.reissue_link(store, study, pseudonym))
    message = (
        "Send this link to the listener alone. The old one no longer works, and this one is not shown again."
    )
    return done(request, f"/studies/{study.name}/listeners/{pseudonym}", message, link=link)


@router.post("/{pseudonym}/admit")
def admit(request: Request, _: Experimenter, store: StoreDep, study: StudyDep, pseudonym: str) -> Response:
    admission.admit_despite_hearing(store, study, pseudonym)
    return done(
        request,
        f"/studies/{study.name}/listeners/{pseudonym}",
        "They can go on, once they reload their page.",
    )


@router.get("/{pseudonym}/erase")
def ask_to_erase(
    request: Request, _: Experimenter, store: StoreDep, study: StudyDep, pseudonym: str
) -> Response:
    return _page(request, store, study, pseudonym, "erase_listener")


@router.post("/{pseudonym}/erase")
def erase(
    request: Request, _: Experimenter, store: StoreDep, study: StudyDep, pseudonym: str, form: FormDep
) -> Response:
    if form.get("confirm") != pseudonym:
        raise Refusal("Nothing was erased: erasing must be confirmed.")
    tab = f"/studies/{study.name}/listeners"
    try:
        erasure.erase_listener(store, study, pseudonym)
    except NotFound:
        return done(request, tab, f"The listener {pseudonym} had withdrawn or been erased already.")
    return done(request, tab, f"The listener {pseudonym} is erased.")


def _page(request: Request, store: Store, study: Study, pseudonym: str, template: str) -> Response:
    dossier = roster.dossier(store, study, pseudonym)
    hearing = listing.of_listener(store, dossier.listener)
    return page(
        request,
        f"dashboard/monitoring/{template}.html",
        study=study,
        stages=stage_names(study),
        too_few_pips=TOO_FEW_PIPS,
        longest_note=roster.LONGEST_NOTE,
        srts=listener_srts.of(store, study, dossier.listener),
        wording=wording,
        hearing=hearing,
        hearing_gates=gates.HEARING_GATES,
        audiogram_form=audiogram_form.showing(hearing),
        **dossier._asdict(),
    )
