"""The mixed models that are kept in the database. As in `stored_results`, another version counts as absent.

A fit can take many seconds, so the stored one may be of fewer finishers than there are now. It never holds an
erased listener, because an erasure deletes it (see `cohorts.forget_listener`).
"""

import json
from dataclasses import replace
from typing import NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import Connection, bindparam, delete, insert, select

from gesilab.analysis.cells import Setting
from gesilab.analysis.group_models import Models
from gesilab.analysis.mixed.result import Estimate, ListenerFit
from gesilab.analysis.version import VERSION
from gesilab.design.procedures.tracks import Crowd
from gesilab.design.study import Study
from gesilab.store.store import Store
from gesilab.store.tables import mixed_models

_FITS = TypeAdapter(Models)
_LISTENER_FITS = TypeAdapter(dict[Setting, list[ListenerFit]])
_CROWD = select(mixed_models.c.crowd).filter_by(study_id=bindparam("study_id"), cohort=bindparam("cohort"))


class StoredModels(NamedTuple):
    """A cohort's mixed models.

    Attributes:
        basis: The `Group.basis` of the data that they were fitted on.
        n_finishers: How many had finished by then, included or not.
        fits: By setting. Their `listeners` are empty unless they were asked for, as they can be thousands.
    """

    computed_at: float
    basis: str
    n_finishers: int
    fits: Models


def models(store: Store, study: Study, cohort: str, with_listeners: bool = False) -> StoredModels | None:
    """None until a listener has finished, and for a while after an erasure or an upgrade."""
    with store.database.reading() as connection:
        return read(connection, study, cohort, with_listeners)


def read(
    connection: Connection, study: Study, cohort: str, with_listeners: bool = False
) -> StoredModels | None:
    columns = mixed_models.c[*StoredModels._fields, *["listener_fits"] * with_listeners]
    query = select(*columns).filter_by(study_id=study.id, cohort=cohort, version=VERSION)
    if (row := connection.execute(query).first()) is None:
        return None
    fits = _FITS.validate_json(row.fits)
    if with_listeners:
        own = _LISTENER_FITS.validate_json(row.listener_fits)
        fits = {setting: replace(fit, listeners=own[setting]) for setting, fit in fits.items()}
    return StoredModels(row.computed_at, row.basis, row.n_finishers, fits)


def srts_of(store: Store, study: Study, cohort: str, pseudonym: str) -> dict[str, Estimate]:
    """By condition, one listener's SRTs in the model of all listeners."""
    query = select(mixed_models.c.listener_fits).filter_by(study_id=study.id, cohort=cohort, version=VERSION)
    with store.database.reading() as connection:
        everyone = json.loads(connection.execute(query).scalar() or "{}").get("all", [])
    return {each["condition"]: Estimate(**each["srt"]) for each in everyone if each["listener"] == pseudonym}


def crowd(connection: Connection, study: Study, cohort: str) -> Crowd | None:
    """What the finishers of an adaptive study have shown. It is quick to read, as each new listener does."""
    if not study.settings.design.is_adaptive:
        return None
    stored = connection.execute(_CROWD, {"study_id": study.id, "cohort": cohort}).scalar()
    return Crowd(**stored) if stored else None


def save(connection: Connection, study: Study, cohort: str, stored: StoredModels) -> None:
    """Replace the cohort's models."""
    fits = {setting: replace(fit, listeners=[]) for setting, fit in stored.fits.items()}
    own = {setting: fit.listeners for setting, fit in stored.fits.items()}
    texts = {
        "fits": json.dumps(_FITS.dump_python(fits), allow_nan=False),
        "listener_fits": _LISTENER_FITS.dump_json(own).decode(),
    }
    this = {"study_id": study.id, "cohort": cohort}
    connection.execute(delete(mixed_models).filter_by(**this))
    derived = {"version": VERSION, "crowd": _crowd_of(study, stored.fits)}
    connection.execute(insert(mixed_models).values(stored._asdict() | texts | this | derived))


def _crowd_of(study: Study, fits: Models) -> dict[str, object] | None:
    if not (study.settings.design.is_adaptive and "all" in fits):
        return None
    words = [study.materials.words[each].name for each in study.test_words]
    return Crowd.fitted(study.settings, words, fits["all"])._asdict()
