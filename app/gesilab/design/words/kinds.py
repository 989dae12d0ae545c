"""The kinds of list, one for each response mode, and telling which kind a list is."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gesilab.design.items import ModeName, Word
from gesilab.design.modes import MODES
from gesilab.design.words import balance, closed_sets, sentences, talkers, typed_words
from gesilab.design.words.entries import Entry, Items, most


class Kind(NamedTuple):
    response: ModeName
    holds: str
    read: Callable[[list[Entry], str], Items]  # from the rows and the language
    write: Callable[[Word], dict[str, str]]  # by column, the cells that `read` makes this item of
    bundled_list: str
    longest_s: float  # of the speech in a recording
    chosen: Callable[[list[Entry], int, int], list[Entry]] = lambda ranked, count, practice: ranked[:count]
    remarks: Callable[[list[Entry], list[Entry], str], list[str]] = lambda tested, practice, language: []
    borrows_practice: bool = True  # whether bundled items can stand in for the list's own

    @property
    def noun(self) -> str:
        return MODES[self.response].item_noun


WORDS = Kind(
    "word",
    "words",
    typed_words.read,
    typed_words.write,
    "words.csv",
    longest_s=10,
    remarks=typed_words.remarks_on_variants,
)
SENTENCES = Kind("sentence", "sentences", sentences.read, sentences.write, "sentences.csv", longest_s=20)
CLOSED_SETS = Kind(
    "choices",
    "closed sets",
    closed_sets.read,
    closed_sets.write,
    "choices.csv",
    longest_s=20,
    chosen=balance.chosen,
    remarks=balance.remarks,
    borrows_practice=False,
)


def of(response: ModeName | None) -> Kind:
    return next((kind for kind in (SENTENCES, CLOSED_SETS) if kind.response == response), WORDS)


def read_items(rows: list[Entry], language: str, response: ModeName | None = None) -> tuple[Kind, Items]:
    """The list's kind and its items. The kind follows from the list unless `response` states it."""
    apparent = _apparent(rows)
    kind = of(response) if response else apparent
    items, problems, remarks = kind.read(talkers.with_one_spelling(rows), language)
    problems += talkers.problems(rows)
    problems += [
        f"{row.place}: has more cells than the header. Put a cell that holds a comma in quotation marks, and "
        "separate alternatives with |."
        for row in rows
        if row.overflows
    ]
    if kind is WORDS and not response:
        problems += [
            f"{row.place}: “{row.text}” is a sentence in a list of words. Remove it, or set `response` "
            "to word to score it as a whole."
            for row in rows
            if sentences.is_sentence(row.text)
        ]
    if kind is WORDS and apparent is not WORDS:
        remarks.append(
            f"The list seems to hold {apparent.holds}, but this is a study of words: each answer is typed, "
            f"and is right or wrong as a whole. To change that, set `response` to {apparent.response}."
        )
    elif kind is WORDS and most(sentences.is_phrase(row.cells.sentence or "") for row in rows):
        remarks.append(
            "Listeners must type the word alone, and not its sentence. To score it as the keyword of a typed "
            "sentence, set `response` to sentence."
        )
    return kind, Items(items, problems, remarks)


def to_state(response: ModeName, words: Sequence[Word]) -> ModeName | None:
    """The setting `response` that keeps a study's mode. A stored list of words may look like sentences."""
    rows = [Entry("", word.file, word.text) for word in words]
    is_plain = _apparent(rows) is WORDS and not any(sentences.is_sentence(row.text) for row in rows)
    return None if response == "word" and is_plain else response


def _apparent(rows: list[Entry]) -> Kind:
    return CLOSED_SETS if closed_sets.are_listed(rows) else SENTENCES if sentences.are_listed(rows) else WORDS
