"""The tables of a closed set: what was chosen at each place, and what was confused with what."""

from collections import Counter
from collections.abc import Iterator

from gesilab.analysis.quality.sittings import Response
from gesilab.report.table import Row
from gesilab.scoring.choice_key import Pick
from gesilab.services.export.table import CELL, CONDITION, LISTENER, STUDY, Export, Table
from gesilab.store.tables import Record

_PICK = {
    "place": "Counts from 1, such as 2 for the second of three digits.",
    "spoken": "The right choice.",
    "chosen": "The listener's choice.",
}


def _picks(export: Export, listener: Record, answer: Response) -> Iterator[tuple[int, Pick]]:
    """By place, from 1."""
    return enumerate(export.snapshot.study.mode.picks(answer.word, answer.value, listener.seed), start=1)


def _choices(export: Export) -> Iterator[Row]:
    words = export.snapshot.study.materials.words
    for who, listener in export.listeners():
        for trial, each, counted in export.test_answers(listener):
            for place, pick in _picks(export, listener, each):
                yield (
                    *who,
                    *(trial, each.condition, each.snr_db, words[each.word].name),
                    *(place, pick.spoken, pick.chosen, pick.spoken == pick.chosen),
                    *(pick.n_choices, pick.spoken_position, pick.chosen_position, counted),
                )


def _confusions(export: Export) -> Iterator[Row]:
    snapshot, conditions = export.snapshot, export.snapshot.rules.conditions
    counts = Counter(
        (conditions.index(each.condition), place, pick.spoken, pick.chosen)
        for listener in filter(snapshot.is_included, snapshot.listeners)
        for _, each, counted in export.test_answers(listener)
        if counted
        for place, pick in _picks(export, listener, each)
    )
    for (condition, *confusion), count in sorted(counts.items()):
        yield *export.study_cells, conditions[condition], *confusion, count


TABLES = {
    "choices": Table(
        "One row for each place of each test item that a listener answered.",
        {
            **LISTENER,
            "trial": "With listener, it joins this table to trials.",
            **CELL,
            "word": "The item that was spoken.",
            **_PICK,
            "correct": "1 if they are the same.",
            "n_choices": "How many there were at this place.",
            "spoken_position": "Where the right choice was among those shown, from 1.",
            "chosen_position": "Where the listener's choice was.",
            "counted": "1 if the listener finished, and the item was played once.",
        },
        _choices,
    ),
    "confusions": Table(
        "How often each choice was made for each that was spoken: the included, counted rows of choices.",
        {**STUDY, **CONDITION, **_PICK, "count": "Over all SNRs. A pair that never occurred has no row."},
        _confusions,
    ),
}
