"""The adaptive procedure: the words and their order are planned, and each SNR follows from the answers.

The words are split into as many groups as there are conditions. A listener's slot decides which group is
heard in which condition, so that over all the slots every word is heard in every condition. `tracks.py`
chooses the SNRs.
"""

import math

from gesilab.design.procedures.tracks import Crowd, Tracks, nearest_step_db
from gesilab.design.procedures.trials import OpenTrial, williams_orders
from gesilab.design.seeded import shuffled
from gesilab.design.settings import StudySettings

SNR_FOLLOWS_ANSWERS = True
_PRACTICE_ABOVE_START_DB = 10


def blocks(settings: StudySettings, slot: int) -> list[list[OpenTrial]]:
    """A block is in one condition. Each round of blocks holds every condition once, in a Williams order.

    If the words do not fill whole blocks, the blocks are made a little shorter.
    """
    count, size = len(settings.conditions), settings.design.words_per_cell
    firsts = ((condition - slot) % count * size for condition in range(count))
    words = [shuffled(range(first, first + size), settings.seed, "words", slot, first) for first in firsts]
    orders, rounds = williams_orders(count), math.ceil(size / settings.design.block_size)
    return [
        [OpenTrial(word, settings.conditions[condition].name) for word in words[condition][number::rounds]]
        for number in range(rounds)
        # An odd number of conditions has two sets of orders, and the rounds take them in turn.
        for condition in orders[((slot + number) % count + number * count) % len(orders)]
    ]


def practice_snr_db(settings: StudySettings, condition: str) -> float:
    wanted_db = settings.middle_snr_db(condition) + _PRACTICE_ABOVE_START_DB
    return nearest_step_db(settings.snrs_db(condition), wanted_db)


def begin(settings: StudySettings, slot: int, crowd: Crowd | None) -> Tracks:
    """`crowd` is what earlier listeners have shown. Without it, every track starts at its middle step."""
    names = [condition.name for condition in settings.conditions]
    planned = [(each.word, names.index(each.condition)) for block in blocks(settings, slot) for each in block]
    return Tracks.begin(settings, planned, crowd or Crowd.unknown(settings))
