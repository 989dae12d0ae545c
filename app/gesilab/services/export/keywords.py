"""The table of a study of sentences that gives each keyword's score."""

from collections.abc import Iterator

from gesilab.report.table import Row
from gesilab.services.export.table import CELL, LISTENER, Export, Table


def _keywords(export: Export) -> Iterator[Row]:
    study = export.snapshot.study
    for who, listener in export.listeners():
        for trial, each, counted in export.test_answers(listener):
            sentence, marks = study.materials.words[each.word], study.answer_key.marks(each.word, each.value)
            heard = *who, trial, each.condition, each.snr_db, sentence.name
            for place, (keyword, right) in enumerate(zip(sentence.keywords, marks, strict=True), start=1):
                yield *heard, place, keyword.text, right, counted


KEYWORDS = Table(
    "One row for each keyword of each test sentence that a listener answered.",
    {
        **LISTENER,
        "trial": "With listener, it joins this table to trials. The rows of one trial are not independent.",
        **CELL,
        "word": "The sentence that was spoken.",
        "place": "The keyword's place among the sentence's keywords, from 1.",
        "keyword": "As the list gives it.",
        "correct": "1 if it was typed. A word that was spoken twice and typed once counts for the first.",
        "counted": "1 if the listener finished, and the sentence was played once.",
    },
    _keywords,
)
