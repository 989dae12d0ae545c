"""A study's settings: the one model behind study.toml, the dashboard's form and the database."""

from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    HttpUrl,
    StringConstraints,
    field_validator,
    model_validator,
)

from gesilab.design import maskers
from gesilab.design.analysis_settings import Analysis
from gesilab.design.conditions import (
    MOST_CONDITIONS,
    Condition,
    ExtraNoise,
    Processing,
    Snrs,
    crossed,
    processing_names,
)
from gesilab.design.items import ModeName
from gesilab.design.maskers import Masker
from gesilab.design.recruitment.id_lists import one_by_one
from gesilab.design.scoring_settings import Scoring
from gesilab.design.section import Code, Line, Name, OnRequest, Section, Text, require_distinct

BUNDLED = "bundled"  # as `speech.words`: the words that come with gesilab
MOST_WORDS = 5000
_HIGHEST_SNR_IN_FIXED_NOISE_DB = 20  # the speech is then at 85 dB SPL
_MOST_FIXED_SNRS = 12
_ADAPTIVE_DEFAULTS = {"snrs_db": tuple(range(-20, 21, 2)), "words_per_cell": 30, "fixed_level": "noise"}


def _known_encoding(name: str) -> str:
    try:
        b"a".decode(name, "ignore")
    except LookupError:
        raise ValueError(f"{name!r} is not a text encoding; try shift_jis, cp1252 or utf-16") from None
    return name


Encoding = Annotated[Line, AfterValidator(_known_encoding)]
Ids = Annotated[tuple[Line, ...], Field(max_length=20_000), BeforeValidator(one_by_one)]
Names = Annotated[tuple[Name, ...], BeforeValidator(one_by_one)]


class Speech(Section):
    """The recordings. Paths are relative to study.toml."""

    words: Line = "words.csv"
    """The word list (CSV, TSV, xlsx), a folder or zip of recordings named after words, or "bundled"."""
    response: Annotated[ModeName | None, OnRequest()] = None
    """Whether listeners type a word, type a sentence, or pick from choices. By default the list decides."""
    recordings: Line | None = None
    """The folder or zip that holds the list's recordings. The default is the list's own folder."""
    encoding: Encoding = "utf-8"
    """The text encoding of a CSV or TSV list, such as shift_jis."""
    zip_encoding: Encoding | None = None
    """The encoding of file names in a zip, if they are neither UTF-8 nor Shift-JIS, such as cp850."""
    sheet: Line | None = None
    """The sheet to read, if an xlsx file has several word lists."""
    familiarity: Line | None = None
    """Test only the words with this value in the list's `familiarity` column."""
    keep_lists_whole: bool = True
    """Keep the words that share a value in the `list` column together in one cell."""
    leading_sentence: Line | None = None
    """A recording of the sentence that opens every block. The default is the bundled one."""
    masker: Line | None = None
    """A recording of the noise, or "speech-shaped". The default is the bundled babble."""
    babble_from: Line | None = None
    """In place of a masker, a folder or zip of speech to make 32-talker babble from."""
    alternatives: dict[Line, tuple[Line, ...]] = Field(default={}, max_length=MOST_WORDS)
    """By word or keyword, the other spellings that count as right, in place of those in the list."""

    @property
    def noise(self) -> Masker:
        """The masker of every condition that has none of its own."""
        if self.babble_from:
            return Masker("own-babble", self.babble_from)
        return Masker.named(self.masker or maskers.BABBLE)

    @model_validator(mode="after")
    def _one_masker(self) -> Self:
        if self.masker and self.babble_from:
            raise ValueError("give `masker` or `babble_from`, not both")
        return self


class Design(Section):
    """How many words each listener hears, and in what noise."""

    procedure: Literal["fixed", "adaptive"] = "fixed"
    """Whether everyone hears the same SNRs, or each condition's SNR follows the listener's answers."""
    snrs_db: Snrs = (-3.0, 0.0, 3.0, 6.0, 9.0)
    """The signal-to-noise ratios. If adaptive: the steps that a track can take, starting in the middle."""
    words_per_cell: int = Field(default=20, ge=1, le=100)
    """How many words a listener hears in each condition at each SNR. If adaptive: in each condition."""
    block_size: int = Field(default=10, ge=2, le=100)
    """Words between breaks. In the fixed procedure, it is a multiple of the number of SNRs."""
    practice_words: int = Field(default=10, ge=0, le=50)
    """Other words, heard first, with feedback."""
    noise_before_s: float = Field(default=0.3, ge=0, le=2)
    """How long the noise runs before the word. Wireless headsets swallow onsets."""
    noise_after_s: float = Field(default=0.1, ge=0, le=2)
    """How long the noise runs after the word."""
    fixed_level: Literal["speech", "noise"] = "speech"
    """Which of the two keeps its level as the SNR changes. Fixed noise keeps very low SNRs comfortable."""
    tone_pips: bool = True
    """Whether listeners count tone pips, which set their ρ. Without them, everyone has one stated ρ."""

    @property
    def is_adaptive(self) -> bool:
        return self.procedure == "adaptive"

    @property
    def cell_noun(self) -> str:
        return "condition" if self.is_adaptive else "cell"

    @property
    def middle_snr_db(self) -> float:
        return (self.snrs_db[0] + self.snrs_db[-1]) / 2

    @property
    def repeats(self) -> int:
        """How often each SNR comes in a block of the fixed procedure."""
        return self.block_size // len(self.snrs_db)

    @model_validator(mode="before")
    @classmethod
    def _adaptive_defaults(cls, given: object) -> object:
        is_adaptive = isinstance(given, dict) and given.get("procedure") == "adaptive"
        return _ADAPTIVE_DEFAULTS | given if is_adaptive else given  # type: ignore[operator]

    def require_usable(self, snrs_db: tuple[float, ...]) -> None:
        """Check the design's own SNRs, or a condition's."""
        if not self.is_adaptive and len(snrs_db) > _MOST_FIXED_SNRS:
            raise ValueError(f"the fixed procedure takes at most {_MOST_FIXED_SNRS} SNRs")
        if self.fixed_level == "noise" and max(snrs_db) > _HIGHEST_SNR_IN_FIXED_NOISE_DB:
            raise ValueError(
                f"when `fixed_level` is noise, the highest SNR is {_HIGHEST_SNR_IN_FIXED_NOISE_DB} dB, "
                "as the speech would be too loud above it"
            )

    @model_validator(mode="after")
    def _whole_blocks(self) -> Self:
        self.require_usable(self.snrs_db)
        if self.is_adaptive:
            return self
        if self.block_size % len(self.snrs_db):
            raise ValueError(f"`block_size` must be a multiple of the number of SNRs, {len(self.snrs_db)}")
        if self.words_per_cell % self.repeats:
            raise ValueError(
                f"`words_per_cell` must be a multiple of {self.repeats}, the times each SNR comes in a block"
            )
        return self

    @model_validator(mode="after")
    def _steady_noise(self) -> Self:
        if self.is_adaptive and self.fixed_level != "noise":
            raise ValueError(
                "in the adaptive procedure `fixed_level` must be noise, "
                "as a noise that changed would tell listeners how they are doing"
            )
        return self


class Texts(Section):
    """What listeners read, as plain text."""

    consent: Text = ""
    """What listeners agree to. The default is a general text in the study's language."""
    instructions: Text = ""
    """Shown before the first word, after the standard instructions."""
    contact: Text = ""
    """Whom to ask for help; shown on the consent page and whenever a run cannot go on."""


class Question(Section):
    """A question to ask beside age, first language, hearing and headphone type."""

    name: Name
    """The answer's column is named question_NAME."""
    text: Line
    """The question as listeners read it."""
    choices: tuple[Line, ...] = Field(default=(), max_length=30)
    """Answers to choose from; without them, listeners type one."""
    required: bool = True
    """Whether it must be answered."""


class Recruiter(Section):
    """How listeners arrive, and how they are sent back."""

    kind: Literal["code", "prolific", "sona", "laboratory"] = "code"
    """Where listeners come from."""
    quota: int | None = Field(default=None, ge=1)
    """The most listeners to take. With Prolific, which fills the places itself, it turns nobody away."""
    id_parameter: Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,39}$")] = "id"
    """Where the recruiter's link holds the ID, such as participantId for CloudResearch Connect."""
    completed_code: Code | None = None
    """The recruiter's own code for those who finish, if it gives you one."""
    screened_out_code: Code | None = None
    """The recruiter's code for those who are screened out."""
    no_consent_code: Code | None = None
    """The recruiter's code for those who do not consent."""
    completed_url: HttpUrl | None = None
    """The recruiter's address for those who finish, if it gives you one."""
    screened_out_url: HttpUrl | None = None
    """The recruiter's address for those who are screened out."""
    credit_url: HttpUrl | None = None
    """SONA's client-side completion URL; `survey_code` is filled in."""
    admit: Ids = ()
    """If given, only these IDs may take part."""
    refuse: Ids = ()
    """These IDs may not take part."""
    not_from_studies: Names = ()
    """Refuse anyone who took part in one of these studies."""

    @property
    def link_parameter(self) -> str:
        """The parameter of the study's link that holds the listener's ID."""
        return {"prolific": "PROLIFIC_PID", "sona": "survey_code"}.get(self.kind, self.id_parameter)

    @property
    def gives_personal_codes(self) -> bool:
        """Whether each listener who finishes hands in a code of their own."""
        return self.kind == "code" and not self.completed_code and not self.completed_url

    @property
    def enforced_quota(self) -> int | None:
        """Prolific refills a returned place without telling us, so our count would refuse the replacement."""
        return None if self.kind == "prolific" else self.quota

    @field_validator("id_parameter")
    @classmethod
    def _not_reserved(cls, name: str) -> str:
        if name == "key":
            raise ValueError("laboratory links use the name 'key'; choose another")
        return name

    @model_validator(mode="after")
    def _has_an_exit(self) -> Self:
        if self.kind == "prolific" and not self.completed_code:
            raise ValueError("a Prolific study needs `completed_code`")
        if self.kind == "sona" and not self.credit_url:
            raise ValueError("a SONA study needs `credit_url`")
        return self


class Screening(Section):
    """Gates, which end a run politely before the words."""

    headphones: Literal["require", "record", "off"] = "require"
    """Whether listeners must pass the headphone check, only take it, or skip it."""
    minimum_age: int = Field(default=18, ge=0, le=120)
    """Younger listeners are screened out."""
    normal_hearing: bool = True
    """Screen out those who report hearing difficulty. WHIS presumes normal hearing."""
    first_language: bool = True
    """Screen out those whose first language is not the study's."""

    @property
    def has_gates(self) -> bool:
        by_questions = self.minimum_age > 1 or self.normal_hearing or self.first_language  # no age is below 1
        return by_questions or self.headphones == "require"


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
