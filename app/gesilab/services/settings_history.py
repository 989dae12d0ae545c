"""The record of changes that could alter a study's results, from its first real listener on."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, insert, select

from gesilab.design.editing.flat import as_text
from gesilab.design.modes.spellings import Target
from gesilab.design.study import Study
from gesilab.store.tables import Record, listeners, settings_changes

_SECTIONS = ("analysis", "scoring", "screening")


class History(NamedTuple):
    """`recorded_since` is None, unless listeners had begun before gesilab kept this record."""

    changes: list[Record]  # at, setting, old and new; the oldest first
    recorded_since: float | None


def record(connection: Connection, old: Study, new: Study) -> None:
    """Note how a revision differs, in the transaction that stores it."""
    real = select(listeners.c.id).filter_by(study_id=old.id, cohort="real").limit(1)
    when = {"study_id": old.id, "at": time.time()}
    rows = [when | {"setting": name, "old": was, "new": now} for name, was, now in _differences(old, new)]
    if rows and connection.execute(real).first():
        connection.execute(insert(settings_changes), rows)


def until(connection: Connection, study: Study, moment: float) -> History:
    query = select(settings_changes).filter_by(study_id=study.id).order_by(settings_changes.c.id)
    rows = connection.execute(query).all()
    return History(
        [row for row in rows if row.setting and row.at <= moment],
        next((row.at for row in rows if not row.setting), None),
    )


def _differences(old: Study, new: Study) -> Iterator[tuple[str, str, str]]:
    for section in _SECTIONS:
        before, after = (getattr(each.settings, section).model_dump(mode="json") for each in (old, new))
        for name in before:
            if before[name] != after[name]:
                yield f"{section}.{name}", as_text(before[name]), as_text(after[name])
    for was, now in zip(_targets(old), _targets(new), strict=False):
        if (old_text := ", ".join(was.listed + was.accepted)) != (
            new_text := ", ".join(now.listed + now.accepted)
        ):
            yield f"Other spellings of “{now.text}”", old_text, new_text


def _targets(study: Study) -> Sequence[Target]:
    return study.mode.spellings.targets if study.mode.spellings else ()
