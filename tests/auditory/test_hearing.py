"""A person's two audiograms, and what the models are given of them."""

import json
import math

import pytest

from gesilab import Listener
from gesilab.auditory.hearing import NO_RESPONSE, Ear, Hearing, Threshold


def test_each_ear_is_the_listener_that_a_user_would_type():
    right, left = {250: -5, 1000: 20, 3000: 55, 12500: 80}, {500: 30, 4000: NO_RESPONSE}
    assert Hearing.of(right, left).listeners == {
        "right": Listener(right),
        "left": Listener({500: 30, 4000: 120}),
    }
    assert list(Hearing.of(left=left).listeners) == ["left"]


@pytest.mark.parametrize(
    ("levels", "average"),
    [
        ({250: 90, 500: -10, 1000: 20, 2000: 30, 3000: 90, 4000: 60, 8000: 90}, 25),
        ({500: 10, 4000: 70}, 40),  # 30 and 50 between them
        ({1000: 20, 2000: 40}, 30),
        ({500: 20, 1000: 20, 2000: Threshold(90, True), 4000: Threshold(125, True)}, 71.25),
    ],
)
def test_the_average_is_of_four_frequencies(levels, average):
    assert Ear.of(levels).average_db_hl == pytest.approx(average)
    assert Hearing.of({500: 100, 4000: 100}, levels).better_ear_average_db_hl == pytest.approx(average)


def test_no_response_is_stored_as_such():
    hearing = Hearing.of({8000: NO_RESPONSE, 500: 22.5, 4000: Threshold(110, True)})
    assert Hearing.from_json(json.loads(json.dumps(hearing.to_json()))) == hearing
    assert str(hearing) == "right ear: 22.5 at 500 Hz, >110 at 4000 Hz, NR at 8000 Hz"


@pytest.mark.parametrize(
    "right", [{}, {500: 20}, {500: 20, 1000: 999}, {500: 20, 1000: math.nan}, {1: 5, 2: 5}]
)
def test_what_is_no_audiogram_is_refused(right):
    with pytest.raises(ValueError, match=r"needs|from"):
        Hearing.of(right)
