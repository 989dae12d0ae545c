"""Choosing a study's words from a list.

Words and balanced lists are ranked by a hash of the seed and of their own names. So the rows' order does not
matter, and a list of only the chosen words gives the same choice again.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from gesilab.design.seeded import digest
from gesilab.design.settings import StudySettings
from gesilab.design.words.entries import Entry
from gesilab.design.words.kinds import WORDS, Kind
from gesilab.design.words.word_list import label
from gesilab.errors import Refusal
from gesilab.scoring.words import fold

PRACTICE = "practice"  # in the `list` column: never a test word, and first in line for practice


def candidates(entries: list[Entry], settings: StudySettings) -> list[Entry]:
    """The words that some seed could make test words."""
    rank = label(settings.speech.familiarity)
    return [entry for entry in entries if entry.group != PRACTICE and rank in (None, entry.familiarity)]


def choose_test_words(entries: list[Entry], settings: StudySettings, kind: Kind = WORDS) -> list[Entry]:
    """One cell's worth after another."""
    pool, rank, noun = (
        _ranked(candidates(entries, settings), settings),
        settings.speech.familiarity,
        kind.noun,
    )
    if rank and not pool:
        ranks = ", ".join(sorted({entry.familiarity for entry in entries if entry.familiarity})[:20])
        raise Refusal(f"No {noun} has the `familiarity` {rank}. The list has {ranks or 'no such column'}.")
    which = f" of familiarity {rank}" if rank else ""
    if settings.speech.keep_lists_whole and any(entry.group for entry in pool):
        pool, which = _in_whole_lists(pool, settings, noun, which), f"{which} in balanced lists"
    else:
        marked = sum(entry.group == PRACTICE for entry in entries)
        pool = kind.chosen(pool, settings.word_count, settings.design.practice_words - marked)
    if len(pool) < settings.word_count:
        raise Refusal(
            f"Too few {noun}s: the design needs {settings.word_count} "
            f"({_cells(settings)} × {settings.design.words_per_cell} {noun}s per "
            f"cell), and there are {len(pool)}{which}. Add {noun}s, or lower `words_per_cell`."
        )
    return pool[: settings.word_count]


def _cells(settings: StudySettings) -> str:
    """Such as "4 conditions × 5 SNRs"."""
    count, *others = set(Counter(name for name, _ in settings.cells).values())
    if others:
        return f"{settings.cell_count} cells"
    return f"{len(settings.conditions)} conditions" + f" × {count} SNRs" * (count > 1)


def choose_practice_words(
    entries: list[Entry],
    bundled: list[Entry],
    tested: list[Entry],
    settings: StudySettings,
    kind: Kind = WORDS,
) -> list[Entry]:
    """Those marked for practice, then spare words like the test words, any others, and last bundled ones.

    Practice tells the right answer, so in a closed set it begins with choices that the test does not offer.
    """
    wanted, chosen = settings.design.practice_words, list[Entry]()
    marked, alike = [entry for entry in entries if entry.group == PRACTICE], candidates(entries, settings)
    offered = set[str]().union(*map(_choices, tested))
    unoffered = [entry for entry in alike if offered.isdisjoint(_choices(entry))]
    heard = {name for entry in tested for name in _names(entry, settings.language)}
    for source in (marked, unoffered, alike, entries, bundled):
        for entry in _ranked(source, settings):
            if len(chosen) < wanted and heard.isdisjoint(names := _names(entry, settings.language)):
                chosen.append(entry)
                heard |= names
    if len(chosen) < wanted:
        raise Refusal(
            f"Too few {kind.noun}s: {len(chosen)} are left for practice beside the {len(tested)} test "
            f"{kind.noun}s. Add {wanted - len(chosen)}, or lower `practice_words`."
        )
    return _ranked(chosen, settings)


def _choices(entry: Entry) -> set[str]:
    return {choice for place in entry.places for choice in place.choices}


def _names(entry: Entry, language: str) -> set[str]:
    """No listener hears two items that share one of these."""
    if entry.places:
        return {entry.name}
    return {choosing_name(text, language) for text in (entry.text, *entry.alternatives)}


def choosing_name(word: str, language: str) -> str:
    """The name by which a word is ranked, and kept out of the practice words and the babble.

    It must never change, or a study.toml would give other words than it did. So it has none of the rules by
    which scoring treats one alphabet's languages differently, and it writes ß as ss.
    """
    return fold(word, "ja" if language == "ja" else "und").casefold()  # und: no language in particular


def _ranked(entries: Iterable[Entry], settings: StudySettings) -> list[Entry]:
    """Words that share a name, as Masse and Maße do, are ordered by their text."""
    seed, language = settings.seed, settings.language
    return sorted(
        entries, key=lambda entry: (digest(seed, "word", choosing_name(entry.name, language)), entry.name)
    )


def _in_whole_lists(pool: list[Entry], settings: StudySettings, noun: str, which: str) -> list[Entry]:
    lists = defaultdict(list)
    for entry in pool:
        if entry.group:
            lists[entry.group].append(entry)
    size = Counter(map(len, lists.values())).most_common(1)[0][0]
    way_out = "or turn `keep_lists_whole` off"
    if odd := [
        f"list {name} has {len(words)}" for name, words in sorted(lists.items()) if len(words) != size
    ]:
        raise Refusal(
            f"Most balanced lists have {size} {noun}s{which}, but {', '.join(odd)}. Even them, {way_out}."
        )
    if settings.design.words_per_cell % size:
        raise Refusal(
            f"Balanced lists of {size} {noun}s cannot stay whole in cells of "
            f"{settings.design.words_per_cell}. Make `words_per_cell` a multiple of {size}, "
            f"choose one `familiarity`, {way_out}."
        )
    names = sorted(lists, key=lambda name: digest(settings.seed, "list", name))
    return [entry for name in names for entry in lists[name]]
