"""Reading a word list as people write them, and finding what is wrong with its words."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from gesilab.design.settings import MOST_WORDS, Speech
from gesilab.design.words import sheets
from gesilab.errors import Refusal
from gesilab.scoring.words import fold, is_kana

LONGEST_WORD = 100
HEADINGS = {  # of several that a list has, the first counts
    "word": ("読み", "よみ", "kana", "word", "words", "単語", "正解", "answer", "target", "text"),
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
    "alternatives": ("alternatives", "alternative", "homophones", "別解"),
    "familiarity": ("familiarity", "親密度"),
    "list": ("list", "リスト"),
}
_HEADER_WITHIN_ROWS = 50
_NUMBER = re.compile(r"[+-]?[0-9]+([.,][0-9]*)?(e[+-][0-9]+)?")
_BETWEEN_ALTERNATIVES = re.compile(r"[|;,/、｜，；\n]")


class Entry(NamedTuple):
    place: str  # where to look for it, such as "words.csv, row 7"
    file: str
    text: str
    alternatives: tuple[str, ...] = ()
    familiarity: str | None = None
    group: str | None = None
    overflows: bool = False  # it has more cells than the header


class _Header(NamedTuple):
    row: int
    columns: dict[str, int]


def read_word_list(path: Path, speech: Speech | None = None, name: str | None = None) -> list[Entry]:
    """The list's rows. Without a `file` column, each recording is named after its word."""
    name = name or path.name
    with path.open("rb") as file:
        rows, header = _table(name, file.read(sheets.MOST_BYTES + 1), speech or Speech())
    headings, entries = rows[header.row], []
    for number, row in enumerate(rows[header.row + 1 :], start=header.row + 2):
        cell = {role: row[column] for role, column in header.columns.items() if column < len(row)}
        if not any(cell.values()) or (len(cell) > 1 and row == headings):
            continue
        place, text = f"{name}, row {number}", cell.get("word", "")
        alternatives = map(sheets.tidy, _BETWEEN_ALTERNATIVES.split(cell.get("alternatives", "")))
        entries.append(
            Entry(
                place,
                cell.get("file", "") if "file" in header.columns else text,
                text,
                tuple(dict.fromkeys(filter(None, alternatives))),
                label(cell.get("familiarity")),
                label(cell.get("list")),
                overflows=any(row[len(headings) :]),
            )
        )
    return _within_limit(name, entries)


def from_file_names(name: str, files: Iterable[str]) -> list[Entry]:
    """The words of recordings that are named after them."""
    return _within_limit(name, [Entry(file, file, sheets.tidy(PurePosixPath(file).stem)) for file in files])


def label(text: str | None) -> str | None:
    """A familiarity rank or a list's name, in which case, width and a number's spelling do not count."""
    folded = unicodedata.normalize("NFKC", text or "").casefold()
    return f"{float(folded.replace(',', '.')):.12g}" if _NUMBER.fullmatch(folded) else folded or None


def word_problems(entries: list[Entry], language: str) -> Iterator[str]:
    """Keys that cannot be typed, and words that a listener would hear twice."""
    first: dict[str, Entry] = {}
    for entry in entries:
        if entry.overflows:
            yield f"{entry.place}: has more cells than the header. Separate alternatives with |."
        if fault := _untypable(entry.text, language):
            yield f"{entry.place}: {fault}"
        elif (earlier := first.setdefault(fold(entry.text, language), entry)) is not entry:
            yield f"{entry.place}: “{entry.text}” is a duplicate of “{earlier.text}” ({earlier.place})."
    pairs = set()
    for entry in entries:
        for alternative in entry.alternatives:
            twin = first.get(fold(alternative, language), entry)
            if len(alternative) > LONGEST_WORD or not alternative.isprintable():
                yield f"{entry.place}: an alternative is not one line of up to {LONGEST_WORD} characters."
            elif fold(twin.text, language) != fold(entry.text, language) and (twin, entry) not in pairs:
                pairs.add((entry, twin))
                yield (
                    f"{entry.place}: “{entry.text}” sounds like “{twin.text}” ({twin.place}). "
                    "Keep one, as no listener may hear a word twice."
                )


def _untypable(text: str, language: str) -> str | None:
    if not text:
        return "the word is missing."
    if len(text) > LONGEST_WORD or re.search(r"[\x00-\x1f]", text):
        return f"the word must be one line of up to {LONGEST_WORD} characters, with no control characters."
    if "\ufffd" in text or re.fullmatch(r"#(N/A|[A-Z/0]+[!?])|\d{4}-\d\d-\d\d [\d:]{8}", text):
        return f"“{text}” is what another program has made of the word. Type it again."
    if re.search(r"[(<\[（].*[)>\]）]|&\w+;", text):
        return f"“{text}” holds a note or markup, which no listener would type. Give the word alone."
    if not fold(text, language):
        return f"“{text}” holds no letters or digits."
    if language == "ja" and not is_kana(text):
        return f"“{text}” must be written in kana, as listeners answer in kana."
    if language == "en" and is_kana(text):
        return f"“{text}” is Japanese, but the study's language is en. Set it to ja."
    return None


def _table(name: str, data: bytes, speech: Speech) -> tuple[sheets.Rows, _Header]:
    readings = sheets.readings(name, data, speech.encoding)
    if speech.sheet and sheets.is_workbook(name):
        if speech.sheet not in readings:
            raise Refusal(f"{name} has no sheet named “{speech.sheet}”, only {', '.join(readings)}.")
        readings = {speech.sheet: readings[speech.sheet]}
    headers = {key: header for key, rows in readings.items() if (header := _header(rows))}
    if not headers:
        raise Refusal(f"{name} has no column headed `word`. Give it a header row with `file` and `word`.")
    most = max(len(header.columns) for header in headers.values())
    best = [key for key, header in headers.items() if len(header.columns) == most]
    if len(best) > 1 and sheets.is_workbook(name):
        raise Refusal(f"{name} has word lists on the sheets {', '.join(best)}. Set `sheet` to one of them.")
    rows, header = readings[best[0]], headers[best[0]]
    headings = [_heading(cell) for cell in rows[header.row]]
    if twice := [headings[at] for at in header.columns.values() if headings.count(headings[at]) > 1]:
        raise Refusal(f"{name} has two columns headed `{twice[0]}`. Rename one.")
    return rows, header


def _header(rows: sheets.Rows) -> _Header | None:
    """The row that names the most columns. A title above it may name one by chance."""
    candidates = []
    for number, row in enumerate(rows[:_HEADER_WITHIN_ROWS]):
        headings = [_heading(cell) for cell in row]
        columns = {
            role: headings.index(known[0])
            for role, names in HEADINGS.items()
            if (known := [name for name in names if name in headings])
        }
        if "word" in columns:
            candidates.append(_Header(number, columns))
    return max(candidates, key=lambda header: len(header.columns), default=None)


def _heading(cell: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", unicodedata.normalize("NFKC", cell[:60]).casefold())


def _within_limit(name: str, entries: list[Entry]) -> list[Entry]:
    if not entries:
        raise Refusal(f"{name} holds no words.")
    if len(entries) > MOST_WORDS:
        raise Refusal(f"{name} has more than {MOST_WORDS:,} words, which is the limit.")
    return entries
