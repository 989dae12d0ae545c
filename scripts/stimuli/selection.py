"""Keeping only speech that is long enough and is understood. Every verdict is printed."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import bundle

from gesilab.scoring.words import score_answer
from gesilab.sound.levels import Samples, frames
from gesilab.sound.speech import SPAN

SHORTEST_SPAN_S = 0.5

Item = TypeVar("Item", bundle.Word, bundle.Sentence)


@dataclass(frozen=True)
class Judge:
    language: str
    transcribe: Callable[[Samples], str]

    def clear_take(
        self, takes: Iterable[Samples], key: str, alternatives: Sequence[str] = ()
    ) -> Samples | None:
        """The first take that passes, if any does."""
        for take in takes:
            heard = bundle.as_heard(take)
            if len(heard[SPAN]) < frames(SHORTEST_SPAN_S):
                print(f"{key}\tshort")
                continue
            answer = self.transcribe(heard)
            correct = score_answer(answer, key, self.language, alternatives).correct
            print(f"{key}\t{'kept' if correct else 'misheard'}\t{answer}")
            if correct:
                return take
        return None

    def sentence(self, takes: Iterable[Samples], key: str) -> Samples:
        take = self.clear_take(takes, key)
        if take is None:
            raise SystemExit(f"No take of “{key}” was understood.")
        return take


def choose(count: int, table: str, record: Callable[[dict[str, str]], Item | None]) -> list[Item]:
    """Record the table's candidates in a seeded order, until `count` have passed."""
    candidates = bundle.read_table(table)
    random.Random(bundle.SEED).shuffle(candidates)
    words = []
    for word in filter(None, map(record, candidates)):
        words.append(word)
        if len(words) == count:
            return words
    raise SystemExit(f"Only {len(words)} of {count} passed: add candidates to {table}.")
