"""All of a study's settings, and what follows from several sections together."""

from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from gesilab.design import maskers
from gesilab.design.conditions import (
    MOST_CONDITIONS,
    Condition,
    ExtraNoise,
    Processing,
    crossed,
    processing_names,
)
from gesilab.design.maskers import Masker
from gesilab.design.section import Line, Name, OnRequest, Section, require_distinct
from gesilab.design.settings.admission import Question, Screening, Texts
from gesilab.design.settings.analysis import Analysis
from gesilab.design.settings.design import Design
from gesilab.design.settings.recruiter import Names, Recruiter
from gesilab.design.settings.scoring import Scoring
from gesilab.design.settings.speech import Speech

PAPER_CONDITIONS = (
    Condition(name="unprocessed"),
    Condition(name="70yr", preset="70yr"),
    Condition(name="80yr", preset="80yr"),
    Condition(name="low-level", attenuation_db=20),
)


class _Rows(Section):
    """The two settings that are crossed. They are checked first, so that a fault names its row as written."""

    conditions: tuple[Condition, ...] = Field(default=PAPER_CONDITIONS, min_length=1)
    extra_noises: tuple[ExtraNoise, ...]


class StudySettings(Section):
    name: Name
    """The study's name in links and commands: lower-case letters, digits, - and _."""
    title: Line | None = None
    """What listeners see as its title."""
    language: Annotated[str, StringConstraints(pattern=r"^[a-z]{2,3}$")] = "en"
    """The language of the words and of the listeners' pages, as a code such as en or ja."""
    seed: int = Field(default=1, ge=0, le=10**15)
    """Decides the choice of words, their order and the noise."""
    optional_studies: Names = ()
    """Those of the other studies named below that need not exist, so that a download works on any server."""
    speech: Speech = Speech()
    design: Design = Design()
    conditions: tuple[Condition, ...] = Field(
        default=PAPER_CONDITIONS, min_length=1, max_length=MOST_CONDITIONS
    )
    extra_noises: Annotated[tuple[ExtraNoise, ...], OnRequest()] = ()  # once read, they are conditions
    scoring: Annotated[Scoring, OnRequest("sentence")] = Scoring()
    texts: Texts = Texts()
    questions: tuple[Question, ...] = Field(default=(), max_length=20)
    recruiter: Recruiter = Recruiter()
    screening: Screening = Screening()
    analysis: Analysis = Analysis()

    @property
    def cells(self) -> list[tuple[str, float | None]]:
        """Each cell's condition and SNR. In the adaptive procedure a whole condition is one cell."""
        names = [condition.name for condition in self.conditions]
        if self.design.is_adaptive:
            return [(name, None) for name in names]
        return [(name, snr_db) for name in names for snr_db in self.snrs_db(name)]

    @property
    def cell_count(self) -> int:
        """The number of cells, which is also the number of slots."""
        if self.design.is_adaptive:
            return len(self.conditions)
        return sum(len(each.snrs_db or self.design.snrs_db) for each in self.conditions)

    @property
    def word_count(self) -> int:
        """The test words that each listener hears."""
        return self.cell_count * self.design.words_per_cell

    @property
    def other_studies(self) -> dict[str, set[str]]:
        """By setting, the studies that it names."""
        source = self.analysis.sigmoid_from
        return {
            "recruiter.not_from_studies": set(self.recruiter.not_from_studies),
            "analysis.sigmoid_from": {source} if source else set(),
        }

    def condition(self, name: str) -> Condition:
        return next(condition for condition in self.conditions if condition.name == name)

    def snrs_db(self, condition: str) -> tuple[float, ...]:
        """The SNRs at which this condition is heard, in ascending order."""
        return self.condition(condition).snrs_db or self.design.snrs_db

    def middle_snr_db(self, condition: str) -> float:
        return (self.snrs_db(condition)[0] + self.snrs_db(condition)[-1]) / 2

    def masker_of(self, condition: str) -> Masker:
        own = self.condition(condition).masker
        return Masker.named(own) if own else self.speech.noise

    @property
    def noises(self) -> dict[Masker, str]:
        """The maskers that are heard, in the order of the conditions, with their names."""
        return maskers.names(self.masker_of(each.name) for each in self.conditions)

    def noise_of(self, condition: str) -> str:
        """A readable name, which two conditions share exactly if they are in the same noise."""
        return self.noises[self.masker_of(condition)]

    def processing_of(self, condition: str) -> str:
        """A readable name, which two conditions share exactly if their mixtures are processed alike."""
        return processing_names(self.conditions)[self.condition(condition).processing]

    def counterpart_of(self, condition: str, noise: str) -> str | None:
        """The condition with the same processing in this noise, if there is one."""
        return self._first_with(self.condition(condition).processing, noise)

    def reference_of(self, condition: str) -> str | None:
        """The condition in the same noise that this one's benefit is measured from, if there is one.

        It has the same processing without the algorithm or, failing that, no processing.
        """
        own, noise = self.condition(condition).processing, self.noise_of(condition)
        simpler = (each for each in (own._replace(algorithm=None), Processing()) if each != own)
        return next(filter(None, (self._first_with(each, noise) for each in simpler)), None)

    @property
    def algorithms(self) -> dict[str, list[Condition]]:
        """By external algorithm, the conditions in which its results are heard."""
        names = dict.fromkeys(each.algorithm_name for each in self.conditions)
        return {
            name: [each for each in self.conditions if each.algorithm_name == name] for name in names if name
        }

    def with_speech(self, **changes: object) -> Self:
        return self.model_copy(update={"speech": self.speech.model_copy(update=changes)})

    def _first_with(self, processing: Processing, noise: str) -> str | None:
        alike = (each.name for each in self.conditions if each.processing == processing)
        return next((name for name in alike if self.noise_of(name) == noise), None)

    @model_validator(mode="before")
    @classmethod
    def _with_extra_noises(cls, given: object) -> object:
        if not (isinstance(given, dict) and given.get("extra_noises")):
            return given
        rows = _Rows.model_validate({name: given[name] for name in _Rows.model_fields if name in given})
        return given | {"conditions": crossed(rows.conditions, rows.extra_noises), "extra_noises": ()}

    @model_validator(mode="after")
    def _usable_conditions(self) -> Self:
        for condition in self.conditions:
            try:
                self.design.require_usable(self.snrs_db(condition.name))
            except ValueError as error:
                raise ValueError(
                    f"the condition {condition.name!r} has SNRs that will not do: {error}"
                ) from None
        if len(self.noises) > maskers.MOST_NOISES:
            raise ValueError(
                f"the conditions have {len(self.noises)} noises, and the limit is {maskers.MOST_NOISES}"
            )
        for algorithm, conditions in self.algorithms.items():
            if len({each.results for each in conditions} - {None}) > 1:
                raise ValueError(
                    f"the conditions of the algorithm {algorithm!r} name different `results`; "
                    "give one folder for all, which may have a folder for each noise inside"
                )
        return self

    @model_validator(mode="after")
    def _rules_of_its_language(self) -> Self:
        if self.scoring != Scoring() and self.language != "en":
            raise ValueError(f"the rules under `scoring` are those of English, and not of {self.language!r}")
        return self

    @model_validator(mode="after")
    def _distinct_names(self) -> Self:
        require_distinct("the condition", (condition.name for condition in self.conditions))
        require_distinct("the question", (question.name for question in self.questions))
        if unknown := set(self.analysis.fit_conditions) - {condition.name for condition in self.conditions}:
            raise ValueError(f"`fit_conditions` names {min(unknown)!r}, which is not a condition")
        return self
