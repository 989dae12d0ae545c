"""Finding which column of a table holds what: by its header, or without one by what its cells hold."""

import re
import unicodedata
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import NamedTuple

from gesilab.design.words.file_names import look_like_codes
from gesilab.design.words.sheets import Row
from gesilab.sound.files import AUDIO_SUFFIXES

HEADINGS = {  # of several that a list has, the first counts
    "word": ("読み", "よみ", "kana", "word", "words", "単語", "正解", "answer", "target", "text"),
    "sentence": ("sentence", "sentences", "transcript", "transcription", "文", "文章"),
    "digits": ("digits", "triplet", "triplets"),
    "file": (
        "file",
        "filename",
        "files",
        "ファイル",
        "ファイル名",
        "recording",
        "audiofile",
        "audio",
        "wav",
        "path",
    ),
    "alternatives": ("alternatives", "homophones", "別解"),
    "familiarity": ("familiarity", "親密度"),
    "list": ("list", "リスト"),
    "talker": ("talker", "talkerid", "speaker", "speakerid", "話者"),
    "name": ("itemname",),
}
_SERIES = {  # a list may have several columns of each, such as foil1 and foil2
    "keywords": re.compile(r"(?:keywords?|kw|(?:target|scored|scoring)words|キーワード)(\d*)"),
    "foils": re.compile(r"(?:alternative|foils?|distract[eo]rs?)(\d*)"),
    "choices": re.compile(r"(?:choices|options|選択肢)(\d*)"),
    "options": re.compile(r"(?:choice|option)(\d+)"),  # one set, with a choice in each column
    "parts": re.compile(r"(?:word|digit|place|slot)(\d+)"),
}
_OF_A_MATRIX = {"name", "verb", "number", "numeral", "adjective", "object", "noun"}
_TEXTS = {"word", "sentence", "digits", "parts.1"}  # a list needs one of these
HEADER_WITHIN_ROWS = 50

HasRecording = Callable[[str], bool]  # whether there is a recording of this name


class Columns(NamedTuple):
    by_role: dict[str, int]  # the keys of HEADINGS, and "foils.0", "foils.1" and so on for a series
    header: int | None  # the index of the header's row


def find(top: list[Row], has_recording: HasRecording) -> Columns | None:
    """The columns of a table that begins with these rows, if it is a word list."""
    of_recordings = _columns_of_recordings(top, has_recording)
    headers = [
        columns
        for index, row in enumerate(top)
        if not _TEXTS.isdisjoint((columns := Columns(_roles(row), index)).by_role)
        and ("file" in columns.by_role or not _is_among_the_words(top, index, of_recordings, has_recording))
    ]
    # A title above the header may name a column by chance, so the row that names the most is the header.
    best = max(headers, key=lambda columns: len(columns.by_role), default=None)
    return best or _without_header(top, of_recordings, has_recording)


def heading(cell: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", unicodedata.normalize("NFKC", cell[:60]).casefold())


def names_recording(cell: str, has_recording: HasRecording) -> bool:
    return bool(cell) and (has_audio_suffix(cell) or has_recording(cell))


def has_audio_suffix(cell: str) -> bool:
    return PurePosixPath(cell).suffix.lower() in AUDIO_SUFFIXES


def _roles(row: Row) -> dict[str, int]:
    headings = [heading(cell) for cell in row]
    roles = {
        role: headings.index(known[0])
        for role, names in HEADINGS.items()
        if (known := [name for name in names if name in headings])
    }
    if "sentence" in roles and "word" in roles and headings[roles["word"]] == "words":
        del roles["word"]  # beside a sentence, it counts its words
    series = {role: _numbered(headings, pattern) for role, pattern in _SERIES.items()}
    if len(matrix := [at for at, each in enumerate(headings) if each in _OF_A_MATRIX]) >= 4:
        series["parts"] = series["parts"] or matrix
    for role in ("options", "parts"):
        if len(series[role]) < 2:
            del series[role]
    if "alternatives" in roles and len(series["foils"]) == 1 and "alternative" in headings:
        del series["foils"]  # the list is one of words with other spellings
    if series.get("foils") and "target" in headings:
        roles["word"] = headings.index("target")  # a column `answer` or `word` then holds something else
    return roles | {
        f"{role}.{number}": at for role, found in series.items() for number, at in enumerate(found)
    }


def _numbered(headings: list[str], pattern: re.Pattern[str]) -> list[int]:
    numbers = {
        at: int(found[1] or 0) for at, each in enumerate(headings) if (found := pattern.fullmatch(each))
    }
    return sorted(numbers, key=numbers.__getitem__)


def _cells(rows: list[Row], column: int) -> list[str]:
    return [row[column] for row in rows if column < len(row) and row[column]]


def _filled_columns(rows: list[Row]) -> list[int]:
    return sorted({column for row in rows for column, cell in enumerate(row) if cell})


def _columns_of_recordings(top: list[Row], has_recording: HasRecording) -> list[int]:
    """The columns in which at least half of the cells name recordings."""
    cells = {column: _cells(top, column) for column in _filled_columns(top)}
    return [
        column
        for column, texts in cells.items()
        if 2 * sum(names_recording(text, has_recording) for text in texts) >= len(texts)
    ]


def _is_among_the_words(
    top: list[Row], index: int, of_recordings: list[int], has_recording: HasRecording
) -> bool:
    """Whether a row that holds a heading, such as "answer", is the row of a word that was recorded."""
    for column in of_recordings:
        below = _cells(top[index + 1 :], column)
        own = [cell for cell in _cells([top[index]], column) if cell not in below and heading(cell) != "word"]
        if any(names_recording(cell, has_recording) for cell in [*_cells(top[:index], column), *own]):
            return True
    return False


def _without_header(top: list[Row], of_recordings: list[int], has_recording: HasRecording) -> Columns | None:
    """A column of recordings and one of words, or a single column of words that have recordings."""
    filled, first_row = _filled_columns(top), next((row for row in top if any(row)), [])
    if len(of_recordings) == 2:  # the recordings are named after the words
        of_recordings = [each for each in of_recordings if all(map(has_audio_suffix, _cells(top, each)))]
    if len(filled) > 2 or len(of_recordings) != 1:
        return None
    [file] = of_recordings
    word = next((column for column in filled if column != file), file)
    words = _cells(top, word)
    has_unknown_header = not any(names_recording(cell, has_recording) for cell in _cells([first_row], file))
    if has_unknown_header or look_like_codes(words) or any(map(has_audio_suffix, words)):
        return None
    if word == file:
        return Columns({"word": word}, None)
    return Columns({"file": file, "word": word}, None)
