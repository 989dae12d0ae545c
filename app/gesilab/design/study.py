"""A study as it runs: its settings, and the recordings that were chosen for it."""

from dataclasses import dataclass
from functools import cached_property

from pydantic import BaseModel, ConfigDict

from gesilab.design.settings import StudySettings
from gesilab.scoring.answer_key import AnswerKey


class Word(BaseModel):
    model_config = ConfigDict(frozen=True)

    text: str
    alternatives: tuple[str, ...] = ()  # the other spellings that count as right
    listed_alternatives: tuple[str, ...] = ()  # those that the word list gave
    file: str  # as the experimenter named it
    recording: str  # its key in the store
    group: str | None = None  # the balanced list that it belongs to
    familiarity: str | None = None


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


class Materials(BaseModel):
    model_config = ConfigDict(frozen=True)

    words: tuple[Word, ...]  # the test words, one cell's worth after another, then the practice words
    leading_sentence: str  # keys of recordings
    masker: str
    loudest_db: float  # RMS re 1.0 of the loudest mixture, and so of the volume-setting sound
    external: dict[str, dict[str, str]] = {}  # per condition: a mixture's key → its processed recording
    word_s: float = 0.0  # the mean length of the trimmed words
    remarks: tuple[str, ...] = ()  # what the experimenter should know about how these were chosen
    upload: Upload | None = None  # not for the bundled words, or in a study from release 0.1.0

    @property
    def recordings(self) -> set[str]:
        """The key of every recording that the study needs. The collector keeps these; backups check them."""
        results = (key for condition in self.external.values() for key in condition.values())
        words = {word.recording for word in self.words} | (self.upload.keys if self.upload else set())
        return {self.leading_sentence, self.masker, *words, *results}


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
    def answer_key(self) -> AnswerKey:
        spellings = tuple((word.text, *word.alternatives) for word in self.materials.words)
        return AnswerKey(self.settings.language, spellings)

    @cached_property
    def test_words(self) -> range:
        """Indices into `materials.words`."""
        return range(self.settings.word_count)

    @cached_property
    def practice_words(self) -> range:
        return range(self.settings.word_count, len(self.materials.words))
