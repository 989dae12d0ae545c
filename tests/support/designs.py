"""Studies without recordings, for tests of the design alone."""

from gesilab.design.items import Word
from gesilab.design.settings import StudySettings
from gesilab.design.study import Materials, Study


def paper_study(**sections):
    settings = StudySettings.model_validate({"name": "paper"} | sections)
    count = settings.word_count + settings.design.practice_words
    words = tuple(Word(text=f"w{each}", file=f"w{each}.wav", recording=f"r{each}") for each in range(count))
    return Study(1, settings, Materials(words=words, leading_sentence="s", masker="m", loudest_db=-21.0))
