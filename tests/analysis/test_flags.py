"""Each flag is raised just past its limit, and not at it."""

import pytest

from gesilab.analysis.quality import flags
from gesilab.analysis.quality.sittings import Response, read_sittings
from gesilab.analysis.task import Answering

BLANK = Response(1, "", 1, 1, "", 0.0, 2500, 1, False, *[None] * 7)


def sitting(down=11, up=11, closing=(11, 11), catch=4, attempts=(6,), words=1, number=1):
    def response(kind, value, **fields):
        return BLANK._replace(sitting=number, kind=kind, value=str(value), **fields)

    for attempt, right in enumerate(attempts, start=1):
        yield from (response("headphones", 1 + (n >= right), expected=1, part=attempt) for n in range(6))
    for ascending, count in ((False, down), (True, up)):
        yield from (
            response("pips", count, frequency_hz=hz, ascending=ascending) for hz in (500, 1000, 2000, 4000)
        )
    yield response("pips", catch, frequency_hz=1000, expected=4)
    yield from [response("word", "cat")] * words
    yield from (response("closing_pips", count, frequency_hz=1000) for count in closing)


def raised(*responses):
    return dict(flags.sitting_flags(read_sittings(responses), 9, 13))


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, []),
        ({"down": 9, "up": 9, "closing": (9, 9)}, []),
        ({"down": 9, "up": 8, "closing": (9, 9)}, ["few_pips"]),
        ({"down": 14, "up": 12, "closing": (13, 13)}, []),
        ({"down": 14, "up": 13, "closing": (13, 13)}, ["many_pips"]),
        ({"down": 9, "up": 12}, ["pip_directions"]),
        ({"closing": (15, 8)}, []),
        ({"closing": (20, 8)}, ["over_15_pips"]),
        ({"catch": 5}, ["wrong_catch"]),
        ({"closing": (12, 13)}, []),
        ({"closing": (13, 13)}, ["drift"]),
        ({"closing": (9, 9)}, ["drift"]),
        ({"closing": (11,)}, ["no_closing_check"]),
        ({"attempts": (5, 6)}, []),
        ({"attempts": ()}, []),
        ({"attempts": (3, 5)}, ["headphones"]),
    ],
)
def test_flags_of_a_sitting(changes, expected):
    assert list(raised(*sitting(**changes))) == expected


def test_only_sittings_with_words_count_and_the_reason_says_which():
    idle, failed = sitting(down=2, words=0, closing=()), sitting(attempts=(3, 5), closing=(), number=2)
    assert raised(*idle, *failed, *sitting(number=3)) == {
        "headphones": "Failed the headphone check, with 3 of 6 and 5 of 6 right (sitting 2)."
    }


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("repeated_answers", {"value": "Dunno!"}),
        ("fast_answers", {"response_ms": 799}),
        ("replayed_words", {"plays": 2}),
        ("redownloaded_words", {"downloads": 2}),
        ("hidden_tab", {"hidden": True}),
    ],
)
@pytest.mark.parametrize(("total", "allowed"), [(40, 5), (400, 40)])
def test_flags_of_words(name, change, total, allowed):
    words = [BLANK._replace(value=f"word{number}", downloads=1) for number in range(total)]

    def with_changed(count):
        return list(
            flags.word_flags(
                [w._replace(**change) for w in words[:count]] + words[count:], "en", 0.3, 0.5, Answering()
            )
        )

    assert not with_changed(allowed)
    (flag,) = with_changed(allowed + 1)
    assert flag.name == name and flag.reason.startswith(f"{allowed + 1} of {total} words")


def test_understanding_nothing_is_flagged_only_in_more_than_two_thirds():
    def raised_by(unanswered):
        values = [""] * unanswered + [f"sentence {number}" for number in range(60 - unanswered)]
        answers = [BLANK._replace(value=value, downloads=1) for value in values]
        return dict(flags.word_flags(answers, "en", 0.3, 1, Answering("sentence", "keyword")))

    assert not raised_by(40)
    assert raised_by(41) == {
        "repeated_answers": "41 of 60 sentences were answered with “I understood nothing”."
    }


def test_practice_is_poor_under_half():
    def raised_by(*right):
        return [flag.name for flag in flags.practice_flags(right, Answering())]

    assert (raised_by(), raised_by(True, False), raised_by(True, False, False)) == ([], [], ["poor_practice"])
