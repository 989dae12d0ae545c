"""The Stimuli tab: what to expect, rendering, listening, external conditions and the walk-through."""

import shutil

from fastapi import APIRouter, Request, Response

from gesilab.design import recipes
from gesilab.design.forecast import forecast
from gesilab.design.study import Study
from gesilab.errors import Refusal
from gesilab.report import conditions, items
from gesilab.report.levels import level_notes
from gesilab.services import studies
from gesilab.services.authoring import creation, drafts, previews, stimuli
from gesilab.services.jobs import queue
from gesilab.services.participation import enrolment
from gesilab.store.store import Store
from gesilab.web.access import Experimenter, Reader
from gesilab.web.context import FormDep, StoreDep, StudyDep, redirect
from gesilab.web.listener import entry
from gesilab.web.once import done
from gesilab.web.pages import page
from gesilab.web.uploads import MOST_UPLOAD_BYTES, UploadsDep

router = APIRouter(prefix="/studies/{study}/stimuli", include_in_schema=False)


@router.get("")
def show(request: Request, _: Reader, store: StoreDep, study: StudyDep) -> Response:
    previews.erase_spent(store)
    return _tab(request, store, study)


@router.get("/rendering")
def rendering(request: Request, _: Reader, store: StoreDep, study: StudyDep) -> Response:
    """The part of the tab that updates itself."""
    return page(request, "dashboard/authoring/rendering.html", 200, "en", **_rendering(store, study))


@router.post("/retry")
def retry(request: Request, _: Experimenter, store: StoreDep, study: StudyDep) -> Response:
    queue.retry_failed(store, study.id)
    return done(request, f"/studies/{study.name}/stimuli", "The jobs that had stopped are being tried again.")


@router.get("/sound")
def sound(
    _: Reader,
    store: StoreDep,
    study: StudyDep,
    condition: str,
    word: int | None = None,
    snr_db: float | None = None,
) -> Response:
    return Response(stimuli.sound(store, study, word, condition, snr_db), media_type="audio/flac")


@router.post("/results", max_body_size=MOST_UPLOAD_BYTES)
def upload_results(
    request: Request, _: Experimenter, store: StoreDep, study: StudyDep, form: FormDep, uploads: UploadsDep
) -> Response:
    try:
        if not (upload := uploads.get("results")):
            raise Refusal("Choose the zip of your algorithm's results.")
        with drafts.scratch(store) as scratch:
            drafts.save(upload.file, path := scratch / drafts.plain_name(upload.filename or ""))
            creation.add_results(store, study, form.get("condition", ""), path, path.name)
    except Refusal as refusal:
        return _tab(request, store, study, refusal)
    return done(request, f"/studies/{study.name}/stimuli", f"The sounds of {form['condition']} are stored.")


@router.get("/walk-through")
def walk_through(request: Request, _: Experimenter, study: StudyDep) -> Response:
    previews.require_ready(study)
    return entry.consent_page(request, study, enrolment.new_token())


@router.post("/walk-through")
def begin_walk_through(
    request: Request, _: Experimenter, store: StoreDep, study: StudyDep, form: FormDep
) -> Response:
    if form.get("choice") != "agree":
        return entry.declined_page(request, study)
    previews.begin(store, study, token := form.get("token", ""), entry.consent_text(study))
    return redirect(request, f"/r/{token}")


def _tab(request: Request, store: Store, study: Study, refusal: Refusal | None = None) -> Response:
    values = _rendering(store, study) | {
        "forecast": forecast(study),
        "summaries": conditions.summaries(study.settings),
        "ready": recipes.ready_conditions(study),
        "level_notes": level_notes(study),
        "indexed_words": list(enumerate(study.materials.words)),
        "details": items.table(study),
        "answering": items.answering(study),
        "talkers": study.talkers,
        "free_bytes": shutil.disk_usage(store.settings.data).free,
        "has_started": creation.has_started(store, study),
        "problems": str(refusal).splitlines() if refusal else [],
        "most_bytes": MOST_UPLOAD_BYTES,
    }
    return page(
        request, "dashboard/authoring/stimuli.html", refusal.status if refusal else 200, "en", **values
    )


def _rendering(store: Store, study: Study) -> dict[str, object]:
    return {
        "study": study,
        "awaited": recipes.awaits_upload(study),
        "progress": studies.rendering_progress(store, study),
        "holdup": stimuli.holdup(store, study),
        "indices": stimuli.cell_indices(store, study),
        "by_snrs": conditions.by_snrs(study.settings),
        "rho": stimuli.RHO,
    }
