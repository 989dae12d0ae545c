"""Lists of closed sets give each item's places, and a study takes each choice equally often."""

import random
from collections import Counter

import pytest

from gesilab.design.words import balance, choice, kinds
from tests.support.corpus import TINY, tiny_settings, workbook
from tests.support.lists import items, problems, read


def places(data, **options):
    entries = sorted(items(data, "choices", **options), key=lambda entry: entry.file)
    return [[(place.answer, " ".join(place.choices)) for place in entry.places] for entry in entries]


@pytest.mark.parametrize(
    "data",
    [
        "filename,target,alternative\na,went,sent|bent\nb,bent,went|sent",
        "filename,target,alternative\na,WENT,sent|bent\nb,BENT,went|sent",
        "file,word,foil 1,foil 2\na,went,sent,bent\nb,bent,went,sent",
        "file,word,alternative,alternative\na,went,sent,bent\nb,bent,went,sent",
        'file,word,choices\na,went,"went, sent, bent"\nb,bent,sent bent went',
        "file,target,word1,word2,word3\na,went,went,sent,bent\nb,bent,went,sent,bent",
        "file,answer,Option 1,Option 2,Option 3\na,Went,went,sent,bent\nb,Bent,went,sent,bent",
    ],
    ids=range(7),
)
def test_every_way_to_give_a_set_gives_the_same(data):
    assert places(data) == [[("went", "bent sent went")], [("bent", "bent sent went")]]


def test_capitals_never_single_out_the_answer():
    assert places("file,target,alternative\na,Veal,feel\nb,Bean,peen")[0] == [("veal", "feel veal")]


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ("file,digits\na,058\nb,805\nc,580", {}),
        ("file,triplet\na,58.0\nb,805.0\nc,５８０", {}),
        (workbook(List=[["file", "digits"], ["a", 58], ["b", 805.0], ["c", "580"]]), {"name": "list.xlsx"}),
        ("file,word\na,0 5 8\nb,8-0-5\nc,5 8 0", {}),
        ("file,word\na,058\nb,805\nc,580", {"response": "choices"}),
        ("file,digit1,digit2,digit3\na,0,5,8\nb,8,0,5\nc,5,8,0", {}),
        ("file,word,choices\na,58,0|5|8\nb,805,0|5|8\nc,580,0|5|8", {}),
    ],
    ids=range(7),
)
def test_digits_share_one_keypad_and_keep_their_leading_zeros(data, options):
    assert places(data, **options) == [[(digit, "0 5 8") for digit in each] for each in ("058", "805", "580")]


@pytest.mark.parametrize("others", [("123", "456"), ("012", "456")])
def test_no_zero_is_made_up_where_no_spreadsheet_can_have_dropped_it(others):
    [problem] = problems("file,digits\na,{}\nb,{}\nc,58".format(*others))
    assert problem == "list.csv, row 4: “58” has 2 places, but most rows have 3."


@pytest.mark.parametrize(
    ("data", "response"),
    [
        ("file,name,verb,number,object\na,Ann,got,two,cups\nb,Tom,sold,six,pens", None),
        ("file,sentence,word1,word2,word3,word4\na,-,Ann,got,two,cups\nb,--,Tom,sold,six,pens", None),
        ("file,sentence\na,Ann got two cups.\nb,Tom sold six pens.", "choices"),
    ],
    ids=range(3),
)
def test_a_matrix_offers_the_values_of_each_column(data, response):
    assert places(data, response=response)[0] == [
        ("Ann", "Ann Tom"),
        ("got", "got sold"),
        ("two", "six two"),
        ("cups", "cups pens"),
    ]


def test_items_with_one_text_have_names_of_their_own():
    data = "file,target,alternative\na,back,bag\nb,back,pack\nc,back,pack\nd,bag,back"
    names = ["back (not bag)", "back (not pack) #1", "back (not pack) #2", "bag"]
    assert [entry.name for entry in items(data, "choices")] == names


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("file,target,alternative\na,veal,feel\nb,night,", "head it “alternatives”"),
        ("file,target,alternative\na,veal,feel\nb,bean,Bean", "among the choices twice"),
        ("file,target,alternative\na,veal,feel\nb,**peen**,bean", "which listeners would see"),
        ("file,target,alternative\na,veal,feel\nb,,bean", "the answer is missing"),
        ("file,target,choices\na,veal,veal|feel\nb,bean,peen|mean", "“bean” is not among its choices"),
        ("file,target,choices\na,veal,veal|feel\nb,bean,bean", "needs 2 to 20 choices, not 1"),
        ("file,target,choices1,choices2\na,a b,a|c,b|d\nb,a b c,a|c,b|d", "3 places, but 2 sets"),
        ("file,digits\na,123\nb,03.05.2008 x\nc,456", "not a sequence of digits"),
        ("file,word1,word2,word3\na,Ann,got,two\nb,Tom,,six\nc,Tom,sold,six", "the choice is missing"),
    ],
    ids=range(9),
)
def test_a_row_that_does_not_fit_is_named(data, message):
    [problem] = problems(data)
    assert problem.startswith("list.csv, row 3: ") and message in problem


def test_a_long_list_of_words_is_no_closed_set():
    [problem] = problems("word\n" + "\n".join("abcdefghijklmnopqrstu"), response="choices")
    assert "each place needs 2 to 20 different answers, and place 1 has 21" in problem


def chosen(entries, words_per_cell, seed=1):
    settings = tiny_settings(design=TINY | {"words_per_cell": words_per_cell, "practice_words": 2}, seed=seed)
    tested = choice.choose_test_words(entries, settings, kinds.CLOSED_SETS)
    return tested, choice.choose_practice_words(entries, [], tested, settings, kinds.CLOSED_SETS)


@pytest.mark.parametrize("seed", range(5))
def test_a_cell_has_whole_pairs_and_practice_has_others(seed):
    rows = [f"{a}{n},{a}{n},{b}{n}" for n in range(10) for a, b in ("xy", "yx")]
    entries = items("\n".join(["file,target,alternative", *rows, "z,lone,never"]), "choices")
    tested, practice = chosen(entries, 4, seed)
    sets = [entry.places[0].choices for entry in tested]
    assert sets[::2] == sets[1::2] and len(set(sets)) == 8
    assert not {entry.places[0].choices for entry in practice} & set(sets)
    assert not balance.remarks(tested, [], "en") and "lone/never" in balance.remarks(entries, [], "en")[0]
    assert chosen(tested[::-1] + [each._replace(group="practice") for each in practice], 4, seed) == (
        tested,
        [each._replace(group="practice") for each in practice],
    )


def test_each_digit_comes_about_equally_often_at_each_place():
    triplets = random.Random(0).sample(range(1000), 300)
    _, found = read("file,digits\n" + "\n".join(f"f{each},{each:03}" for each in triplets))
    tested, _ = chosen(found.entries, 20)
    for place in range(3):
        assert set(Counter(entry.text[place] for entry in tested).values()) <= {7, 8, 9}
