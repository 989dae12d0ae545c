"""A list of words that listeners type: what is wrong with it, and what is worth a remark."""

from collections.abc import Iterator

from gesilab.design.items import Word
from gesilab.design.words import talkers
from gesilab.design.words.entries import Entry, Items, untypable
from gesilab.scoring import variants
from gesilab.scoring.words import fold, is_kana

LONGEST_WORD = 100


def read(rows: list[Entry], language: str) -> Items:
    """The problems are keys that cannot be typed, and words that a listener would hear twice."""
    faults = [f"{row.place}: {fault}" for row in rows if (fault := _fault(row.text, language))]
    items, duplicates, _ = talkers.one_for_each_text([row._replace(label=None) for row in rows], language)
    return Items(items, [*faults, *duplicates, *_alternatives_problems(items, language)], [])


def write(word: Word) -> dict[str, str]:
    return {"word": word.text, "alternatives": "|".join(word.listed_alternatives)}


def remarks_on_variants(tested: list[Entry], practice: list[Entry], language: str) -> list[str]:
    """Words that scoring would take for each other, if they were not both in the study."""
    first: dict[str, Entry] = {}
    pairs = dict.fromkeys(
        f"“{earlier.text}” and “{entry.text}”"
        for entry in (*tested, *practice)
        for form in sorted(variants.accepted_forms(entry.text, language))
        if (earlier := first.setdefault(form, entry)) is not entry
    )
    advice = "are told apart by their spelling. If they sound alike, keep only one."
    return [f"{pair} {advice}" for pair in list(pairs)[:10]]


def _fault(text: str, language: str) -> str | None:
    if fault := untypable(text, "word", LONGEST_WORD, language):
        return fault
    if language == "ja" and not is_kana(text):
        return f"“{text}” must be written in kana, as listeners answer in kana."
    return None


def _alternatives_problems(entries: list[Entry], language: str) -> Iterator[str]:
    by_word, pairs = {fold(entry.text, language): entry for entry in entries}, set()
    by_word.pop("", None)
    for entry in entries:
        for alternative in entry.alternatives:
            twin = by_word.get(fold(alternative, language), entry)
            if len(alternative) > LONGEST_WORD or not alternative.isprintable():
                yield f"{entry.place}: an alternative is not one line of up to {LONGEST_WORD} characters."
            elif twin is not entry and (twin, entry) not in pairs:
                pairs.add((entry, twin))
                yield (
                    f"{entry.place}: “{entry.text}” sounds like “{twin.text}” ({twin.place}). "
                    "Keep one, as no listener may hear a word twice."
                )
