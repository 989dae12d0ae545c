"""Word lists as people have them give the same study as a clean one, or a message that says why not."""

import io
import random

import openpyxl
import pytest

from gesilab.design.settings import Speech
from gesilab.design.words import choice, file_names, kinds, sheets
from gesilab.design.words.entries import Entry
from gesilab.design.words.typed_words import remarks_on_variants
from gesilab.design.words.word_list import read_word_list
from gesilab.errors import Refusal
from tests.support.corpus import TINY, all_recipes, corpus, table, tiny_settings, workbook, write

HEADER = ["file", "word", "alternatives", "familiarity"]
ROWS = [
    ["a.wav", "null", "", 1],
    ["b.wav", "NA", "", 1],
    ["c.wav", "true", "", 2],
    ["d.wav", "café", "cafe|caff", 2],
    ["e.wav", "7", "seven", 2],
]
UNTIDY = [
    ["My words"],
    [],
    [" File Name", "WORD ", "Alternatives", "Familiarity (1-4)"],
    *ROWS[:2],
    [""] * 4,
    *ROWS[2:],
]
TYPED_BY_EXCEL = [HEADER, *ROWS[:2], ["c.wav", True, None, 2.0], ROWS[3], ["e.wav", 7, "seven", "2.0"]]


def word_problems(entries, language):
    return kinds.read_items(entries, language)[1].problems


def read(tmp_path, name, data, **speech):
    entries = read_word_list(write(tmp_path, {name: data}) / name, Speech(**speech))
    return [(each.file, each.text, each.alternatives, each.familiarity) for each in entries]


@pytest.mark.parametrize(
    ("name", "data"),
    {
        "clean": ("w.csv", table([HEADER, *ROWS])),
        "BOM and CRLF": ("w.CSV", table([HEADER, *ROWS], line_end="\r\n", encoding="utf-8-sig")),
        "semicolons and CR": ("w.csv", table([HEADER, *ROWS], ";", "\r")),
        "tabs": ("w.tsv", table([HEADER, *ROWS], "\t")),
        "title, blank rows and loose headers": ("w.csv", table(UNTIDY, ";")),
        "decomposed and TRUE": (
            "w.csv",
            table([HEADER, *ROWS]).replace("é".encode(), "e\u0301".encode()).replace(b"true", b"TRUE"),
        ),
        "exponents": ("w.csv", table([HEADER, *([*row[:3], f"{row[3]:.1E}"] for row in ROWS)])),
        "xlsx": ("w.xlsx", workbook(Notes=[["Recorded in May"]], Words=UNTIDY)),
        "xlsx with its own types": ("w.xlsx", workbook(Words=TYPED_BY_EXCEL)),
    }.values(),
    ids=range(9),
)
def test_every_form_of_a_list_reads_the_same(tmp_path, name, data):
    assert read(tmp_path, name, data) == [
        ("a.wav", "null", (), "1"),
        ("b.wav", "NA", (), "1"),
        ("c.wav", "true", (), "2"),
        ("d.wav", "café", ("cafe", "caff"), "2"),
        ("e.wav", "7", ("seven",), "2"),
    ]


def test_shift_jis_is_read_when_stated_and_never_garbled(tmp_path):
    rows = [["ファイル名", "単語", "読み"], ["①.wav", "紫陽花", "あじさい"]]
    assert read(tmp_path, "w.csv", table(rows, encoding="cp932"), encoding="Shift-JIS") == [
        ("①.wav", "あじさい", (), None)
    ]
    with pytest.raises(Refusal, match=r"is not UTF-8 text.*shift_jis"):
        read(tmp_path, "w.csv", table(rows, encoding="cp932"))
    with pytest.raises(Refusal, match="is UTF-8 text, but"):
        read(tmp_path, "w.csv", table(rows), encoding="cp1252")


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("w.csv", table(ROWS), "no column headed `word`"),
        ("w.csv", table([*ROWS[:2], ["x.wav", "answer", "", 1], *ROWS[2:]]), "no column headed `word`"),
        ("w.csv", table([["Datei", "Wort"], ["a.wav", "Tür"], ["b.wav", "Tor"]]), "no column headed `word`"),
        ("w.csv", table([["a.wav", 0.52], ["b.wav", 0.61]]), "no column headed `word`"),
        ("w.csv", table([ROWS[0], HEADER, ROWS[1]]), "a word in row 1, above its header"),
        ("w.csv", table([HEADER]), "holds no words"),
        ("w.csv", table([["word", "Word"], ["a", "b"]]), "two columns headed `word`"),
        ("w.csv", table([HEADER, ROWS[0]], encoding="utf-16-le"), "not UTF-8"),
        ("w.csv", table([["word"], *([f"w{n}"] for n in range(5001))]), "more than 5,000 rows"),
        ("w.csv", bytes(5_000_001), "5 MB"),
        ("w.xls", b"\xd0\xcf\x11\xe0", "Save it as xlsx or CSV"),
        ("w.xlsx", b"file,word", "not an xlsx workbook"),
        ("w.xlsx", workbook(A=[HEADER, *ROWS], B=[HEADER, *ROWS]), "sheets A, B. Set `sheet`"),
    ],
    ids=range(13),
)
def test_a_list_that_cannot_be_read_is_refused_with_the_reason(tmp_path, name, data, message):
    with pytest.raises(Refusal, match=message):
        read(tmp_path, name, data)


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("w.csv", lambda number, word: [f"{number:03}.wav", word]),
        ("w.xlsx", lambda number, word: [word, None, f"{number:03}"]),
        ("w.csv", lambda _, word: [word, f"{word}.wav"]),
        ("w.txt", lambda _, word: [word]),
    ],
    ids=["file and word", "no suffix", "named after the word", "only words"],
)
def test_a_list_without_a_header_is_read_whole_though_it_holds_a_heading(tmp_path, name, row, place):
    words = ["forest", "river"]
    words.insert(place, "answer")
    rows = [row(number, word) for number, word in enumerate(words)]
    files = [next((cell for cell in each if cell not in (None, *words)), each[0]) for each in rows]
    recorded = {*files, *(file.removesuffix(".wav") for file in files)}
    write(tmp_path, {name: workbook(Words=rows) if name.endswith("xlsx") else table(rows)})
    entries = read_word_list(tmp_path / name, has_recording=recorded.__contains__)
    assert [(each.file, each.text) for each in entries] == list(zip(files, words, strict=True))


@pytest.mark.parametrize("header", [["word"], ["answer"], ["word", "group"], ["file", "word"]])
def test_a_header_is_not_taken_for_the_recordings_that_share_its_names(tmp_path, header):
    words = ["answer", "group", "forest"]
    rows = [[word if role != "group" else "A" for role in header] for word in words]
    write(tmp_path, {"w.csv": table([header, *rows])})
    entries = read_word_list(tmp_path / "w.csv", has_recording={*words, "word", "file"}.__contains__)
    assert [each.text for each in entries] == words


@pytest.mark.parametrize(
    ("names", "codes"),
    [
        (["forest", "7", "ice-cream", "ice cream", "Tür"], []),
        (["001", "002"], ["001", "002"]),
        (["1", "2", "3"], ["1", "2", "3"]),
        (["B_forest", "river", "lake 2", "sea", "hill"], ["B_forest", "lake 2"]),
        (["A-forest", "B-river"], ["A-forest", "B-river"]),
        (["forest male", "river male"], ["forest male", "river male"]),
    ],
)
def test_names_that_are_codes_are_told_from_words(names, codes):
    assert file_names.codes_among(names) == codes


def test_empty_rows_of_a_workbook_cost_nothing_and_hide_no_word(tmp_path, monkeypatch):
    book, file = openpyxl.load_workbook(io.BytesIO(workbook(Words=[HEADER, ROWS[0]]))), io.BytesIO()
    book["Words"].cell(60_000, 1, "far.wav"), book["Words"].cell(60_000, 2, "far")
    for _ in range(60):
        book.create_sheet().cell(60_000, 1).number_format = "0.0"
    book.save(file)
    tidied, tidy = [], sheets.tidy
    monkeypatch.setattr(sheets, "tidy", lambda cell: tidied.append(cell) or tidy(cell))
    assert [row[1] for row in read(tmp_path, "w.xlsx", file.getvalue())] == ["null", "far"]
    assert len(tidied) < 1000


def test_a_sheet_can_be_chosen(tmp_path):
    book = workbook(A=[HEADER, ROWS[0]], B=[HEADER, ROWS[1]])
    assert read(tmp_path, "w.xlsx", book, sheet="B") == [("b.wav", "NA", (), "1")]


@pytest.mark.parametrize(
    ("language", "second", "message"),
    [
        ("en", Entry("row 3", "b", "Night!"), "row 3: “Night!” is a duplicate of “night” (row 2)"),
        ("en", Entry("row 3", "b", "knight", ("night",)), "“knight” sounds like “night” (row 2)"),
        ("en", Entry("row 3", "b", "bank (river)"), "holds a note"),
        ("en", Entry("row 3", "b", "b.wav"), "is a file's name"),
        ("en", Entry("row 3", "b", "#N/A"), "another program"),
        ("en", Entry("row 3", "b", "あじさい"), "Set it to ja"),
        ("en", Entry("row 3", "b", "blue", overflows=True), "more cells than the header"),
        ("ja", Entry("row 3", "b", "ガッコー"), "duplicate of “がっこう”"),
        ("ja", Entry("row 3", "b", "学校"), "must be written in kana"),
    ],
)
def test_words_that_cannot_be_scored_or_would_be_heard_twice(language, second, message):
    first = Entry("row 2", "a", "night" if language == "en" else "がっこう")
    [problem] = word_problems([first, second], language)
    assert message in problem


def test_neither_order_nor_format_changes_the_words_or_their_noise(folder, prepare):
    clean, (header, *rows) = prepare(), corpus(12)[0]
    random.Random(0).shuffle(rows)
    write(folder, {"w.xlsx": workbook(Words=[header, *rows])})
    assert all_recipes(prepare({"words": "w.xlsx"})) == all_recipes(clean)
    assert all_recipes(prepare(seed=2)) != all_recipes(clean)


@pytest.mark.parametrize("language", ["de", "tr"])
def test_a_seed_chooses_the_words_that_it_chose_in_the_first_release(language):
    released = "İki café ΟΔΟΣ ice-cream 8 Ärger Tür eight IŞIK cœur Straße Fuß".split()  # noqa: SIM905
    entries = [Entry("", "", word) for word in sorted([*released, "ılık", "ice cream"])]
    settings = tiny_settings(language=language, design=TINY | {"words_per_cell": 3})
    assert not list(word_problems(entries, language))
    assert [entry.text for entry in choice.choose_test_words(entries, settings)] == released


def test_masse_and_maße_may_share_a_list_in_either_order():
    entries = [Entry("", "", word) for word in ("Masse", "Maße", *"abcdef")]
    settings = tiny_settings(language="de")
    assert not list(word_problems(entries, "de"))
    [remark] = remarks_on_variants(entries, [], "de")
    assert remark.startswith("“Masse” and “Maße” are told apart")
    assert choice.choose_test_words(entries, settings) == choice.choose_test_words(entries[::-1], settings)


def ranked_lists(size=2):
    """Two familiarity ranks, each of four lists."""
    return [
        Entry("", "", f"w{rank}x{group}x{number}", (), str(rank), str(group))
        for rank in (1, 2)
        for group in range(4)
        for number in range(size)
    ]


def test_balanced_lists_of_one_rank_stay_whole_and_practice_takes_another_rank():
    entries, settings = ranked_lists(), tiny_settings({"familiarity": 2})
    tested = choice.choose_test_words(entries, settings)
    assert {entry.familiarity for entry in tested} == {"2"}
    assert [entry.group for entry in tested[::2]] == [entry.group for entry in tested[1::2]]
    assert [entry.familiarity for entry in choice.choose_practice_words(entries, [], tested, settings)] == [
        "1"
    ]


def test_lists_that_do_not_fit_a_cell_are_refused_unless_they_may_be_split():
    with pytest.raises(Refusal, match="lists of 3 words cannot stay whole in cells of 2"):
        choice.choose_test_words(ranked_lists(3), tiny_settings({"familiarity": 1}))
    with pytest.raises(Refusal, match="list 0 has 1"):
        choice.choose_test_words(ranked_lists()[1:], tiny_settings({"familiarity": 1}))
    with pytest.raises(Refusal, match=r"No word has the `familiarity` 3\. The list has 1, 2"):
        choice.choose_test_words(ranked_lists(), tiny_settings({"familiarity": 3}))
    assert len(choice.choose_test_words(ranked_lists(3), tiny_settings({"keep_lists_whole": False}))) == 8


def test_practice_borrows_bundled_words_only_when_the_list_has_none_to_spare(prepare):
    assert not prepare(design=TINY | {"practice_words": 4}).materials.remarks
    made = prepare(design=TINY | {"practice_words": 6}).materials
    assert len({word.text for word in made.words}) == 14
    assert sum(word.file.endswith(".flac") for word in made.words[8:]) == 2
    assert "2 practice words are bundled" in made.remarks[0]
