"""The rows in which several talkers say one item become its takes."""

import pytest

from gesilab.design.words import talkers
from tests.support.lists import items, problems


def takes(data, mode):
    return {entry.name: [(each.talker, each.file) for each in entry.takes] for entry in items(data, mode)}


def test_a_word_has_a_take_from_each_talker_who_recorded_it():
    data = "file,word,talker,alternatives\n1,night,Ben,knight\n2,Night,Ann,\n3,day,ben,"
    assert takes(data, "word") == {"Night": [("Ann", "2"), ("Ben", "1")], "day": [("Ben", "3")]}
    assert items(data, "word")[0].alternatives == ("knight",)
    assert (
        "Not every talker has all 2 test words: Ann has 1." in talkers.remarks(items(data, "word"), "word")[0]
    )


def test_one_row_may_give_the_keywords_for_all_talkers():
    data = "file,sentence,keywords,speaker\n1,We went home.,,A\n2,We went home.,home,B"
    [entry] = items(data, "sentence")
    assert ([each.text for each in entry.keywords], len(entry.takes)) == (["home"], 2)


def test_a_rhyme_tests_talker_may_have_said_an_item_twice():
    data = "filename,target,alternative,speaker_id\n1,back,bag,A\n2,back,bag,B\n3,back,bag,B"
    assert takes(data, "choices") == {"back": [("A", "1"), ("B", "2"), ("B", "3")]}
    assert takes(data + "\n4,back,bag,A", "choices") == {
        "back (not bag) #1": [("A", "1"), ("B", "2")],
        "back (not bag) #2": [("A", "4"), ("B", "3")],
    }


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2,night,A,1", "is a duplicate of"),
        ("2,day,,1", "the talker is missing"),
        ("2,night,B,2", "another list"),
    ],
)
def test_a_row_that_does_not_fit_is_named(row, message):
    [problem] = problems(f"file,word,talker,list\n1,night,A,1\n{row}")
    assert problem.startswith("list.csv, row 3: ") and message in problem
