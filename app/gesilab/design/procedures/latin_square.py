"""The fixed procedure: every listener hears every condition at every SNR, and no word twice.

The words are split into as many groups as there are pairs of a condition and an SNR. A listener's slot
decides which group is heard in which pair, so that over all the slots every word is heard in every pair.
"""

from functools import lru_cache
from typing import NamedTuple

from gesilab.design.seeded import shuffled
from gesilab.design.study import Study


class Trial(NamedTuple):
    word: int  # index into the study's words
    condition: str
    snr_db: float


@lru_cache(maxsize=512)
def blocks(study: Study, slot: int) -> list[list[Trial]]:
    """The blocks of test words that a listener in this slot hears, in order.

    Each slot shifts every group of words to the next cell. A block is in one condition and holds each SNR
    equally often. Each round of blocks holds every condition once, in a Williams order.
    """
    settings, design = study.settings, study.settings.design
    words = {}
    for cell in range(settings.cell_count):
        first = (cell - slot) % settings.cell_count * design.words_per_cell
        group = range(first, first + design.words_per_cell)
        words[divmod(cell, len(design.snrs_db))] = shuffled(group, settings.seed, "words", slot, cell)

    orders = williams_orders(len(settings.conditions))
    result: list[list[Trial]] = []
    for round_number in range(design.words_per_cell // design.repeats):
        for condition in orders[(slot + round_number) % len(orders)]:
            block = [
                Trial(words[condition, snr].pop(), settings.conditions[condition].name, snr_db)
                for snr, snr_db in enumerate(design.snrs_db)
                for _ in range(design.repeats)
            ]
            result.append(shuffled(block, settings.seed, "block", slot, len(result)))
    return result


def williams_orders(count: int) -> list[list[int]]:
    """Orders of `count` items in which each item directly follows every other equally often.

    An odd count needs twice as many orders: each one, and its reverse.
    """
    zigzag = [(step + 1) // 2 if step % 2 else -(step // 2) for step in range(count)]
    orders = [[(item + shift) % count for item in zigzag] for shift in range(count)]
    return orders + [order[::-1] for order in orders] if count % 2 else orders


def practice(study: Study) -> list[Trial]:
    """The practice trials. Everyone hears the same ones, at the highest SNR, in each condition in turn."""
    conditions, best_db = study.settings.conditions, max(study.settings.design.snrs_db)
    return [
        Trial(word, conditions[number % len(conditions)].name, best_db)
        for number, word in enumerate(study.practice_words)
    ]


def trials_of_word(study: Study, word: int) -> list[Trial]:
    """Every condition and SNR in which any listener can hear this word."""
    if word in study.practice_words:
        return [trial for trial in practice(study) if trial.word == word]
    return [
        Trial(word, condition.name, snr_db)
        for snr_db in study.settings.design.snrs_db
        for condition in study.settings.conditions
    ]
