"""Storing a file of audiograms: all of them, or none."""

from collections import Counter

from sqlalchemy import Connection, select

from gesilab.design.audiogram_files.gathering import Gathered
from gesilab.design.recruitment.recruiters import fold_id
from gesilab.design.study import Study
from gesilab.report.wording import counted
from gesilab.services.audiograms import changes, participants
from gesilab.services.audiograms.changes import Change
from gesilab.store.store import Store
from gesilab.store.tables import listeners


def save(store: Store, study: Study, gathered: Gathered) -> Counter[Change]:
    """People are named by ID or by pseudonym. Those whom the file leaves out keep what they have."""
    with store.database.writing() as connection:
        ids = _ids(connection, study, gathered)
        study = changes.lock(connection, study, ids.values())
        obstacles, first_rows = participants.obstacles(connection, study, ids.values()), dict[str, str]()
        for person in gathered.people.values():
            if obstacle := obstacles.get(participant := ids[person.participant]):
                gathered.note(person.where, obstacle)
            elif (first := first_rows.setdefault(fold_id(participant), person.where)) != person.where:
                gathered.note(person.where, f"this is the same person as in {first.lower()}.")
        return Counter(
            changes.put(connection, study, "real", ids[each.participant], each.hearing)
            for each in gathered.entries()
        )


def summary(made: Counter[Change]) -> str:
    each = ", ".join(f"{count:,} {change}" for change, count in sorted(made.items()))
    return f"The file has {counted(made.total(), 'audiogram')}: {each}."


def _ids(connection: Connection, study: Study, gathered: Gathered) -> dict[str, str]:
    """By the name that the file gives them, each person's ID."""
    query = select(*listeners.c["pseudonym", "recruiter_id"]).filter_by(study_id=study.id, cohort="real")
    by_pseudonym = {fold_id(pseudonym): given for pseudonym, given in connection.execute(query)}
    return {
        each.participant: by_pseudonym.get(key, each.participant) for key, each in gathered.people.items()
    }
