"""What the review shows as typed for a missed keyword."""

import pytest

from gesilab.scoring.finders import Leniency
from gesilab.scoring.near_misses import near_misses
from gesilab.scoring.sentence_key import SentenceKey

KEY = SentenceKey("en", ("The old dog ate.",), ((("old",), ("dog",), ("ate",)),), Leniency())


@pytest.mark.parametrize(
    ("answer", "misses"),
    [
        ("the olld dgo slept", [(0, "olld"), (1, "dgo")]),
        ("old dog eight", [(2, "eight")]),
        ("big cow ate", []),
    ],
)
def test_a_leftover_word_is_shown_if_it_is_like_the_keyword_or_the_only_one(answer, misses):
    assert list(near_misses(KEY, 0, answer)) == misses
