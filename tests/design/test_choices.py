"""The key of a closed set, and the order in which its choices are shown."""

import itertools
from collections import Counter

import numpy as np
import pytest

from gesilab.errors import Refusal
from gesilab.scoring.choice_key import as_answer
from tests.support.closed_sets import item, mode_of

AWKWARD = ("ice", "ice cream", "cream pie", "pie", "a|b", '"', 'say "a"', "<b>", "=1+1", "Pie", "\\", "パン")
DIGITS = "9876543210"


def test_the_score_is_places_right_of_places_and_the_guess_rate_follows_from_the_choices():
    key = mode_of(item(("3", DIGITS), ("5", DIGITS), ("3", "34")), item(("bat", ["bat", "pat"]))).key
    assert key.score(0, "3 3 3") == ((True, False, True), pytest.approx(2 / 3))
    assert key.marks(0, "5 3 4") == (False, False, False)
    assert [key.is_right(1, each) for each in ("bat", "pat")] == [True, False]
    assert [key.guess_rate(0), key.guess_rate(1)] == pytest.approx([0.7 / 3, 0.5])


@pytest.mark.parametrize("n_places", [1, 2])
def test_any_text_can_be_a_choice(n_places):
    answers = list(itertools.product(AWKWARD, repeat=n_places))
    mode = mode_of(*(item(*((each, AWKWARD) for each in spoken)) for spoken in answers))
    for index, spoken in enumerate(answers):
        mode.require_valid(index, as_answer(spoken))
        for chosen in answers:
            assert mode.key.marks(index, as_answer(chosen)) == tuple(map(str.__eq__, spoken, chosen))


@pytest.mark.parametrize("answer", ["", "1", "1 2 3", "1 x", "1  2", " 1 2", "1 2 ", '"1" 2', '"1 2', "１ 2"])
def test_an_answer_that_is_not_among_the_choices_is_refused(answer):
    with pytest.raises(Refusal):
        mode_of(item(("1", DIGITS), ("2", DIGITS))).require_valid(0, answer)


def test_a_simulated_answer_is_marked_as_it_was_meant():
    mode, random = mode_of(item(*[("ice cream", AWKWARD)] * 3)), np.random.default_rng(0)
    for right in itertools.product([True, False], repeat=3):
        mode.require_valid(0, answer := mode.simulated_answer(0, right, random))
        assert mode.key.marks(0, answer) == right


def test_the_order_follows_from_the_listener_and_the_set_alone():
    pairs = [(f"b{number}", f"p{number}") for number in range(20)]
    mode = mode_of(*(item((order[0], order)) for pair in pairs for order in (pair, pair[::-1])))
    shown = np.array([[mode.shown(index, seed)[0] for index in range(40)] for seed in range(100)])
    assert (shown[:, ::2] == shown[:, 1::2]).all()
    is_first = np.char.startswith(shown[:, ::2, 0], "b")
    assert is_first.mean() == pytest.approx(0.5, abs=0.04)
    assert len(np.unique(is_first, axis=0)) == 100


def test_digits_and_the_columns_of_a_matrix_keep_their_places():
    numbers, names = ["two", "three", "four"], ["nina", "Peter", "Alan"]
    matrix = mode_of(
        item(("two", numbers), ("nina", names), ("10", ["10", "9"])),
        item(("four", numbers), ("Alan", names[::-1]), ("2", ["2", "1"])),
    )
    for seed in range(10):
        assert matrix.shown(0, seed) == [["four", "three", "two"], ["Alan", "nina", "Peter"], ["9", "10"]]
        assert matrix.shown(1, seed) == [["four", "three", "two"], ["Alan", "nina", "Peter"], ["1", "2"]]


def test_every_order_is_as_likely_and_a_running_study_keeps_its_own():
    mode = mode_of(item(("a", "abc")), item(("d", "def")))
    counts = Counter("".join(mode.shown(0, seed)[0]) for seed in range(3000))
    assert list(counts.values()) == pytest.approx([500] * 6, abs=65)
    assert ["".join(mode.shown(0, seed)[0]) for seed in range(4)] == ["bac", "acb", "bac", "cba"]
