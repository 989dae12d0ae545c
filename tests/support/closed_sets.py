"""Closed sets, with or without recordings."""

import csv
from collections import defaultdict
from dataclasses import dataclass, field
from statistics import NormalDist

import numpy as np

from gesilab.design.items import ChoiceSet, Word
from gesilab.design.modes.choices import ChoicesMode
from gesilab.design.settings import StudySettings
from gesilab.services.authoring.inputs import bundled_lists
from tests.support.ears import Ears
from tests.support.studies import add_study

_PLAIN = {"conditions": [{"name": "plain"}], "screening": {"headphones": "off"}, "analysis": {"metrics": []}}


def item(*places):
    """Each place is its right choice, and then its choices as the list gives them."""
    sets = tuple(ChoiceSet(answer=answer, choices=tuple(choices)) for answer, choices in places)
    return Word(text=" ".join(each.answer for each in sets), file="a.wav", recording="a", places=sets)


def mode_of(*items):
    return ChoicesMode(StudySettings(name="closed"), items)


def add_rhyme_test(store, design, **sections):
    """Of the bundled pairs. Its sounds are rendered only when a test asks for them."""
    speech = {"words": "bundled", "response": "choices"}
    return add_study(store, design={"tone_pips": False} | design, **_PLAIN | {"speech": speech} | sections)


def add_listed_study(store, folder, rows, design, **sections):
    """Each row is an item's text and then the choices at each place. Any bundled word is its recording."""
    recordings, most = bundled_lists.entries("en"), max(map(len, rows))
    with (folder / "list.csv").open("w", encoding="utf-8", newline="") as file:
        header = ["file", "word", *(f"choices{place}" for place in range(1, most))]
        listed = ([recording.file, *row] for recording, row in zip(recordings, rows, strict=False))
        csv.writer(file).writerows([header, *listed])
    speech = {"words": str(folder / "list.csv"), "recordings": str(bundled_lists.path("en").parent)}
    return add_study(store, design={"tone_pips": False} | design, **_PLAIN | {"speech": speech} | sections)


@dataclass
class GuessingEars(Ears):
    """Hears a place half the time at its SRT, and guesses when it does not.

    Without `random`, its share of right answers at each SNR stays as near the expected one as it can.
    """

    srts_db: dict[str, float] = field(default_factory=lambda: {"plain": -6.0})
    spread_db: float = 3.0
    random: np.random.Generator | None = None
    _owed: dict = field(default_factory=lambda: defaultdict(lambda: 0.5))

    def answer(self, study, step):
        if not (trial := step.trial):
            return super().answer(study, step)
        heard = NormalDist(self.srts_db[trial.condition], self.spread_db).cdf(trial.snr_db)
        right = [
            self._is_right(
                (step.kind, trial.condition, trial.snr_db), heard + (1 - heard) / len(place.choices)
            )
            for place in study.materials.words[trial.word].places
        ]
        return study.mode.simulated_answer(trial.word, right, self.random or np.random.default_rng(0))

    def _is_right(self, cell, chance):
        if self.random:
            return self.random.random() < chance
        right, self._owed[cell] = divmod(self._owed[cell] + chance, 1)
        return bool(right)
