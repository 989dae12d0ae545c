"""Lists of closed sets give each item's places, and a study takes each choice equally often."""

import random
from collections import Counter

import pytest

from gesilab.design.editing.presets import PRESETS
from gesilab.design.items import Word
from gesilab.design.words import balance, choice, kinds
from gesilab.services.authoring import list_file
from gesilab.services.authoring.inputs import bundled_lists
from gesilab.services.authoring.inputs.file_index import FileIndex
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
        "file,target,foils\na,went,sent bent\nb,bent,went sent",
        "file,target,foils\na,went,sent/bent\nb,bent,went / sent",
        "file,word,answer,target,alternative\na,ent,1,went,sent|bent\nb,ent,3,bent,went|sent",
    ],
    ids=range(10),
)
def test_every_way_to_give_a_set_gives_the_same(data):
    assert places(data) == [[("went", "bent sent went")], [("bent", "bent sent went")]]


@pytest.mark.parametrize(
    "pair", [("1,000", "2,000"), ("no, sir", "go"), ("ice cream", "scream"), ("a|b", "c"), ("<b>", "b")]
)
def test_a_choice_may_be_any_text_also_in_a_download(pair):
    data = 'file,target,alternative\na,"{0}","{1}"\nb,"{1}","{0}"'.format(*pair)
    assert places(data) == [[(each, " ".join(sorted(pair)))] for each in pair]
    entries = items(data, "choices")
    words = [Word(text=each.text, file=each.file, recording="", places=each.places) for each in entries]
    written = list_file.written(
        kinds.CLOSED_SETS, [list_file.Row(each.file, each, each.takes[0], None) for each in words]
    )
    assert [each.places for each in items(written, "choices")] == [each.places for each in entries]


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


def test_a_recording_is_found_by_a_name_that_has_lost_its_zeros():
    index = FileIndex("the zip", dict.fromkeys(["058.wav", "007.wav", "012.wav", "12.wav"]))
    assert [index.find(each) for each in ("58", "7", "12")] == ["058.wav", "007.wav", "12.wav"]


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
        ("file,target,alternative\na,veal,feel\nb,peen.,bean", "which listeners would see"),
    ],
    ids=range(10),
)
def test_a_row_that_does_not_fit_is_named(data, message):
    [problem] = problems(data)
    assert problem.startswith("list.csv, row 3: ") and message in problem


def test_options_without_the_answer_are_no_matrix():
    found = problems("file,answer,option1,option2\na,1,sent,bent\nb,went,dent,tent")
    assert len(found) == 2 and all("is not among its choices" in each for each in found)


def test_a_long_list_of_words_is_no_closed_set():
    [problem] = problems("word\n" + "\n".join("abcdefghijklmnopqrstu"), response="choices")
    assert "each place needs 2 to 20 different answers, and place 1 has 21" in problem


def chosen(entries, words_per_cell, seed=1):
    settings = tiny_settings(design=TINY | {"words_per_cell": words_per_cell, "practice_words": 2}, seed=seed)
    tested = choice.choose_test_words(entries, settings, kinds.CLOSED_SETS)
    return tested, choice.choose_practice_words(entries, [], tested, settings, kinds.CLOSED_SETS)


def pairs(count, *more):
    rows = [f"{a}{n},{a}{n},{b}{n}" for n in range(count) for a, b in ("xy", "yx")]
    return items("\n".join(["file,target,alternative", *rows, *more]), "choices")


def test_no_item_tells_about_another_while_there_are_enough_sets():
    answers = Counter()
    for seed in range(20):
        tested, practice = chosen(pairs(17), 4, seed)
        sets = {entry.places[0].choices for entry in tested}
        assert len(sets) == 16 and sets.isdisjoint(entry.places[0].choices for entry in practice)
        assert not balance.remarks(tested, practice, "en")
        answers.update(entry.text[0] for entry in tested)
    assert answers["x"] == pytest.approx(160, abs=25)


def test_the_preset_has_each_pair_once():
    settings, entries = PRESETS["choices"].settings("rhymes"), bundled_lists.entries("en", kinds.CLOSED_SETS)
    tested = choice.choose_test_words(entries, settings, kinds.CLOSED_SETS)
    practice = choice.choose_practice_words(entries, [], tested, settings, kinds.CLOSED_SETS)
    assert len({entry.places[0].choices for entry in tested}) == len(tested)
    assert not balance.remarks(tested, practice, "en")


def test_a_set_whose_answer_is_always_the_same_is_named():
    assert "lone/never" in balance.remarks(pairs(0, "y,lone,never", "z,lone,never"), [], "en")[0]


@pytest.mark.parametrize("seed", range(5))
def test_pairs_that_must_come_twice_share_a_cell_and_are_named(seed):
    tested, practice = chosen(pairs(11), 4, seed)
    sets = [entry.places[0].choices for entry in tested]
    assert sets[:12:2] == sets[1:12:2] and len(set(sets)) == 10
    assert not {entry.places[0].choices for entry in practice} & set(sets)
    [remark] = balance.remarks(tested, practice, "en")
    assert "beat the guess rate" in remark and remark.count("/") == 6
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
    assert not balance.remarks(tested[:8], [], "en")
