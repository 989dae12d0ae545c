"""Scoring a typed sentence by its keywords."""

import random
from itertools import product

import pytest

from gesilab import score_answer, score_sentence
from gesilab.scoring.matching import best_match

DOG = "The OLD DOG SLEPT on a MAT"


def found(typed, sentence, keywords=None, language="en", **rules):
    score = score_sentence(typed, sentence, keywords, language, **rules)
    assert (score.n_correct, score.n_scored) == (sum(score.right), len(score.keywords))
    return " ".join(each for each, is_right in zip(score.keywords, score.right, strict=True) if is_right)


@pytest.mark.parametrize(
    ("sentence", "keywords"),
    [
        (DOG, "OLD DOG SLEPT MAT"),
        ("A BOY FELL, and I RAN.", "BOY FELL RAN"),
        ("She TOOK A BOOK. A MAN saw it", "TOOK A BOOK MAN"),
        ("The CLOWN's HAT DOESN'T fit the X-RAY", "CLOWN's HAT DOESN'T X-RAY"),
        ("I'm out of ICE-cream", "ICE"),
        ("Das HAUS ist GROß", "HAUS GROß"),
        ("A boy fell", "A boy fell"),
        ("I AM A BOY", "I AM A BOY"),
        ("I watched TV in the U.S.A. at 9 p.m.", "I watched TV in the U.S.A at 9 p.m"),
        ("Wait—it costs 1,000, not 1.5!", "Wait it costs 1,000 not 1.5"),
    ],
)
def test_capitals_mark_the_keywords_or_else_every_word_counts(sentence, keywords):
    assert found(sentence, sentence) == keywords
    assert score_sentence("", sentence).n_scored == len(keywords.split())


@pytest.mark.parametrize(
    ("typed", "sentence", "right"),
    [
        ("mat,dog.OLD", DOG, "OLD DOG MAT"),
        ("ｄｏｇ-mat/ol\u00add", DOG, "OLD DOG MAT"),
        ("dogs sleep, gold mats", DOG, ""),
        ("the dog's mat", DOG, "MAT"),
        ("dog dog dog", DOG, "DOG"),
        ("the cat", "the cat saw the dog", "the cat"),
        ("the the the", "the cat saw the dog", "the the"),
        ("cafe", "a CAFÉ", "CAFÉ"),
        ("don’t", "we DO NOT go", "DO NOT"),
        ("dont", "we DO NOT go", "DO NOT"),
        ("didn't", "we DO NOT go", "NOT"),
        ("do not", "we DON'T go", "DON'T"),
        ("dont", "we DON'T go", "DON'T"),
        ("do", "we DON'T go", ""),
        ("don't", "DO you? I DON'T", "DO"),
        ("can not", "we CAN'T go", "CAN'T"),
        ("can't", "we CANNOT go", "CANNOT"),
        ("wont", "we WILL NOT go", "WILL NOT"),
        ("he's", "HE HAS gone", "HE HAS"),
        ("he has", "HE'S gone", "HE'S"),
        ("the dog's old", "the DOG IS old", "DOG IS"),
        ("the dogs old", "the DOG IS old", ""),
        ("well", "WE WILL go", "WE WILL"),
        ("well", "WILL WE go", ""),
        ("we are", "they WERE late", ""),
        ("21", "just TWENTY-ONE men", "TWENTY-ONE"),
        ("twenty one", "just TWENTY-ONE men", "TWENTY-ONE"),
        ("21", "just TWENTY ONE men", "TWENTY ONE"),
        ("22", "just TWENTY ONE men", "TWENTY"),
        ("twenty-one", "21 men", "21"),
        ("twenty", "21 men", ""),
        ("one hundred and one", "101 dogs", "101"),
        ("1,000", "one thousand men", "one thousand"),
        ("2nd 21ST", "the SECOND or TWENTY-FIRST", "SECOND TWENTY-FIRST"),
        ("third", "the 3rd man", "3rd"),
        ("2", "the SECOND man", ""),
        ("the boy was late", "(A/The) boy (is / was) late", "A boy is late"),
        ("a the boy", "A/The boy", "A boy"),
        ("4,2,9", "four two nine", "four two nine"),
        ("icecream", "some ICE CREAM", "ICE CREAM"),
        ("ice cream", "some ICE-CREAM", "ICE-CREAM"),
        ("foot ball", "a FOOTBALL", "FOOTBALL"),
        ("ball foot", "a FOOTBALL", ""),
        ("football", "her FOOT hit the BALL", ""),
        ("e-mail", "an EMAIL", "EMAIL"),
        ("a part", "far APART", ""),
        ("foot ball", "FOOTBALL: FOOT and BALL", "FOOT BALL"),
    ],
)
def test_keywords_are_found_however_they_are_written(typed, sentence, right):
    assert found(typed, sentence) == right


@pytest.mark.parametrize(
    ("typed", "keyword", "language"),
    [("Tuer", "Tür", "de"), ("21", "einundzwanzig", "de"), ("papa", "papá", "es"), ("ILIK", "ılık", "tr")],
)
def test_a_keyword_is_folded_as_a_single_word_is(typed, keyword, language):
    assert bool(found(typed, keyword, None, language)) == score_answer(typed, keyword, language).correct


def test_other_languages_have_their_own_word_boundaries():
    assert found("de l'eau", "Il boit de l'EAU FROIDE", language="fr") == "EAU"
    assert found("我想喝茶", "我喜欢喝茶", "喜欢 茶", "zh") == "茶"
    assert found("ネコ", "猫がいる", "ねこ いる", "ja-JP") == "ねこ"


def test_a_greek_keyword_that_capitals_have_left_without_its_accent_is_right_with_it():
    assert found("καλός φιλος", "ο ΚΑΛΟΣ ΦΙΛΟΣ μου", language="el") == "ΚΑΛΟΣ ΦΙΛΟΣ"


@pytest.mark.parametrize(
    ("rule", "same", "different"),
    [
        ("plurals", "dog dogs,box boxes,city cities,knife knives", "a as,hi his,les less,man men,hop hopes"),
        (
            "tense",
            "walk walked,bake baked,cry cried,stop stopped",
            "be bed,see seed,she shed,hop hoped,run ran,car card",
        ),
        ("articles", "a the,an the,a an", "a one,the that"),
    ],
)
def test_a_rule_of_grammar_holds_both_ways_and_only_when_asked_for(rule, same, different):
    others = dict.fromkeys({"plurals", "tense", "articles"} - {rule}, True)
    for step in (1, -1):
        for pair in same.split(","):
            assert found(*pair.split()[::step], **{rule: True}), pair
            assert not found(*pair.split()[::step], **others), pair
        for pair in different.split(","):
            assert not found(*pair.split()[::step], **{rule: True}), pair


def test_a_word_that_fits_two_keywords_goes_to_the_one_that_needs_it():
    assert found("knight nite", "night knight", alternatives={"Night": ["knight", "nite"]}) == "night knight"


def test_the_matching_is_as_large_as_a_search_of_every_possibility():
    draw = random.Random(1)
    for _ in range(300):
        starts = [draw.sample(range(9), draw.randint(0, 3)) for _ in range(5)]
        spans = [[(start, start + draw.choice([1, 1, 2, 3])) for start in each] for each in starts]
        possible = set()
        for chosen in product(*([(0, 0), *each] for each in spans)):
            places = [place for span in chosen for place in range(*span)]
            if len(places) == len(set(places)):
                possible.add(tuple(span != (0, 0) for span in chosen))
        assert best_match(spans) in possible
        assert sum(best_match(spans)) == max(map(sum, possible))


def test_a_sentence_typed_as_it_was_spoken_is_all_right_however_its_words_overlap():
    draw = random.Random(2)
    words = "do not don't he is he's we'll well a the hat pin hatpin pins pinned 21 twenty one".split()  # noqa: SIM905
    for _ in range(100):
        sentence = " ".join(draw.choices(words, k=draw.randint(2, 20)))
        assert found(sentence, sentence, plurals=True, tense=True, articles=True) == sentence
    numerals = " ".join(map(str, range(20, 45)))
    assert found(numerals, numerals) == numerals


def test_a_few_more_words_are_free_and_each_after_those_cancels_a_keyword():
    honest = "I think it was the old dog slept on a mat"
    assert score_sentence(honest, DOG).n_correct == 4
    one_more = score_sentence(f"{honest} now", DOG)
    assert (one_more.n_correct, one_more.surplus) == (3, 1)


@pytest.mark.parametrize("between", [" ", ",", "-", "'", "\u200b "])
def test_a_long_list_of_guesses_scores_nothing(between):
    guesses = ["old", "dog", "slept", "mat", *(f"guess{letter}" for letter in "abcdefghijk")]
    for language in ("en", "fr"):
        assert not found(between.join(guesses), DOG, None, language)


@pytest.mark.parametrize(
    ("typed", "keywords", "right"),
    [
        ("あのうみはひろい", "うみ ひろい", "うみ ひろい"),
        ("ここでいえをかう", "いえ かう", "いえ かう"),
        ("ｶﾞｯｺｰへ いく", "がっこう、いく", "がっこう いく"),
        ("こ-えんのせんせえ", "こうえん センセイ", "こうえん センセイ"),
        ("あかい", "あか かい", "あか"),
        ("あかいあか", "あか かい", "あか かい"),
        ("きょう", "き よう", ""),
        ("ねこ" + "あ" * 30, "ねこ いぬ", ""),
    ],
)
def test_japanese_keywords_are_found_within_the_typed_kana(typed, keywords, right):
    assert found(typed, "漢字で書いた文です", keywords, "ja") == right


@pytest.mark.parametrize(
    ("arguments", "rules", "message"),
    [
        ((None, DOG), {}, "must be text"),
        (("a", "..."), {}, "no letters"),
        (("a", DOG, ["cat"]), {}, "'cat' is not in the sentence"),
        (("a", DOG, "dog dog"), {}, "more often than it is spoken"),
        (("a", DOG, 3), {}, "list of words"),
        (("a", DOG, None, "English"), {}, "language must be a code"),
        (("a", DOG, None, "de"), {"plurals": True}, "rules of English"),
        (("a", DOG), {"alternatives": {"dog": "dawg"}}, "list of spellings"),
        (("あ", "ねこがいる", None, "ja"), {}, "needs keywords"),
        (("茶", "我喜欢喝茶", None, "zh"), {}, "needs keywords"),
        (("あ", "猫がいる", ["猫"], "ja"), {}, "in kana"),
    ],
)
def test_what_cannot_be_scored_is_refused(arguments, rules, message):
    with pytest.raises(ValueError, match=message):
        score_sentence(*arguments, **rules)
