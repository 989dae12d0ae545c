"""Whether a study takes listeners, and how many."""

from dataclasses import replace

from gesilab.design import recipes
from gesilab.design.study import Study
from gesilab.errors import Conflict
from gesilab.services import erasure, studies
from gesilab.store.store import Store


def obstacle(store: Store, study: Study) -> str | None:
    """Why the study cannot be opened, if it cannot."""
    if awaited := recipes.awaits_upload(study):
        return f"The sounds of {', '.join(awaited)} have not been uploaded."
    if studies.rendering_progress(store, study).errors:
        return "Some sounds could not be rendered."
    return None


def change_state(store: Store, study: Study, state: studies.State) -> None:
    if state == "open" and (reason := obstacle(store, study)):
        raise Conflict(f"The study cannot be opened. {reason}", "not_ready")
    studies.set_state(store, study, state)
    if state == "closed":
        erasure.finish_withdrawals(store, study)


def set_quota(store: Store, study: Study, quota: int | None) -> None:
    """Those who hold a place keep it."""
    with store.database.writing() as connection:
        study = studies.for_update(connection, study.id)
        recruiter = study.settings.recruiter.model_copy(update={"quota": quota})
        settings = study.settings.model_copy(update={"recruiter": recruiter})
        studies.revise(connection, replace(study, settings=settings))
