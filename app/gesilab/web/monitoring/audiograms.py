"""Laboratory participants' audiograms: listing, uploading, typing and removing them."""

from fastapi import APIRouter, Request, Response
from starlette.datastructures import UploadFile

from gesilab.design.audiogram_files import reader
from gesilab.design.audiogram_files.gathering import Gathered
from gesilab.design.study import Study
from gesilab.errors import Refusal
from gesilab.report.wording import counted
from gesilab.services import offload
from gesilab.services.audiograms import changes, listing, upload
from gesilab.services.audiograms.listing import Participant
from gesilab.services.authoring import drafts
from gesilab.store.store import Store
from gesilab.web.access import Experimenter
from gesilab.web.context import FormDep, StoreDep, StudyDep
from gesilab.web.monitoring import audiogram_form
from gesilab.web.monitoring.audiogram_form import AudiogramForm
from gesilab.web.once import done
from gesilab.web.pages import page
from gesilab.web.uploads import UploadsDep

router = APIRouter(prefix="/studies/{study}/audiograms", include_in_schema=False)


@router.get("")
def show(
    request: Request, _: Experimenter, store: StoreDep, study: StudyDep, participant: str = ""
) -> Response:
    """Everyone, or one participant's audiogram and its form."""
    if not participant.strip():
        return _everyone(request, store, study)
    try:
        found = listing.one(store, study, participant)
    except Refusal as refusal:
        return _everyone(request, store, study, refusal, participant)
    return _one(request, study, found, audiogram_form.showing(found.hearing))


@router.post("", max_body_size=2 * reader.MOST_BYTES)  # so that the reader can name the limit
def upload_file(
    request: Request, _: Experimenter, store: StoreDep, study: StudyDep, uploads: UploadsDep, fields: FormDep
) -> Response:
    try:
        if not (file := uploads.get("file")):
            raise Refusal("Choose a file of audiograms.")
        summary = upload.save(store, study, gathered(store, file), "skip_unknown" in fields)
    except Refusal as refusal:
        return _everyone(request, store, study, refusal)
    return done(request, f"/studies/{study.name}/audiograms", summary)


def gathered(store: Store, file: UploadFile) -> Gathered:
    """What an uploaded file holds. The file itself is not kept."""
    with drafts.scratch(store) as scratch:
        drafts.save(file.file, path := scratch / drafts.plain_name(file.filename or ""))
        return offload.call(reader.gather, path)


@router.post("/save")
def save(request: Request, _: Experimenter, store: StoreDep, study: StudyDep, fields: FormDep) -> Response:
    found = listing.one(store, study, fields.get("participant", ""))
    form, hearing = audiogram_form.read(fields)
    if not hearing:
        return _one(request, study, found, form)
    change = changes.save(store, study, found.id, hearing, form.seen)
    return done(request, _page_of(study, found), f"The audiogram is {change}.")


@router.post("/remove")
def remove(request: Request, _: Experimenter, store: StoreDep, study: StudyDep, fields: FormDep) -> Response:
    found = listing.one(store, study, fields.get("participant", ""))
    change = changes.save(store, study, found.id, None, fields.get("seen", ""))
    message = (
        "The audiogram is removed." if change == "removed" else "The audiogram had been removed already."
    )
    return done(request, _page_of(study, found), message)


@router.post("/remove-unused")
def remove_unused(request: Request, _: Experimenter, store: StoreDep, study: StudyDep) -> Response:
    removed = counted(changes.remove_unused(store, study), "audiogram")
    return done(request, f"/studies/{study.name}/audiograms", f"Removed {removed} of people who never came.")


def _page_of(study: Study, participant: Participant) -> str:
    """Where to go after a change. A receipt stores this address, so it holds no ID."""
    listener = participant.listener
    return f"/studies/{study.name}/{f'listeners/{listener.pseudonym}' if listener else 'audiograms'}"


def _everyone(
    request: Request, store: Store, study: Study, refusal: Refusal | None = None, asked_for: str = ""
) -> Response:
    return page(
        request,
        "dashboard/audiograms/everyone.html",
        refusal.status if refusal else 200,
        study=study,
        participants=listing.everyone(store, study),
        problems=str(refusal).splitlines() if refusal else [],
        asked_for=asked_for,
        unknown_ids=refusal.ids if isinstance(refusal, upload.UnknownIds) else [],
        has_unused=listing.has_unused(store, study),
    )


def _one(request: Request, study: Study, participant: Participant, form: AudiogramForm) -> Response:
    status = 422 if form.problems else 200
    return page(
        request, "dashboard/audiograms/one.html", status, study=study, participant=participant, form=form
    )
