"""A small study of the bundled sentences in two noises, and scripted listeners for it."""

from collections import Counter
from dataclasses import dataclass, field

from numpy.random import Generator
from scipy.special import ndtr

from tests.support.ears import Ears
from tests.support.studies import add_study

TWO_NOISES = [{"name": "babble"}, {"name": "steady", "masker": "speech-shaped"}]
DESIGN = {
    "snrs_db": [-8, -4, 0],
    "words_per_cell": 1,
    "block_size": 3,
    "practice_words": 1,
    "tone_pips": False,
}


def add_sentence_study(store, **sections):
    """Six test sentences, and one for practice."""
    defaults = {
        "speech": {"words": "bundled", "response": "sentence"},
        "design": DESIGN,
        "conditions": TWO_NOISES,
        "screening": {"headphones": "off"},
        "analysis": {"metrics": []},
    }
    return add_study(store, **defaults | sections)


@dataclass
class SentenceEars(Ears):
    """Types as many keywords as a psychometric function says: on average, or with `random` by chance.

    `sent` has how many were right in each test sentence.
    """

    srts_db: dict[str, float] = field(default_factory=lambda: {"babble": -2.5, "steady": -5.5})
    spread_db: float = 3.0
    random: Generator | None = None
    sent: dict[int, int] = field(default_factory=dict)
    _owed: Counter = field(default_factory=Counter)

    def answer(self, study, step):
        if not (trial := step.trial):
            return super().answer(study, step)
        sentence = study.materials.words[trial.word]
        if step.kind == "practice":
            return sentence.text
        if trial.word not in self.sent:
            self.sent[trial.word] = self._count(trial, len(sentence.keywords))
        if (count := self.sent[trial.word]) == len(sentence.keywords):
            return sentence.text.lower()
        heard = [keyword.text for keyword in sentence.keywords[:count]]
        return ",".join(["um", *reversed(heard)]) if heard else ""

    def _count(self, trial, n_keywords):
        above_db = trial.snr_db - self.srts_db[trial.condition]
        if self.random:  # half the variance is shared by a sentence's keywords
            needed_db = (self.random.normal() + self.random.normal(size=n_keywords)) * self.spread_db / 2**0.5
            return int((needed_db < above_db).sum())
        self._owed[trial.condition] += n_keywords * ndtr(above_db / self.spread_db)
        count = min(n_keywords, round(self._owed[trial.condition]))
        self._owed[trial.condition] -= count
        return count
