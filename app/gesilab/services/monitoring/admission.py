"""Whether a study takes listeners, and how many."""

from dataclasses import replace

from sqlalchemy import update

from gesilab.design import recipes
from gesilab.design.editing.merging import merged
from gesilab.design.study import Study
from gesilab.errors import Conflict, Refusal
from gesilab.services import scrubbing, studies
from gesilab.services.monitoring import roster
from gesilab.services.participation import gates, runs
from gesilab.store import tables
from gesilab.store.store import Store


def obstacle(store: Store, study: Study) -> str | None:
    """Why the study cannot be opened, if it cannot."""
    if awaited := recipes.awaits_upload(study):
        return f"The sounds of {', '.join(awaited)} have not been uploaded."
    if studies.rendering_progress(store, study).errors:
        return "Some sounds could not be rendered."
    return None


def unenforced_refusals(store: Store, study: Study) -> list[str]:
    """The studies in `not_from_studies` that have been erased, so that their listeners can enter."""
    return sorted(set(study.settings.recruiter.not_from_studies).difference(studies.names(store)))


def change_state(store: Store, study: Study, state: studies.State, seen: str = "") -> None:
    """`seen` keeps an old page's Pause or Open from undoing someone else's Close."""
    if state == "open" and (reason := obstacle(store, study)):
        raise Conflict(f"The study cannot be opened. {reason}", "not_ready")
    with store.database.writing() as connection:
        studies.for_update(connection, study.id)
        present = studies.state_of(connection, study)
        values = merged(seen, {"state": state}, {"state": present})
        connection.execute(update(tables.studies).filter_by(id=study.id).values(values))
        if values["state"] == "closed" and gates.lift_bars(connection, study):
            scrubbing.request(connection)
    if state == "closed":
        scrubbing.scrub(store, at_once=True)  # for those who have withdrawn


def admit_despite_hearing(store: Store, study: Study, pseudonym: str) -> None:
    """Let a laboratory listener past the hearing gate or the headphone check, without an audiogram."""
    with store.database.writing() as connection:
        token = roster.find(connection, study, pseudonym).token
        run = runs.for_update(connection, token)
        if run.listener.setting != "laboratory":
            raise Refusal("Only a laboratory participant can be let past the hearing gate.")
        gates.readmit(connection, run.study, run.listener)
        if runs.for_update(connection, token).listener.gate:
            raise Conflict("They cannot go on: another gate stops them, or the study is closed.")


def set_quota(store: Store, study: Study, quota: int | None, seen: str = "") -> int | None:
    """The quota that the study then has. Those who hold a place keep it."""
    with store.database.writing() as connection:
        study = studies.for_update(connection, study.id)
        values = merged(seen, {"quota": quota}, {"quota": study.settings.recruiter.quota})
        recruiter = study.settings.recruiter.model_copy(update=values)
        settings = study.settings.model_copy(update={"recruiter": recruiter})
        studies.revise(connection, replace(study, settings=settings))
    return recruiter.quota
