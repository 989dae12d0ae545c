"""A list of closed-set items: the answer and the choices at each place of each row."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gesilab.design.items import ChoiceSet, Word
from gesilab.design.words.choice_cells import (
    choices_in,
    with_foils_apart,
    with_leading_zeros,
    with_plain_numbers,
)
from gesilab.design.words.choice_names import LONGEST_NAME, labelled
from gesilab.design.words.entries import Entry, Items, most, some_named, unreadable

MOST_PLACES, MOST_CHOICES, LONGEST_CHOICE = 10, 20, 40
_SEPARATE_DIGITS = re.compile(r"\d(?:[\s,;_/-]+\d)+")
_MARK = re.compile(r"[|*]|<.+>|&\w+;|[.!?。]$")


class _Place(NamedTuple):
    answer: str
    choices: Sequence[str] = ()  # none, if they follow from the other rows


def are_listed(rows: list[Entry]) -> bool:
    """Whether the list gives choices, or is plainly one of digits in sequence."""
    has_choices = any(any((*row.cells.foils, *row.cells.choices, row.cells.digits)) for row in rows)
    has_parts = any(any(row.cells.parts) for row in rows) and not any(any(row.cells.keywords) for row in rows)
    return has_choices or has_parts or most(_SEPARATE_DIGITS.fullmatch(row.text) for row in rows)


def read(rows: list[Entry], language: str) -> Items:
    rows, remarks = with_leading_zeros([with_plain_numbers(row) for row in with_foils_apart(rows)])
    has_choices = any(any((*row.cells.foils, *row.cells.choices)) for row in rows)
    parts_are_choices = most(
        row.text.casefold() in _folded(row.cells.parts) and any(row.cells.parts[1:]) for row in rows
    )
    places, problems = dict[Entry, list[_Place]](), []
    for row in rows:
        try:
            places[row] = _places(row, has_choices, parts_are_choices)
        except ValueError as fault:
            problems.append(f"{row.place}: {fault}")
    problems += _marked_answers(places)
    if places and not (has_choices or parts_are_choices):
        places, faults = _with_choices_from_all_rows(places)
        problems += faults
    items, faults = labelled(_with_choice_sets(places))
    return Items(items, problems + faults, remarks)


def write(word: Word) -> dict[str, str]:
    cells = {"target": word.text, "item_name": word.name}
    for number, place in enumerate(word.places, start=1):
        between = "|" if {"|", "｜"}.isdisjoint("".join(place.choices)) else "\n"
        cells |= {f"place{number}": place.answer, f"choices{number}": between.join(place.choices)}
    return cells


def _places(row: Entry, has_choices: bool, parts_are_choices: bool) -> list[_Place]:
    """Raises ValueError if the row does not fit a closed set."""
    text, cells = row.text, row.cells
    if fault := unreadable(text, "answer", LONGEST_NAME):
        raise ValueError(fault)
    if row.alternatives:
        raise ValueError("`alternatives` are other right spellings, which a closed set has no use for.")
    sets = [choices_in(cell) for cell in cells.choices if cell]
    if any(cells.foils):
        places = [_Place(text, [text, *cells.foils])]
    elif parts_are_choices:
        places = [_Place(text, [*filter(None, cells.parts)])]
    elif not has_choices:
        places = [_Place(answer) for answer in _answers(row)]
    elif not sets:
        raise ValueError(
            f"“{text}” has no wrong word to choose. In a closed set every row needs one. If listeners are to "
            "type, and the column holds other right spellings, head it “alternatives”."
        )
    elif len(sets) == 1 and text.casefold() in _folded(sets[0]):
        places = [_Place(text, sets[0])]
    else:
        answers = _answers(row)
        if len(sets) not in (1, len(answers)):
            raise ValueError(f"“{text}” has {len(answers)} places, but {len(sets)} sets of choices.")
        places = [*map(_Place, answers, sets * len(answers))]
    if len(places) > MOST_PLACES:
        raise ValueError(f"“{text}” has {len(places)} places, and the limit is {MOST_PLACES}.")
    for place in places:
        _require_valid(place)
    return places


def _require_valid(place: _Place) -> None:
    answer, folded = place.answer, _folded(place.choices)
    for choice in (answer, *place.choices):
        if fault := unreadable(choice, "choice", LONGEST_CHOICE):
            raise ValueError(fault)
    if not folded:
        return
    if answer.casefold() not in folded:
        raise ValueError(f"“{answer}” is not among its choices, {some_named(place.choices)}.")
    if twice := [each for each in folded if folded.count(each) > 1]:
        raise ValueError(f"“{twice[0]}” is among the choices twice.")
    if not 2 <= len(folded) <= MOST_CHOICES:
        raise ValueError(
            f"“{answer}” needs 2 to {MOST_CHOICES} choices, not {len(folded)}. Separate them with |."
        )


def _marked_answers(places: dict[Entry, list[_Place]]) -> list[str]:
    """A choice may be any text, unless a mark that only right answers have would give it away."""
    wrong = {
        choice
        for own in places.values()
        for place in own
        for choice in _folded(place.choices)
        if choice != place.answer.casefold()
    }
    return [
        f"{row.place}: “{answer}” holds {mark[0]}, which listeners would see, and the wrong choices do not. "
        "Give the choice alone."
        for row, own in places.items()
        for answer, choices in own
        if (mark := _MARK.search(answer))
        and answer.casefold() not in wrong
        and sum(bool(_MARK.search(each)) for each in choices) == 1
    ]


def _answers(row: Entry) -> list[str]:
    """The right choice at each place: from its own column, or else each digit or word of the text."""
    if any(parts := list(row.cells.parts)):
        return parts[: max(index for index, part in enumerate(parts, start=1) if part)]
    plain = unicodedata.normalize("NFKC", row.text)
    if plain.isdecimal() or _SEPARATE_DIGITS.fullmatch(plain):
        return re.findall(r"\d", plain)
    if row.cells.digits:
        raise ValueError(f"“{row.text}” is not a sequence of digits. If it has become a date, type it again.")
    return [word for each in row.text.split() if (word := each.strip('.,;:!?。、"“”'))] or [row.text]


def _with_choices_from_all_rows(
    places: dict[Entry, list[_Place]],
) -> tuple[dict[Entry, list[_Place]], list[str]]:
    """A place offers all that any row has there. Digits share one keypad."""
    usual = Counter(map(len, places.values())).most_common(1)[0][0]
    problems = [
        f"{row.place}: “{row.text}” has {len(own)} places, but most rows have {usual}."
        for row, own in places.items()
        if len(own) != usual
    ]
    places = {row: own for row, own in places.items() if len(own) == usual}
    sets = [{own[at].answer for own in places.values()} for at in range(usual)]
    if all(len(each) == 1 and each.isdecimal() for choices in sets for each in choices):
        sets = [set[str]().union(*sets)] * usual
    for number, choices in enumerate(sets, start=1):
        if not 2 <= (count := len(set(_folded(choices)))) <= MOST_CHOICES:
            problems.append(
                f"{next(iter(places)).place} and the rows below: each place needs 2 to {MOST_CHOICES} "
                f"different answers, and place {number} has {count}. Or give each row its `choices`."
            )
            return {}, problems
    listed = [sorted(choices) for choices in sets]
    return {
        row: [_Place(place.answer, choices) for place, choices in zip(own, listed, strict=True)]
        for row, own in places.items()
    }, problems


def _with_choice_sets(places: dict[Entry, list[_Place]]) -> list[Entry]:
    """Neither the order of the choices nor their capitals may tell which is right."""
    every = [place for own in places.values() for place in own]
    written = sorted({text for place in every for text in (place.answer, *place.choices)})
    spelled = {text.casefold(): text for text in written}  # lower case comes last, and so wins

    def stands_out(place: _Place) -> bool:
        styles = [(spelled[each].islower(), spelled[each].isupper()) for each in _folded(place.choices)]
        own = spelled[place.answer.casefold()]
        return not own.islower() and styles.count((False, own.isupper())) == 1

    if most(map(stands_out, every)):
        spelled = {folded: text.lower() for folded, text in spelled.items()}

    def choice_set(place: _Place) -> ChoiceSet:
        choices = tuple(spelled[each] for each in sorted(set(_folded(place.choices))))
        return ChoiceSet(choices=choices, answer=spelled[place.answer.casefold()])

    return [row._replace(places=tuple(map(choice_set, own))) for row, own in places.items()]


def _folded(texts: Sequence[str] | set[str]) -> list[str]:
    return [text.casefold() for text in texts]
