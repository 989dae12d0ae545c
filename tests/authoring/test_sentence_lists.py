"""Lists of sentences give their keywords, or say in which row they do not."""

import pytest

from tests.support.lists import items, problems, read

KEYWORDS = [["old", "dog", "slept"], ["cup", "fell", "mat"]]


def keywords(data, **options):
    return [[each.text.lower() for each in entry.keywords] for entry in items(data, "sentence", **options)]


@pytest.mark.parametrize(
    "data",
    [
        "file,sentence,keywords\na,The old dog slept.,old dog slept\nb,A cup fell on a mat.,cup fell mat",
        'File,Text,Key words\na,The old dog slept.,"old, dog, slept"\nb,A cup fell on a mat.,cup|fell|mat',
        "file;word;keywords\na;The old dog slept;old/dog/slept\nb;A cup fell on a mat;cup / fell / mat",
        "file,sentence,kw1,kw2,kw3\na,The old dog slept,old,dog,slept\nb,A cup fell on a mat,cup,fell,mat",
        "file,sentence\na,The OLD DOG SLEPT.\nb,A CUP FELL on a MAT.",
        "file,sentence,text\na,1,The OLD DOG SLEPT.\nb,2,A CUP FELL on a MAT.",
        "file,words,sentence\na,4,The OLD DOG SLEPT.\nb,6,A CUP FELL on a MAT.",
        "a.wav,The OLD DOG SLEPT.\nb.wav,A CUP FELL on a MAT.",
        "file,sentence\na,The OLD DOG SLEPT.\nb,A CUP FELL MAT.",
        "file,sentence\na,(The/A) OLD DOG SLEPT.\nb,(A/The) CUP FELL on (a/the) MAT.",
        "file,sentence,text\na,The OLD DOG SLEPT.,the old dog slept\nb,A CUP FELL MAT,a cup fell mat",
        "file,sentence,target\na,The old dog slept.,old dog slept\nb,A cup fell on a mat.,cup fell mat",
        "file,text,Target words\na,The old dog slept.,old dog slept.\nb,A cup fell on a mat.,cup - fell mat",
        "file,sentence\na,9. Old dog slept.\nb,10. Cup fell mat.",
    ],
    ids=range(14),
)
def test_every_way_to_mark_keywords_gives_the_same(data):
    assert keywords(data) == KEYWORDS


def test_without_marks_every_word_counts_and_one_capitalised_word_is_no_mark():
    data = "file,word\na,I saw NATO ships.\nb,A dog ran off.\nc,WE WENT HOME."
    assert [len(each) for each in keywords(data)] == [4, 4, 3]
    assert "Every word is scored" in read(data)[1].remarks[0]


def test_an_alternative_names_its_keyword():
    data = "file,sentence,keywords,alternatives\na,Two went to bed.,two bed,two=too|Two = to"
    assert "must name its keyword" in problems(data + "|bead")[0]
    [entry] = items(data, "sentence")
    assert [(each.text, each.alternatives) for each in entry.keywords] == [
        ("two", ("too", "to")),
        ("bed", ()),
    ]


@pytest.mark.parametrize("sentence", ["(A/The) boy (is/was) late.", "A/The boy is/was late."])
def test_a_variation_is_one_keyword_with_two_spellings(sentence):
    [entry] = items(f"file,sentence\na,{sentence}", "sentence")
    assert entry.text == "A boy is late."
    assert [each.alternatives for each in entry.keywords] == [("The",), (), ("was",), ()]


def test_a_number_that_opens_only_some_sentences_is_spoken():
    assert keywords("file,sentence\na,1. Mai ist frei\nb,Er kommt bald", language="de")[0][0] == "1"


def test_japanese_has_kana_keywords():
    data = "file,文,キーワード\na,犬が庭を走る。,いぬ、にわ、はしる"
    assert keywords(data, language="ja") == [["いぬ", "にわ", "はしる"]]
    assert "needs its `keywords`" in problems("file,文\na,犬が庭を走る。", language="ja")[0]
    assert "Set it to ja" in problems(data)[0]
    assert "kana" in problems(data.replace("いぬ", "犬"), language="ja")[0]


def test_a_few_phrases_leave_a_list_one_of_words_but_a_sentence_among_them_is_refused():
    data = "word\nice cream\nhot dog\nmother in law\njack in the box\nnight"
    assert len(items(data, "word")) == 5
    [problem] = problems(data + "\nday\nThe dog slept.")
    assert problem.startswith("list.csv, row 8: “The dog slept.” is a sentence in a list of words")


def test_a_word_in_a_carrier_sentence_is_typed_alone_unless_the_mode_is_stated():
    data = "file,sentence,target\na,The boat left the coast.,coast"
    assert [entry.text for entry in items(data, "word")] == ["coast"]
    assert "set `response` to sentence" in read(data)[1].remarks[0]
    assert keywords(data, response="sentence") == [["coast"]]


def test_sentences_that_are_stated_to_be_words_get_a_remark():
    kind, found = read("file,word\na,The old dog slept.", response="word")
    assert (kind.response, found.problems, found.entries[0].keywords) == ("word", [], ())
    assert "right or wrong as a whole" in found.remarks[0]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("c,We went home.,went house", "'house' is not in the sentence"),
        ("c,We went home.,home home", "more often than it is spoken"),
        ("c,We went home.,", "has no `keywords`"),
        ("c,,home", "the sentence is missing"),
        ("c,home,", "is a single word"),
        ("c,the old dog slept,dog", "is a duplicate of"),
        ("c,We went (laughs) home.,home", "holds a note"),
        ("c,We went home.,went,home", "more cells than the header"),
        ("c," + "so " * 51 + ",so", "51 words"),
    ],
    ids=range(9),
)
def test_a_row_that_does_not_fit_is_named(row, message):
    [problem] = problems(f"file,sentence,keywords\na,The old dog slept.,dog\n{row}")
    assert problem.startswith("list.csv, row 3: ") and message in problem


def test_a_row_without_capitals_among_marked_ones_is_named():
    [problem] = problems("file,sentence\na,The OLD DOG SLEPT.\nb,A CUP FELL.\nc,We went home.")
    assert problem.startswith("list.csv, row 4: ") and "no keywords in capitals" in problem
