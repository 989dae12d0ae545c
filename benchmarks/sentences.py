"""How fast sentences are scored: the slowest single answers, and a whole study beside one of words.

python -m benchmarks.sentences [LISTENERS]
"""

import random
import re
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import analysis, crowd
from gesilab import score_sentence
from gesilab.design.modes.sentence import SentenceMode
from gesilab.scoring import finders, folding, splitting, variants
from gesilab.scoring.keywords import keywords_of
from gesilab.scoring.sentence_key import Sentence
from gesilab.services import studies
from gesilab.services.jobs import runners
from gesilab.services.jobs.queue import Kind
from gesilab.services.monitoring import spellings
from gesilab.settings import Settings
from gesilab.store.store import Store
from tests.results.support import exported

LONGEST = SentenceMode.longest_answer
RULES = {"plurals": True, "tense": True, "articles": True}
PLAIN = "The BOY KICKED a STONE DOWN the HILL"


def cases(draw):
    """By name: an answer, a sentence, its keywords and the language. A list's sentence has up to 50 words."""

    def words(choices, count, between=" "):
        return between.join(draw.choices(choices, k=count))

    stems = ["hat", "pin", "cow", "box", "paw", "key", "row", "tax"]
    alike = [stem + end for stem in stems for end in ("", "s", "ed")] + [a + b for a in stems for b in stems]
    numbers = [str(number) for number in range(1101, 10_000)]
    short = ["he's", "don't", "we'll", "it", "is", "not", "do", "a", "the"]
    return {
        "An ordinary answer": ("the boy kicks a bone down hill", PLAIN, None, "en"),
        "One word of 500 letters": (words("abcé", LONGEST, ""), PLAIN, None, "en"),
        "250 guesses": (words("abcdef", LONGEST // 2), PLAIN, None, "en"),
        "Numerals, for 8 words": (words(numbers, 12), PLAIN, None, "en"),
        "Numerals, for 50 words": (words(numbers, LONGEST // 5), words(stems, 50), None, "en"),
        "Contractions, for 50 words": (words(short, 80), words(short, 50), None, "en"),
        "Overlapping endings and compounds, for 50 words": (
            words(alike[:40], 75),
            words(alike, 50),
            None,
            "en",
        ),
        "One kana over and over": ("あ" * 225, "あ" * 150, ["あ" * n for n in (1, 2, 3, 4, 5)] * 10, "ja"),
        "Overlapping kana, for 50 keywords": (
            words("あかさ", 450, ""),
            "漢" * 150,
            [words("あかさ", 3, "") for _ in range(50)],
            "ja",
        ),
    }


def forget():
    re.purge()
    for module in (finders, folding, splitting, variants):
        for name, each in vars(module).items():
            if hasattr(each, "cache_clear") and name != "_number_rules":  # which loads once for a process
                each.cache_clear()


def single_answers():
    score_sentence("21", PLAIN)
    print("The slowest of 20 answers, none seen before: by a study's key, and by score_sentence")
    drawn = [cases(random.Random(seed)) for seed in range(20)]
    for name in drawn[0]:
        by_key, by_library = [], []
        for typed, text, listed, language in (each[name] for each in drawn):
            rules = RULES if language == "en" else {}
            forget()
            keywords = [[each] for each in keywords_of(text, listed, language)]
            sentence = Sentence(text, keywords, language, finders.Leniency(**rules))
            by_key.append(milliseconds(sentence.marks, typed[:LONGEST]))
            forget()
            by_library.append(milliseconds(score_sentence, typed[:LONGEST], text, listed, language, **rules))
        print(f"  {name}: {max(by_key):.2f} ms, {max(by_library):.2f} ms")


def milliseconds(function, *arguments, **options):
    started = time.process_time()
    function(*arguments, **options)
    return 1000 * (time.process_time() - started)


def whole_study(response, count):
    with tempfile.TemporaryDirectory() as folder:
        store = Store.open(Settings(data=Path(folder), database_url=None))
        design = {"words_per_cell": 4, "practice_words": 4}
        study = crowd.add_study(store, speech={"words": "bundled", "response": response}, design=design)
        study = studies.by_id(store, study.id)  # as a worker has it, so that the exports find its results
        crowd.add_finishers(store, study, count)
        print(f"{count:,} listeners of {study.settings.word_count} {response}s")
        with analysis.timed("Reanalysis: rescoring, SRTs, predictions and errors"):
            analysis.request(store, study, Kind.study_results, "real")
            model_job = analysis.run_jobs_until_the_model(store)
        with analysis.timed("The mixed model"):
            runners.run(store, model_job)
        with analysis.timed("The commonest wrong answers"):
            spellings.commonest(store, study, "real")
        for table in ("trials", *study.mode.own_tables):
            with analysis.timed(f"Export of {table}"):
                exported(store, study, table)


if __name__ == "__main__":
    single_answers()
    if listeners := int(sys.argv[1]) if sys.argv[1:] else 1000:
        for response in ("sentence", "word"):  # sentences first, so that they bear any cost of starting
            whole_study(response, listeners)
