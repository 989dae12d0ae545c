import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gesilab
from gesilab.scoring.answer_key import Mark
from gesilab.scoring.kana import morae
from gesilab.scoring.word_key import WordKey
from gesilab.scoring.words import Score, fold, is_kana, score_answer

quick = settings(derandomize=True, max_examples=150, deadline=None)
HIRAGANA = [chr(code) for code in range(ord("ぁ"), ord("ゖ") + 1)]
kana_words = st.text([*HIRAGANA, "ー"], min_size=1, max_size=8)
latin_words = st.text("abcdefghijklmnopqrstuvwxyz", min_size=1, max_size=8)
RIGHT = Score(correct=True, partial=1.0)


@pytest.mark.parametrize(
    "answer", ["night", "NIGHT", " Night.\n", "ｎｉｇｈｔ", "“night”?", "ni\u200bght", "night´", "Knight!"]
)
def test_english_answers_that_are_right(answer):
    assert score_answer(answer, "night", alternatives=["knight"]) == RIGHT


@pytest.mark.parametrize("answer", ["", "?", "nights", "nite", "knight", "ni ght", "night light", "níght"])
def test_english_answers_that_are_wrong(answer):
    assert not score_answer(answer, "night").correct


def test_other_alphabets_fold_like_english():
    assert score_answer("STRASSE", "Straße", "de") == RIGHT
    assert score_answer("cafe\u0301", "café", "fr-CA") == RIGHT
    assert score_answer("НОЧЬ!", "ночь", "ru") == RIGHT
    assert score_answer("ice   cream", "ice cream") == RIGHT


@pytest.mark.parametrize(
    ("language", "key", "answers"),
    [
        ("en", "eight", ["8", "８", " 8."]),
        ("en", "8", ["Eight"]),
        ("en-GB", "twenty-one", ["21", "twenty one"]),
        ("en", "582", ["5 8 2", "5-8-2"]),
        ("en", "ice-cream", ["icecream", "ice cream", "Ice - cream"]),
        ("en", "ice cream", ["icecream", "ice-cream"]),
        ("en", "baseball", ["base ball"]),
        ("en", "T-shirt", ["t shirt", "tshirt"]),
        ("en", "café", ["cafe"]),
        ("en", "don't", ["donʼt", "dont"]),
        ("de", "Tür", ["Tuer", "TUER", "Tu\u0308r"]),
        ("de", "Tuer", ["Tür"]),
        ("de", "Maße", ["Masse", "MAẞE"]),
        ("de", "fünf", ["5", "fuenf"]),
        ("tr", "ışık", ["IŞIK", "Işık"]),
        ("tr", "iki", ["İKİ", "2"]),
        ("fr", "cœur", ["coeur"]),
        ("nb", "åtte", ["aatte", "8"]),
        ("ru", "ёж", ["еж"]),
        ("ro", "țară", ["ţară"]),
        ("el", "νερό", ["ΝΕΡΟ"]),
        ("he", "שָׁלוֹם", ["שלום"]),
        ("zh", "八月", ["八 月"]),
        ("xx", "8", ["8."]),
    ],
)
def test_a_keyboard_or_a_habit_does_not_make_an_answer_wrong(language, key, answers):
    for answer in answers:
        assert score_answer(answer, key, language) == RIGHT, answer


@pytest.mark.parametrize(
    ("language", "key", "answers"),
    [
        ("en", "eight", ["80", "08", "-8", "0.8", "8th", "acht"]),
        ("en", "fifteen", ["1.5", "1 5", "50"]),
        ("en", "apart", ["a part"]),
        ("en", "resume", ["résumé"]),
        ("en", "poet", ["pöt"]),
        ("de", "schön", ["schon"]),
        ("de", "schon", ["schön", "schoen"]),
        ("tr", "kır", ["kir", "KİR"]),
        ("tr", "kir", ["kır", "KIR"]),
        ("es", "papá", ["papa"]),
        ("es", "año", ["ano"]),
        ("fi", "sää", ["saa", "saeae"]),
        ("el", "νόμος", ["νομός"]),
        ("ru", "небо", ["нёбо"]),
        ("ru", "мой", ["мои"]),
        ("ja", "ｶﾞｯｺ-", ["がっこ"]),
        ("xx", "eight", ["8"]),
    ],
)
def test_what_sounds_different_stays_wrong(language, key, answers):
    for answer in answers:
        assert not score_answer(answer, key, language).correct, answer


def test_variants_that_are_both_in_a_list_are_told_apart():
    key = WordKey("de", (("Masse",), ("Maße",), ("Straße",), ("acht",)))
    answers = ["Masse", "MASSE", "maße", "Strasse", "8"]
    assert [[item for item in range(4) if key.is_right(item, each)] for each in answers] == [
        [0],
        [0],
        [1],
        [2],
        [3],
    ]
    assert [key.item_named(each) for each in [*answers, "Tür"]] == [0, 0, 1, 2, 3, None]
    assert key.score(1, "Masse") == Mark((False,), partial=pytest.approx(3 / 5))


def test_an_empty_alternative_does_not_make_silence_right():
    assert score_answer("?", "night", alternatives=[""]) == Score(correct=False, partial=0.0)


@pytest.mark.parametrize(
    ("answer", "key"),
    [
        ("ｶﾞｯｺｰ", "がっこう"),
        ("ガッコウ", "がっこう"),
        ("がっこお。", "がっこう"),
        ("がっ　こう ", "がっこう"),
        ("か゛っこう", "がっこう"),
        ("ｶﾞｯｺ-", "がっこう"),
        ("がっこ～", "がっこう"),
        ("せんせー", "せんせい"),
        ("センセエ", "せんせい"),
        ("とーきょー", "とうきょう"),
        ("ぎゅーにゅー", "ぎゅうにゅう"),
        ("おうかみ", "おおかみ"),
        ("かつをぶし", "かつおぶし"),
        ("ハナヂ", "はなじ"),
        ("みかずき", "みかづき"),
        ("ふぁあすと", "ファースト"),
        ("こーう", "こうう"),
    ],
)
def test_kana_spellings_of_one_sound(answer, key):
    assert gesilab.score_answer(answer, key, language="ja") == RIGHT


@pytest.mark.parametrize(
    ("answer", "key"),
    [
        ("きよう", "きょう"),
        ("がつこう", "がっこう"),
        ("かっこう", "がっこう"),
        ("がっこ", "がっこう"),
        ("ふあん", "ふぁん"),
        ("かあ", "かい"),
        ("こんお", "こんう"),
        ("学校", "がっこう"),
        ("gakkou", "がっこう"),
    ],
)
def test_kana_spellings_of_different_sounds(answer, key):
    assert not score_answer(answer, key, "ja").correct


@pytest.mark.parametrize(
    ("word", "count"), [("きょう", 2), ("きよう", 3), ("がっこう", 4), ("しんぶん", 4), ("ファイル", 3)]
)
def test_morae_are_counted(word, count):
    assert len(morae(fold(word, "ja"))) == count


@pytest.mark.parametrize(
    ("answer", "key", "language", "partial"),
    [
        ("light", "night", "en", 4 / 5),
        ("rain", "train", "en", 4 / 5),
        ("trains", "train", "en", 5 / 6),
        ("dog", "night", "en", 1 / 5),
        ("", "night", "en", 0),
        ("かっこう", "がっこう", "ja", 3 / 4),
        ("とうこう", "とうきょう", "ja", 3 / 4),
        ("まわり", "ひまわり", "ja", 3 / 4),
        ("きよう", "きょう", "ja", 1 / 3),
    ],
)
def test_partial_credit(answer, key, language, partial):
    assert score_answer(answer, key, language).partial == pytest.approx(partial)


def test_partial_credit_is_for_the_nearest_spelling():
    assert score_answer("knights", "night", alternatives=["knight"]).partial == pytest.approx(6 / 7)


@pytest.mark.parametrize("text", ["がっこう", "ｶﾞｯｺｰ", "ガッ コー。", "「ヴァ・を」？", "か゛", "？", ""])
def test_kana_is_recognised(text):
    assert is_kana(text)


@pytest.mark.parametrize("text", ["学校", "がっ校", "gakkou", "がっこｕ", "しんぶn", "４", "コ一ヒ一", "한"])
def test_kanji_and_romaji_are_not_kana(text):
    assert not is_kana(text)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((None, "night"), "must be text"),
        (("night", b"night"), "must be text"),
        (("night", "night", "en", [["knight"]]), "must be text"),
        (("night", " ?"), "no letters"),
        (("night", "night", ""), "language"),
        (("night", "night", "Japanese"), "language"),
        (("night", "night", None), "language"),
        (("night", "night", "en", "knight"), "list of words"),
        (("night", "night", "en", None), "list of words"),
        (("がっこう", "学校", "ja"), "kana"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        score_answer(*arguments)


@quick
@given(st.text(max_size=12) | latin_words, latin_words, kana_words)
def test_any_answer_gets_a_consistent_score(answer, english_key, japanese_key):
    for score in (score_answer(answer, english_key), score_answer(answer, japanese_key, "ja")):
        assert 0 <= score.partial <= 1
        assert score.correct == (score.partial == 1)


@quick
@given(kana_words, kana_words)
def test_swapping_answer_and_key_changes_nothing(one, other):
    assert score_answer(one, other, "ja") == score_answer(other, one, "ja")


@quick
@given(kana_words)
def test_folding_kana_is_stable_and_keeps_the_morae(word):
    folded = fold(word, "ja")
    assert is_kana(word)
    assert fold(folded, "ja") == folded
    assert len(morae(folded)) == len(morae(word))


@quick
@given(kana_words)
def test_script_spacing_and_composition_do_not_count(word):
    katakana = "".join(char if char == "ー" else chr(ord(char) + 0x60) for char in word)
    for answer in (katakana, "　".join(word), unicodedata.normalize("NFD", word)):
        assert score_answer(answer, word, "ja") == RIGHT


@quick
@given(latin_words, st.text(" .,!?'\"\t", max_size=3))
def test_case_width_and_surroundings_do_not_count(word, padding):
    wide = "".join(chr(ord(char) + 0xFEE0) for char in word.upper())
    assert score_answer(padding + wide + padding, word) == RIGHT
