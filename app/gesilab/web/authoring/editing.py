"""Making a study, copying one, and the Settings tab."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from gesilab.design.editing import changes, flat, on_request
from gesilab.design.editing.every_problem import listed_at_once
from gesilab.design.editing.fields import study_settings
from gesilab.design.editing.validation import validated
from gesilab.design.study import Study
from gesilab.errors import Refusal
from gesilab.report import conditions
from gesilab.services import studies
from gesilab.services.authoring import checks, creation, starters
from gesilab.services.authoring.inputs import bundled_lists
from gesilab.store.store import Store
from gesilab.web.access import Experimenter, Reader
from gesilab.web.authoring.field_names import NOT_TYPED
from gesilab.web.authoring.form import StudyForm
from gesilab.web.context import FormDep, StoreDep, StudyDep
from gesilab.web.once import done
from gesilab.web.pages import environment, page
from gesilab.web.uploads import MOST_UPLOAD_BYTES, UploadsDep

router = APIRouter(include_in_schema=False, max_body_size=MOST_UPLOAD_BYTES)

Original = Annotated[str, Query(alias="from")]
_PUBLIC_OF_RECRUITER = ("kind", "quota")


@router.get("/new")
def new(request: Request, _: Experimenter, store: StoreDep, original: Original = "") -> Response:
    form = StudyForm.opened(store, studies.by_name(store, original) if original else None)
    form.values["name"] = f"{original[:35]}-copy" if original else ""
    return _form_page(request, "new", form)


@router.post("/new")
def create(
    request: Request,
    _: Experimenter,
    store: StoreDep,
    fields: FormDep,
    uploads: UploadsDep,
    original: Original = "",
) -> Response:
    form = StudyForm.received(store, studies.by_name(store, original) if original else None, fields, uploads)
    try:
        files = checks.of_uploads(store, form.uploads, form.original)
        with listed_at_once(form.given(), *checks.of_new_study(store), files):
            study = creation.create(store, form.settings(), form.uploads, form.original, form.renamed)
    except Refusal as refusal:
        return _form_page(request, "new", form.refused(refusal), refusal.status)
    form.draft.discard()
    return done(
        request, f"/studies/{study.name}/stimuli", "The study is created, and paused until you open it."
    )


@router.get("/new/audiogram.svg")
def audiogram(_: Reader, preset: str = "", audiogram: str = "") -> Response:
    """The plot beside a condition that is being typed."""
    row = {"conditions": "rows", "conditions.1.name": "a", "conditions.1.preset": preset}
    given = flat.nested(study_settings(), row | {"conditions.1.audiogram": audiogram}, {"name": "a"})
    if not (ear := validated(given).conditions[0].ear):
        raise Refusal("Give a preset or an audiogram.")
    svg = environment("en").get_template("dashboard/authoring/audiogram.svg").render(ear=ear)
    return Response(svg, media_type="image/svg+xml")


@router.get("/studies/{study}/settings")
def settings(request: Request, user: Reader, store: StoreDep, study: StudyDep) -> Response:
    if user.may_manage:
        return _settings_page(request, store, study, StudyForm.opened(store, study))
    shown = study.settings.model_dump(mode="json")
    shown["recruiter"] = {name: shown["recruiter"][name] for name in _PUBLIC_OF_RECRUITER}
    return page(
        request,
        "dashboard/authoring/read_only.html",
        study=study,
        model=on_request.offered(study.settings.model_dump(mode="json"), study.materials.response),
        shown=shown,
        summaries=conditions.summaries(study.settings),
        as_text=flat.as_text,
    )


@router.post("/studies/{study}/settings")
def revise(
    request: Request, _: Experimenter, store: StoreDep, study: StudyDep, fields: FormDep, uploads: UploadsDep
) -> Response:
    form = StudyForm.received(store, study, fields, uploads)
    try:
        with listed_at_once(form.given(), *checks.of_revision(store, form.uploads, study)):
            creation.revise(
                store, study, form.settings(), form.uploads, form.renamed, fields.get("discard", "")
            )
    except Refusal as refusal:
        return _settings_page(request, store, study, form.refused(refusal), refusal.status)
    form.draft.discard()
    return done(request, f"/studies/{study.name}/settings", "The settings are saved.")


def _settings_page(
    request: Request, store: Store, study: Study, form: StudyForm, status: int = 200
) -> Response:
    locked = changes.LOCKED if creation.has_started(store, study) else ()
    closed = changes.locked_choices(study.settings) if locked else {}
    return _form_page(request, "settings", form, status, study=study, locked=locked, locked_choices=closed)


def _form_page(request: Request, name: str, form: StudyForm, status: int = 200, **values: object) -> Response:
    shared = {
        "form": form,
        "model": on_request.offered(
            form.given(), form.original.materials.response if form.original else None
        ),
        "not_typed": NOT_TYPED,
        "most_bytes": MOST_UPLOAD_BYTES,
        "presets": starters.sizes(),
        "bundled": {each: len(bundled_lists.entries(each)) for each in bundled_lists.languages()},
        "as_text": flat.as_text,
        "locked": (),
        "locked_choices": {},
    }
    return page(request, f"dashboard/authoring/{name}.html", status, "en", **shared | values)
