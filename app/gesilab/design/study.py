"""A study as it runs: its settings, and the recordings that were chosen for it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, field_validator

from gesilab.design.items import ModeName, Word, recordings_of
from gesilab.design.modes import MODES, ResponseMode
from gesilab.design.settings import StudySettings
from gesilab.scoring.answer_key import AnswerKey
from gesilab.sound.levels import SPEECH_DB, lowering_db

_LEVEL_TOLERANCE_DB = 0.05  # rounding and resampling can raise a result's level by this much


class StoredList(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    key: str  # it is stored among the recordings, exactly as it came


class Upload(BaseModel):
    """The word list and all the recordings that a study's words were chosen from."""

    model_config = ConfigDict(frozen=True)

    word_list: StoredList | None  # without one, the recordings are named after their words
    recordings: dict[str, str]  # keys, by the file's name

    @property
    def keys(self) -> set[str]:
        return {*self.recordings.values(), *([self.word_list.key] if self.word_list else [])}


class Delays(BaseModel):
    """The delays that were removed from an algorithm's results."""

    model_config = ConfigDict(frozen=True)

    least_ms: float
    most_ms: float
    from_envelopes: bool


class Heard(NamedTuple):
    """Levels re 1.0 of an algorithm's results in one condition: after WHIS, but before any attenuation."""

    loudest_db: float  # RMS
    peak_db: float  # of the sounds, or of a volume sound as loud as the loudest of them


class ResultSummary(BaseModel):
    """What was measured on an algorithm's results."""

    model_config = ConfigDict(frozen=True)

    missing: int  # how many more files the design needs
    heard: dict[str, Heard]  # by condition
    gains_db: tuple[float, float, float]  # the least, median and most by which a result is above its mixture
    normalised: bool
    delays: Delays | None  # release 0.1.0 did not keep them
    file_bytes: int = 0  # what holds any one result, if the study sends its words in files of one size


class Materials(BaseModel):
    model_config = ConfigDict(frozen=True)

    words: tuple[Word, ...]  # the test words, one cell's worth after another, then the practice words
    response: ModeName = "word"
    leading_sentence: str  # keys of recordings
    masker: str  # the study's or, if it names none and none is heard, that of its first condition
    maskers: dict[str, str] = {}  # by condition, for those that name their own
    maskers_with_pauses: tuple[str, ...] = ()  # the keys of those whose pauses are shortened
    loudest_db: float  # RMS re 1.0 of the loudest mixture, before any lowering
    lowered_db: int = 0  # what keeps every sound but an algorithm's results from clipping
    external: dict[str, dict[str, str]] = {}  # by algorithm: a mixture's key → its processed recording
    result_summaries: dict[str, ResultSummary] = {}  # by algorithm, but not from release 0.1.0
    word_s: float = 0.0  # the mean length of the trimmed words, with any extra noise
    extra_noise_s: dict[str, float] = {}  # by recording: what follows it, if all sounds have one length
    word_file_bytes: int = 0  # what holds any one mixture, if the words are sent in files of one size
    remarks: tuple[str, ...] = ()  # what the experimenter should know about how these were chosen
    upload: Upload | None = None  # not for the bundled words, or in a study from release 0.1.0

    @property
    def recordings(self) -> set[str]:
        """The key of every recording that the study needs. The collector keeps these; backups check them."""
        results = (key for condition in self.external.values() for key in condition.values())
        words = set(recordings_of(self.words))
        words |= self.upload.keys if self.upload else set()
        return {self.leading_sentence, self.masker, *self.maskers.values(), *words, *results}

    def masker_of(self, condition: str) -> str:
        return self.maskers.get(condition, self.masker)

    def has_all_results(self, algorithm: str) -> bool:
        summary = self.result_summaries.get(algorithm)
        return algorithm in self.external and not (summary and summary.missing)

    def with_results(self, algorithm: str, results: dict[str, str], summary: ResultSummary) -> Self:
        changes = {
            "external": self.external | {algorithm: results},
            "result_summaries": self.result_summaries | {algorithm: summary},
            # Release 0.1.0 gave the delay of the results that these replace as a remark.
            "remarks": tuple(each for each in self.remarks if not each.startswith(f"{algorithm}: a delay")),
        }
        return self.model_copy(update=changes)

    @field_validator("result_summaries", mode="before")
    @classmethod
    def _from_earlier_releases(cls, summaries: dict[str, Any]) -> dict[str, Any]:
        """In those, an algorithm was heard in one condition, which had its name."""
        return {
            name: each | {"heard": {name: (each["loudest_db"], each["peak_db"])}}
            if isinstance(each, dict) and "heard" not in each
            else each
            for name, each in summaries.items()
        }


@dataclass(frozen=True, eq=False)
class Study:
    """One revision of a study. Each is loaded once, so it is hashed by identity and can key a cache."""

    id: int
    settings: StudySettings
    materials: Materials

    @property
    def name(self) -> str:
        return self.settings.name

    @cached_property
    def mode(self) -> ResponseMode:
        return MODES[self.materials.response](self.settings, self.materials.words)

    @property
    def answer_key(self) -> AnswerKey:
        return self.mode.key

    @cached_property
    def talkers(self) -> tuple[str, ...]:
        """Their names, in alphabetical order. Empty unless the list has a `talker` column."""
        takes = (take for word in self.materials.words for take in word.takes)
        return tuple(sorted({take.talker for take in takes if take.talker}))

    @cached_property
    def test_words(self) -> range:
        """Indices into `materials.words`."""
        return range(self.settings.word_count)

    @cached_property
    def practice_words(self) -> range:
        return range(self.settings.word_count, len(self.materials.words))

    @cached_property
    def volume_db(self) -> float:
        """RMS re 1.0, before any lowering, of the loudest sound. Listeners set their volume at this level."""
        own_db = self.materials.loudest_db
        levels_db = (each.loudest_db for each in self._results_as_played())
        return max([own_db, *(each for each in levels_db if each > own_db + _LEVEL_TOLERANCE_DB)])

    @property
    def loudest_above_reference_db(self) -> int:
        """How far the loudest sound lies above the calibration tone and the first tone pip."""
        return round(self.volume_db - SPEECH_DB)

    @cached_property
    def lowered_db(self) -> int:
        """The least whole number of dB by which all sounds must be lowered together, so that none clips."""
        peaks_db = (each.peak_db for each in self._results_as_played())
        return max([self.materials.lowered_db, *map(lowering_db, peaks_db)])

    @cached_property
    def word_file_bytes(self) -> int:
        """If not 0, every word is sent in a file of this size, which so tells nothing about it."""
        of_results = (summary.file_bytes for summary in self._complete_results())
        return max([self.materials.word_file_bytes, *of_results])

    def _complete_results(self) -> list[ResultSummary]:
        return [each for each in self.materials.result_summaries.values() if not each.missing]

    def _results_as_played(self) -> list[Heard]:
        return [
            Heard(*(level_db - self.settings.condition(name).attenuation_db for level_db in heard))
            for summary in self._complete_results()
            for name, heard in summary.heard.items()
        ]
