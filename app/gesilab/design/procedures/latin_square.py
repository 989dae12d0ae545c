"""The fixed procedure: every listener hears every condition at each of its SNRs, and no word twice.

The words are split into as many groups as there are pairs of a condition and an SNR. A listener's slot
decides which group is heard in which pair, so that over all the slots every word is heard in every pair.
"""

from gesilab.design.procedures.tracks import Crowd
from gesilab.design.procedures.trials import Trial, williams_orders
from gesilab.design.seeded import shuffled
from gesilab.design.settings import StudySettings

SNR_FOLLOWS_ANSWERS = False


def blocks(settings: StudySettings, slot: int) -> list[list[Trial]]:
    """The blocks of test words that a listener in this slot hears, in order.

    Each slot shifts every group of words to the next cell. A block is in one condition and holds each SNR
    equally often, so a condition with more SNRs has longer blocks. Each round of blocks holds every condition
    once, in a Williams order.
    """
    design, cells, words = settings.design, settings.cells, {}
    for number, cell in enumerate(cells):
        first = (number - slot) % len(cells) * design.words_per_cell
        group = range(first, first + design.words_per_cell)
        words[cell] = shuffled(group, settings.seed, "words", slot, number)

    orders = williams_orders(len(settings.conditions))
    result: list[list[Trial]] = []
    for round_number in range(design.words_per_cell // design.repeats):
        for condition in orders[(slot + round_number) % len(orders)]:
            name = settings.conditions[condition].name
            block = [
                Trial(words[name, snr_db].pop(), name, snr_db)
                for snr_db in settings.snrs_db(name)
                for _ in range(design.repeats)
            ]
            result.append(shuffled(block, settings.seed, "block", slot, len(result)))
    return result


def practice_snr_db(settings: StudySettings, condition: str) -> float:
    return max(settings.snrs_db(condition))


def begin(settings: StudySettings, slot: int, crowd: Crowd | None) -> None:
    """Every SNR is planned, so there are no tracks."""
