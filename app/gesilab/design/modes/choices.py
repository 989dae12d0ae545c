"""Closed sets: at each of an item's places, the listener picks one of a few choices.

A rhyme test has one place with two words, a digit triplet three places with ten digits each, and a matrix
sentence five places with ten words each.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple

from numpy.random import Generator

from gesilab.design.items import ChoiceSet
from gesilab.design.modes.base import ResponseMode
from gesilab.design.seeded import shuffled_few
from gesilab.errors import Refusal
from gesilab.scoring.choice_key import ChoiceKey, Pick, as_answer


class _Order(NamedTuple):
    choices: list[str]  # sorted
    is_fixed: bool  # or else each listener has their own


class ChoicesMode(ResponseMode):
    item_noun = "item"
    scored_noun = "choice"
    trial_s, part_s = 2.5, 1.5
    longest_answer = 1000
    how_answered = "answered each from a closed set"
    own_tables = ("choices", "confusions")
    item_columns: ClassVar = {"choices": "Those of a place are parted by |, and the places by /."}
    shows_answer = True

    @cached_property
    def key(self) -> ChoiceKey:
        return ChoiceKey(
            self.settings.language,
            spoken=tuple(tuple(place.answer for place in word.places) for word in self.words),
            n_choices=tuple(tuple(len(place.choices) for place in word.places) for word in self.words),
        )

    @property
    def how_scored(self) -> list[str]:
        n_places = _span(map(len, self.key.n_choices))
        n_choices = _span(count for counts in self.key.n_choices for count in counts)
        among = f"among {n_choices} alternatives" + f" at each of {n_places} places" * (n_places != "1")
        is_fixed = all(order.is_fixed for orders in self._orders for order in orders)
        order = "a fixed order" if is_fixed else "an order drawn for each listener"
        guess_rate = self.average_task.guess_rate
        return [
            f"Once the sound had ended, listeners chose {among}, which were shown in {order}.",
            f"The score was the share of right choices, and the guess rate was {guess_rate:.3g}.",
            "After a shorter item, the noise went on until all sounds had the same length.",
        ]

    def shown(self, item: int, seed: int) -> list[list[str]]:
        """Digits are in numerical order, a matrix's columns in alphabetical order, and the rest shuffled.

        The shuffle depends on the set and not on the item, so that it does not tell apart two items that
        have the same choices.
        """
        return [
            choices if is_fixed else shuffled_few(choices, seed, "choices", choices)
            for choices, is_fixed in self._orders[item]
        ]

    def item_cells(self, item: int) -> list[str]:
        return [" / ".join("|".join(each.choices) for each in self.words[item].places)]

    def picks(self, item: int, answer: str, seed: int) -> list[Pick]:
        places = zip(
            self.key.spoken[item], self.key.chosen(item, answer), self.shown(item, seed), strict=True
        )
        return [
            Pick(spoken, chosen, shown.index(spoken) + 1, shown.index(chosen) + 1, len(shown))
            for spoken, chosen, shown in places
        ]

    def require_valid(self, item: int, answer: str) -> None:
        places, chosen = self.words[item].places, self.key.chosen(item, answer)
        is_whole = len(chosen) == len(places) and as_answer(chosen) == answer
        if not (is_whole and all(each in place.choices for each, place in zip(chosen, places, strict=True))):
            raise Refusal("The answer must be one of the choices at each place.")

    def simulated_answer(self, item: int, right: Sequence[bool], random: Generator) -> str:
        chosen = []
        for place, is_right in zip(self.words[item].places, right, strict=True):
            wrong = [each for each in place.choices if each != place.answer]
            chosen.append(place.answer if is_right else wrong[random.integers(len(wrong))])
        return as_answer(chosen)

    @cached_property
    def _orders(self) -> list[list[_Order]]:
        """By item and place."""
        return [[self._order(*each) for each in enumerate(word.places)] for word in self.words]

    def _order(self, number: int, place: ChoiceSet) -> _Order:
        choices = sorted(place.choices, key=lambda choice: (choice.casefold(), choice))
        if all(choice.isdecimal() for choice in choices):
            return _Order(sorted(choices, key=int), is_fixed=True)
        return _Order(choices, is_fixed=number in self._columns)

    @cached_property
    def _columns(self) -> set[int]:
        """The places at which all items have the same choices, as in a matrix.

        A mere pair is no column. It is shuffled, so that a liking for one side favours neither of the two.
        """
        by_place = enumerate(zip(*(word.places for word in self.words), strict=False))
        sets = {number: {frozenset(place.choices) for place in places} for number, places in by_place}
        return {number for number, (first, *others) in sets.items() if len(first) > 2 and not others}


def _span(counts: Iterable[int]) -> str:
    least, *more = sorted(set(counts))
    return f"{least} to {more[-1]}" if more else str(least)
