"""A list of sentences: which words of each row are its keywords."""

import re
from collections import defaultdict
from collections.abc import Sequence

from gesilab.design.items import Keyword, Word
from gesilab.design.words import talkers
from gesilab.design.words.entries import Entry, Items, most, untypable
from gesilab.scoring.keywords import capitalised, is_in_capitals, keywords_of, without_variations, words_of
from gesilab.scoring.words import fold

LONGEST_SENTENCE, MOST_WORDS = 300, 50
_LONGEST_SPELLING = 100
_NUMBERING = re.compile(r"^(?:\d+[.)]|\(\d+\)) +")
_WITHOUT_SPACES = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]")  # kana and Chinese characters


def are_listed(rows: list[Entry]) -> bool:
    """A few phrases among words, such as "ice cream", do not make a list one of sentences."""
    return any(any(row.cells.keywords) for row in rows) or most(
        row.text == row.cells.sentence or is_phrase(row.text) for row in rows
    )


def is_phrase(text: str) -> bool:
    """Whether the text is longer than a word or a compound."""
    return len(text.split()) >= 3 or len(_WITHOUT_SPACES.findall(text)) >= 10 or text.endswith("。")


def is_sentence(text: str) -> bool:
    """Whether it is also longer than an expression such as "jack in the box", or is punctuated as one."""
    return is_phrase(text) and (len(text.split()) >= 5 or text.endswith((".", "?", "!", "。")))


def read(rows: list[Entry], language: str) -> Items:
    rows = [_with_its_sentence(row, language) for row in rows]
    if most(_NUMBERING.match(row.text) for row in rows):  # as when they are copied from a printed list
        rows = [row._replace(text=_NUMBERING.sub("", row.text)) for row in rows]
    varied = {row.place: without_variations(row.text, language) for row in rows}
    rows = [row._replace(text=varied[row.place][0]) for row in rows]
    has_column = any(any(row.cells.keywords) for row in rows)
    in_capitals = [len(capitalised(row.text, language)) for row in rows if not is_in_capitals(row.text)]
    # One or two words in capitals may be names, as NATO is.
    has_capitals = most(in_capitals) or max(in_capitals, default=0) >= 3
    by_text = defaultdict(list)  # what one talker's row says of a sentence holds for the others too
    for row in rows:
        by_text[fold(row.text, language) or row.place].append(row)
    marked, problems = [], []
    for row in rows:
        same = by_text[fold(row.text, language) or row.place]
        try:
            _require_sentence(row, language)
            listed = next(filter(None, (_listed(each, language) for each in [row, *same])), None)
            texts = keywords_of(
                row.text, listed or _unlisted(row.text, language, has_column, has_capitals), language
            )
            alternatives = [each for other in same for each in other.alternatives]
            variations = [each for other in same for each in varied[other.place][1]]
            keywords = _with_spellings(texts, alternatives, variations, language)
            marked.append(row._replace(keywords=keywords, alternatives=(), label=None))
        except ValueError as fault:
            problems.append(f"{row.place}: {str(fault).rstrip('.')}.")
    items, duplicates, _ = talkers.one_for_each_text(marked, language)
    every_word = (
        "Every word is scored, as the list has no `keywords` column and marks none with capitals. "
        "That includes the commonest words, which a listener can guess unheard."
    )
    return Items(items, problems + duplicates, [] if has_column or has_capitals else [every_word])


def write(word: Word) -> dict[str, str]:
    spellings = (f"{each.text}={other}" for each in word.keywords for other in each.listed_alternatives)
    keywords = " ".join(each.text for each in word.keywords)
    return {"sentence": word.text, "keywords": keywords, "alternatives": "|".join(spellings)}


def _with_its_sentence(row: Entry, language: str) -> Entry:
    """Of a `word` and a `sentence`, the longer is the sentence. Some words of it are its keywords."""
    sentence, cells = row.cells.sentence or "", row.cells
    spoken, word = fold(sentence, language), fold(row.text, language)
    if len(sentence) <= len(row.text) and not (spoken and spoken == word):
        return row
    is_in_it = all(fold(each, language) in spoken for each in words_of(row.text, language))
    if is_in_it and word != spoken and not any(cells.keywords):
        cells = cells._replace(keywords=(row.text,))
    return row._replace(text=sentence, cells=cells)


def _require_sentence(row: Entry, language: str) -> None:
    if fault := untypable(row.text, "sentence", LONGEST_SENTENCE, language):
        raise ValueError(fault)
    if len(row.text.split()) == 1 and not _WITHOUT_SPACES.search(row.text) and not any(row.cells.keywords):
        raise ValueError(f"“{row.text}” is a single word, in a study of sentences.")
    if len(row.text.split()) > MOST_WORDS:
        raise ValueError(f"the sentence has {len(row.text.split())} words, and the limit is {MOST_WORDS}.")


def _listed(row: Entry, language: str) -> Sequence[str]:
    return words_of(" ".join(row.cells.keywords), language)


def _unlisted(sentence: str, language: str, has_column: bool, has_capitals: bool) -> Sequence[str]:
    if has_capitals and (marked := capitalised(sentence, language)):
        return marked
    if has_column:
        raise ValueError(f"“{sentence}” has no `keywords`, although other rows have.")
    if has_capitals:
        raise ValueError(f"“{sentence}” has no keywords in capitals, although other rows have.")
    if len(sentence.split()) == 1:
        raise ValueError(f"“{sentence}” needs its `keywords` in a column, as no spaces show its words.")
    return words_of(sentence, language)


def _with_spellings(
    keywords: Sequence[str], alternatives: list[str], variations: list[tuple[str, str]], language: str
) -> tuple[Keyword, ...]:
    """Each alternative is written keyword=spelling. A variation counts only if its word is a keyword."""
    spellings: dict[str, list[str]] = {fold(each, language): [] for each in keywords}
    for word, other in variations:
        spellings.get(fold(word, language), []).append(other)
    for alternative in dict.fromkeys(alternatives):
        keyword, _, spelling = (each.strip() for each in alternative.replace("＝", "=").partition("="))
        if not spelling or fold(keyword, language) not in spellings:
            raise ValueError(f"the alternative “{alternative}” must name its keyword, as night=knight does.")
        if fault := untypable(spelling, "spelling", _LONGEST_SPELLING, language):
            raise ValueError(fault)
        spellings[fold(keyword, language)].append(spelling)
    return tuple(
        Keyword(text=text, alternatives=listed, listed_alternatives=listed)
        for text in keywords
        for listed in [tuple(dict.fromkeys(spellings[fold(text, language)]))]
    )
