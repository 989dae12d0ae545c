"""The lists of words, sentences and closed sets that come with gesilab."""

from functools import cache
from pathlib import Path

from gesilab.bundled import bundled
from gesilab.design.words import kinds, word_list
from gesilab.design.words.entries import Entry


def languages(kind: kinds.Kind = kinds.WORDS) -> list[str]:
    return sorted(each.parent.name for each in bundled("stimuli").glob(f"*/{kind.bundled_list}"))


def path(language: str, kind: kinds.Kind = kinds.WORDS) -> Path:
    """The list's files are relative to its folder."""
    return bundled("stimuli") / language / kind.bundled_list


@cache
def entries(language: str, kind: kinds.Kind = kinds.WORDS) -> list[Entry]:
    """The list's items. There are none if the language has no such list."""
    if not path(language, kind).exists():
        return []
    return kind.read(
        word_list.read_word_list(path(language, kind), name="the bundled list"), language
    ).entries
