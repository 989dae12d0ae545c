"""The English grammar that scoring a sentence needs: contractions, and the regular endings."""

import re

Pair = tuple[str, str]

ARTICLES = frozenset({"a", "an", "the"})

_IRREGULAR: dict[str, list[Pair]] = {
    "cannot": [("can", "not")],
    "can't": [("can", "not")],
    "let's": [("let", "us")],
    "shan't": [("shall", "not")],
    "won't": [("will", "not")],
}
_SHORTENED = {
    "n't": ["not"],
    "'d": ["would", "had"],
    "'ll": ["will", "shall"],
    "'m": ["am"],
    "'re": ["are"],
    "'s": ["is", "has"],
    "'ve": ["have"],
}
_CONTRACTION = re.compile(f"([a-z]+?)({'|'.join(_SHORTENED)})")
_HOSTS = {
    "n't": "are ca could did do does had has have is might must need sha should was were wo would",
    "'d": "he i it she that there they we who you",
    "'ll": "he i it she that there they we who you",
    "'m": "i",
    "'re": "they we what who you",
    "'s": "he here how it let she that there what where who",
    "'ve": "could i might must should they we who would you",
}
_COMMON = {host + ending for ending, hosts in _HOSTS.items() for host in hosts.split()}
_WITH_APOSTROPHE = {each.replace("'", ""): each for each in _COMMON}
_ALSO_WORDS = frozenset({"hell", "id", "ill", "its", "lets", "shed", "shell", "wed", "well", "were", "whore"})
_DOUBLES_ITS_END = re.compile("[^aeiou]*[aeiou][^aeiouwxy]")  # as stop does in stopped


def written_out(word: str) -> list[Pair]:
    """The pairs of words that a lower-case word may be short for, with or without its apostrophe."""
    word = _WITH_APOSTROPHE.get(word, word)
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    parts = _CONTRACTION.fullmatch(word)
    return [(parts[1], verb) for verb in _SHORTENED[parts[2]]] if parts else []


def may_be_one_word(word: str) -> bool:
    """Whether what `written_out` takes for a contraction may be none, as with "well" and "dog's"."""
    return word in _ALSO_WORDS or (word.endswith("'s") and word not in _COMMON)


def with_other_endings(word: str, plurals: bool, tense: bool) -> set[str]:
    """The lower-case word with the regular ending of the plural or of the past added, removed or changed."""
    endings = [ending for ending, is_used in ((_plurals, plurals), (_pasts, tense)) if is_used]

    def inflected(stem: str) -> set[str]:
        return {form for ending in endings for form in ending(stem)}

    possible = {word[:-cut] + end for cut in range(1, 4) for end in ("", "y", "f", "fe")}
    stems = {word} | {stem for stem in possible if word in inflected(stem)}
    return stems.union(*map(inflected, stems))


def _plurals(stem: str) -> set[str]:
    if len(stem) < 3:  # "as" is no plural of "a", nor "his" of "hi"
        return {stem + "es"} if stem in ("ax", "do", "go") else set()
    if stem.endswith(("s", "x", "z", "sh")):
        return {stem + "es"}
    if stem.endswith(("ch", "o")):
        return {stem + "es", stem + "s"}
    if re.search("[^aeiou]y$", stem):
        return {stem[:-1] + "ies"}
    return {stem + "s", re.sub("(?<=[ail])fe?$", "ve", stem) + "s"}


def _pasts(stem: str) -> set[str]:
    if len(stem) < 3 or stem in ("bee", "fee", "see", "she", "wee"):  # "bed" and "seed" are no pasts
        return set()
    if stem.endswith("e"):
        return {stem + "d"}
    if re.search("[^aeiou]y$", stem):
        return {stem[:-1] + "ied"}
    doubled = stem + stem[-1] + "ed"
    if _DOUBLES_ITS_END.fullmatch(stem):
        return {doubled}
    return {stem + "ed", doubled} if _DOUBLES_ITS_END.fullmatch(stem[-3:]) else {stem + "ed"}
