"""A listener's adaptive tracks, one for each condition, which give each word its SNR.

A word is played at the median of the posterior for the listener's SRT in its condition, plus an allowance for
the word's difficulty. The prior takes that SRT as the crowd's, plus an offset of the listener's that all
conditions share, plus an offset in this condition alone. So an answer in one condition also moves the others.
Both offsets have heavy tails, which lets a track reach someone who is unlike the crowd. The curve
rises from the guess rate, and the keywords of a sentence count for less than separate words.

The tracks only place the words. No result is taken from them. docs/adaptive.md gives their accuracy.
"""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from gesilab.analysis.dependence import TYPICAL_CORRELATION, dispersion
from gesilab.analysis.mixed.result import ModelFit
from gesilab.analysis.psychometric import Floats, proportion_correct
from gesilab.analysis.task import ONE_WORD, Task
from gesilab.design.settings import StudySettings

# An answer decides the SNR of the word after next, so that the next word is in the browser already. This
# does what two interleaved tracks would do, while each word is placed by the answers to both.
WORDS_AHEAD = 2
FEWEST_IN_CROWD = 3

_UNKNOWN_SD_DB = 5.0
_LEAST_LISTENER_SD_DB, _LEAST_CONDITION_SD_DB = 2.0, 1.0
_MOST_ALLOWANCE_DB = 8.0  # so that a bad recording, which nobody gets, is not played ever louder
_SPREAD_DB = 4.0
_DEGREES_OF_FREEDOM = 3  # of the offsets' t distributions

# The posterior is held at whole numbers of dB from the crowd's SRT, and SNRs are counted in the same way.
_REACH_DB = 40
_OFFSETS_DB = np.arange(-_REACH_DB, _REACH_DB + 1.0)
_LEAST_CHANCE = 0.01  # even a typed word is sometimes guessed


class Crowd(NamedTuple):
    """What is expected of a new listener.

    Attributes:
        srts_db: By condition.
        condition_sds_db: By condition, how far a listener may lie from its SRT in that condition alone.
        listener_sd_db: How far a listener may lie from the SRTs in all conditions alike.
        allowances_db: By word, the whole number of dB that it needs above the average word.
    """

    srts_db: list[float]
    condition_sds_db: list[float]
    listener_sd_db: float
    allowances_db: list[int]

    @classmethod
    def unknown(cls, settings: StudySettings) -> Self:
        starts_db = [settings.middle_snr_db(each.name) for each in settings.conditions]
        return cls(starts_db, [_UNKNOWN_SD_DB] * len(starts_db), _UNKNOWN_SD_DB, [0] * settings.word_count)

    @classmethod
    def fitted(cls, settings: StudySettings, words: Sequence[str], model: ModelFit) -> Self:
        """From the mixed model of earlier listeners. `words` are the test words, as the model names them."""
        unknown = cls.unknown(settings)
        if model.reason or model.n_listeners < FEWEST_IN_CROWD:
            return unknown
        srts = {each.condition: each.srt for each in model.conditions}
        own_sd_db = max(model.sds_db.get("listener_by_condition", 0), _LEAST_CONDITION_SD_DB)
        srts_db, sds_db = list(unknown.srts_db), list(unknown.condition_sds_db)  # where the model has no SRT
        for number, condition in enumerate(settings.conditions):
            if (srt := srts.get(condition.name)) and srt.value_db is not None:
                srts_db[number] = round(srt.value_db, 1)
                sds_db[number] = round(float(np.hypot(own_sd_db, srt.se_db or 0)), 1)
        offsets_db = {each.item: min(each.offset_db, _MOST_ALLOWANCE_DB) for each in model.items}
        return cls(
            srts_db,
            sds_db,
            listener_sd_db=round(max(model.sds_db.get("listener", 0), _LEAST_LISTENER_SD_DB), 1),
            allowances_db=[round(offsets_db.get(word, 0)) for word in words],
        )


class Tracks(NamedTuple):
    """All that decides one listener's SNRs. The last six lists follow the order of their test words.

    Attributes:
        srts_db, condition_sds_db, listener_sd_db: As the `Crowd` gave them when this listener began.
        conditions, allowances_db: Of every word.
        snrs_db: Of the words that have been placed.
        right: How much of each answer was right, as it was judged when it was given. A spelling that is
            accepted later changes its score, but not this.
        n_scored, guess_rates: The `Task` of each answer. Tracks of an earlier release lack them, and are of
            single words.
    """

    srts_db: list[float]
    condition_sds_db: list[float]
    listener_sd_db: float
    conditions: list[int]
    allowances_db: list[int]
    snrs_db: list[float]
    right: list[int]
    n_scored: list[float]
    guess_rates: list[float]

    @classmethod
    def begin(cls, settings: StudySettings, planned: Sequence[tuple[int, int]], crowd: Crowd) -> Self:
        """`planned` has the number of each word and of its condition, in the order that they are heard."""
        conditions = [condition for _, condition in planned]
        allowances_db = [crowd.allowances_db[word] for word, _ in planned]
        prior = crowd.srts_db, crowd.condition_sds_db, crowd.listener_sd_db
        return cls(*prior, conditions, allowances_db, [], [], [], [])._placed(settings)

    def after(self, settings: StudySettings, n_correct: int, task: Task = ONE_WORD) -> Self:
        """The tracks once the next item has been answered."""
        return self._replace(
            right=[*self.right, int(n_correct)],
            n_scored=[*self.n_scored, task.n_scored],
            guess_rates=[*self.guess_rates, round(task.guess_rate, 2) or 0],
        )._placed(settings)

    def estimate_db(self, condition: int) -> float:
        """The median of the posterior for the listener's SRT in this condition."""
        likelihoods = self._likelihoods()
        kernels = list(map(_kernel, self.condition_sds_db))
        listener = _kernel(self.listener_sd_db)[_REACH_DB]
        for other, (kernel, likelihood) in enumerate(zip(kernels, likelihoods, strict=True)):
            if other != condition:
                listener = listener * (kernel @ likelihood)
        below = np.cumsum((listener @ kernels[condition]) * likelihoods[condition])
        return self.srts_db[condition] + float(np.interp(below[-1] / 2, below, _OFFSETS_DB + 0.5))

    def to_json(self) -> str:
        return json.dumps(self, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        if len(fields) < len(cls._fields):
            fields += [[each] * len(fields[-1]) for each in ONE_WORD]
        return cls(*fields)

    def _placed(self, settings: StudySettings) -> Self:
        due = range(len(self.snrs_db), min(len(self.right) + WORDS_AHEAD, len(self.conditions)))
        steps_db = [
            nearest_step_db(
                settings.snrs_db(settings.conditions[self.conditions[each]].name),
                self.estimate_db(self.conditions[each]) + self.allowances_db[each],
            )
            for each in due
        ]
        return self._replace(snrs_db=self.snrs_db + steps_db)

    def _likelihoods(self) -> Floats:
        """For each condition, the likelihood of its answers at each offset, with its peak at 1."""
        count = len(self.right)
        conditions = np.array(self.conditions[:count], int)
        above_db = np.subtract(self.snrs_db[:count], self.allowances_db[:count])
        above_db = np.rint(above_db - np.array(self.srts_db)[conditions]).astype(int)
        snr, guess_rates = np.clip(above_db, -_REACH_DB, _REACH_DB) + _REACH_DB, np.array(self.guess_rates)
        if_wrong, if_right = by_outcome = np.empty((2, count, len(_OFFSETS_DB)))
        for guess_rate in set(self.guess_rates):
            alike = guess_rates == guess_rate
            by_outcome[:, alike] = _log_likelihoods(guess_rate)[:, snr[alike]]
        right, scored = np.array([self.right, self.n_scored], np.float64)[..., None]
        by_answer = (right * if_right + (scored - right) * if_wrong) / dispersion(scored, TYPICAL_CORRELATION)
        sums = (conditions == np.arange(len(self.srts_db))[:, None]) @ by_answer
        return np.asarray(np.exp(sums - sums.max(axis=1, keepdims=True)))


def nearest_step_db(steps_db: Sequence[float], wanted_db: float) -> float:
    return min(steps_db, key=lambda step_db: abs(step_db - wanted_db))


@lru_cache(maxsize=64)
def _log_likelihoods(guess_rate: float) -> Floats:
    """By whether a word was right, its SNR, and the SRT."""
    right = proportion_correct(_OFFSETS_DB[:, None], _OFFSETS_DB, _SPREAD_DB, guess_rate)
    right = np.maximum(right, _LEAST_CHANCE)
    return np.asarray(np.log([1 - right, right]))


@lru_cache(maxsize=128)
def _kernel(sd_db: float) -> Floats:
    """The density of a step from each offset to each other, for a t distribution with this scale."""
    squares = np.square((_OFFSETS_DB[:, None] - _OFFSETS_DB) / sd_db)
    return np.asarray((1 + squares / _DEGREES_OF_FREEDOM) ** (-(_DEGREES_OF_FREEDOM + 1) / 2))
