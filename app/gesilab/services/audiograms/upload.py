"""Storing a file of audiograms: all of them, or none."""

from collections import Counter
from dataclasses import replace

from sqlalchemy import Connection, select

from gesilab.auditory.hearing import SIDES, Hearing
from gesilab.design.audiogram_files.gathering import Entry, Gathered
from gesilab.design.recruitment.recruiters import fold_id
from gesilab.design.study import Study
from gesilab.errors import Problems
from gesilab.report.wording import counted
from gesilab.services.audiograms import changes, participants
from gesilab.services.audiograms.changes import Change
from gesilab.store.store import Store
from gesilab.store.tables import listeners


class UnknownIds(Problems):
    """A file's problems, when some are IDs that cannot have an audiogram."""

    def __init__(self, problems: list[str], ids: list[str]) -> None:
        super().__init__(problems)
        self.ids = [each for each in ids if each.isprintable()]


def save(store: Store, study: Study, gathered: Gathered, skip_unknown: bool = False) -> str:
    """Store the audiograms, and say what was read.

    People are named by ID or by pseudonym. Those whom the file leaves out keep what they have.
    """
    with store.database.writing() as connection:
        ids = _ids(connection, study, gathered)
        study = changes.lock(connection, study, ids.values())
        unknown = participants.obstacles(connection, study, ids.values())
        known = {key: each for key, each in gathered.people.items() if ids[each.participant] not in unknown}
        if skip_unknown and known:
            entries = _entries(replace(gathered, people=known), ids, {})
        else:
            entries = _entries(gathered, ids, unknown)
        made = Counter(
            changes.put(connection, study, "real", ids[each.participant], each.hearing) for each in entries
        )
    return _summary(made, [each.hearing for each in entries], len(unknown))


def _entries(gathered: Gathered, ids: dict[str, str], unknown: dict[str, str]) -> list[Entry]:
    first_rows: dict[str, str] = {}
    for person in gathered.people.values():
        if obstacle := unknown.get(participant := ids[person.participant]):
            gathered.note(person.where, obstacle)
        elif (first := first_rows.setdefault(fold_id(participant), person.where)) != person.where:
            gathered.note(person.where, f"this is the same person as in {first.lower()}.")
    try:
        return gathered.entries()
    except Problems as found:
        raise (UnknownIds(found.problems, list(unknown)) if unknown else found) from None


def _summary(made: Counter[Change], read: list[Hearing], skipped: int) -> str:
    """It lists each ear's frequencies, so that a column that was not recognised is missed at once."""
    each = ", ".join(f"{count:,} {change}" for change, count in sorted(made.items()))
    sentences = [f"Read {counted(made.total(), 'audiogram')}: {each}."]
    for side in SIDES:
        ears = [hearing.ears[side] for hearing in read if side in hearing.ears]
        tested = ", ".join(map(str, sorted({hz for ear in ears for hz in ear.levels_db_hl})))
        sentences.append(
            f"{counted(len(ears), f'{side} ear')}, at {tested} Hz." if ears else f"No {side} ear."
        )
    if skipped:
        sentences.append(f"Skipped {counted(skipped, 'unknown ID')}.")
    return " ".join(sentences)


def _ids(connection: Connection, study: Study, gathered: Gathered) -> dict[str, str]:
    """By the name that the file gives them, each person's ID."""
    query = select(*listeners.c["pseudonym", "recruiter_id"]).filter_by(study_id=study.id, cohort="real")
    by_pseudonym = {fold_id(pseudonym): given for pseudonym, given in connection.execute(query)}
    return {
        each.participant: by_pseudonym.get(key, each.participant) for key, each in gathered.people.items()
    }
