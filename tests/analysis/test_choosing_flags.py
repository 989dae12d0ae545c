"""The flags of a closed set catch those who do not listen, and seldom those who do."""

import numpy as np
import pytest

from gesilab.analysis.quality.choosing import choosing_flags
from gesilab.scoring.choice_key import Pick
from tests.analysis.test_flags import BLANK

HEARD = {-12: 0.05, -8: 0.2, -4: 0.5, 0: 0.8, 4: 0.95}  # by SNR
NOTHING = dict.fromkeys(HEARD, 0)


def flagged(random, *conditions, n_choices=2, n_places=1, favourite=None):
    """The flags of one listener. Each condition gives how often they hear an item, and need not guess."""
    cells = [("practice", 0, 4)] * 6
    cells += [("word", number, snr_db) for number in range(len(conditions)) for snr_db in HEARD] * 12
    responses, picks = [], []
    for item, (kind, condition, snr_db) in enumerate(cells):
        spoken, guessed = random.integers(1, n_choices + 1, (2, n_places)).tolist()
        is_heard = random.random() < conditions[condition][snr_db]
        chosen = spoken if is_heard else [favourite] * n_places if favourite else guessed
        responses.append(BLANK._replace(kind=kind, word=item, condition=str(condition), snr_db=snr_db))
        picks.append([Pick(str(a), str(b), a, b, n_choices) for a, b in zip(spoken, chosen, strict=True)])
    return [flag.name for flag in choosing_flags(responses, lambda item, _: picks[item])]


def share(name, *conditions, **listener):
    random = np.random.default_rng(0)
    return np.mean([name in flagged(random, *conditions, **listener) for _ in range(50)])


@pytest.mark.parametrize("task", [{}, {"n_choices": 10, "n_places": 3}])
def test_a_guesser_is_flagged_and_an_attentive_listener_is_not(task):
    assert share("at_chance", NOTHING, NOTHING, **task) > 0.75
    assert share("poor_practice", NOTHING, **task) > 0.5
    assert share("repeated_answers", NOTHING, favourite=2, **task) == 1
    assert share("repeated_answers", NOTHING, **task) == 0
    random = np.random.default_rng(0)
    assert not any(flagged(random, HEARD, favourite=1, **task) for _ in range(50))


def test_conditions_that_are_too_hard_for_anyone_raise_no_flag():
    assert share("at_chance", HEARD, NOTHING, NOTHING, NOTHING) <= 0.02
