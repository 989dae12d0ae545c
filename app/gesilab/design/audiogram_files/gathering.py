"""Gathering a file's thresholds into people's audiograms, and noting every problem on the way."""

from dataclasses import dataclass, field
from typing import NamedTuple

from gesilab.auditory.hearing import SIDES, Hearing, Side, Threshold
from gesilab.design.recruitment.recruiters import fold_id
from gesilab.errors import Problems, Refusal

MOST_PEOPLE = 2000  # listeners' answers may wait while they are stored
_MOST_PROBLEMS_LISTED = 50


class Entry(NamedTuple):
    participant: str  # as the file first gives it
    hearing: Hearing
    where: str  # such as "Row 3"


def problem_at(where: str, problem: str) -> str:
    """One line, without anything from the file that would steer a terminal."""
    return f"{where}: {''.join(each if each.isprintable() else ' ' for each in problem)}"


@dataclass
class Person:
    participant: str
    where: str
    ears: dict[Side, dict[int, Threshold]] = field(default_factory=lambda: {side: {} for side in SIDES})
    has_problem: bool = False


@dataclass
class Gathered:
    name: str  # the file's
    people: dict[str, Person] = field(default_factory=dict)  # by folded ID
    problems: list[str] = field(default_factory=list)

    def person(self, participant: str, where: str) -> Person:
        found = self.people.get(folded_id := fold_id(participant))
        if not found and len(self.people) == MOST_PEOPLE:
            raise Refusal(f"{self.name} has more than {MOST_PEOPLE:,} people, which is the limit.")
        return found or self.people.setdefault(folded_id, Person(participant, where))

    def note(self, where: str, problem: str, person: Person | None = None) -> None:
        self.problems.append(problem_at(where, problem))
        if person:
            person.has_problem = True

    def add(self, where: str, person: Person, given: list[tuple[Side, int, Threshold]]) -> None:
        """Add the thresholds of one row. A second threshold for the same tone must agree with the first."""
        for side, frequency_hz, threshold in given:
            if person.ears[side].setdefault(frequency_hz, threshold) != threshold:
                repeated = f"{person.participant!r:.80} already has another threshold for the {side} ear"
                self.note(
                    where, f"{repeated} at {frequency_hz} Hz. Keep one audiogram for each person.", person
                )
                return

    def entries(self) -> list[Entry]:
        """Everyone's audiogram, or else `Problems`."""
        entries, problems = [], list(self.problems)
        for person in self.people.values():
            try:
                if not person.has_problem:
                    entries.append(Entry(person.participant, Hearing.of(*person.ears.values()), person.where))
            except ValueError as error:
                problems.append(f"{person.where}: for {person.participant!r:.80}, {error}.")
        problems.sort(key=lambda problem: int(problem.partition(":")[0].split()[-1]))  # by row
        if (more := len(problems) - _MOST_PROBLEMS_LISTED) > 0:
            problems[_MOST_PROBLEMS_LISTED:] = [f"And {more:,} more."]
        if problems or not entries:
            raise Problems(problems or [f"{self.name} has no thresholds."])
        return entries
