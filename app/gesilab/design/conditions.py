"""A condition: a masker, SNRs, and a chain of processing, which is an algorithm, WHIS and an attenuation."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple, Self

from pydantic import AfterValidator, Field, model_validator

from gesilab.auditory.listener import PRESETS, Audiogram, Listener
from gesilab.design.section import Line, Name, OnRequest, Section, require_distinct

MOST_CONDITIONS = 24
_LONGEST_NAME = 40


def _ascending(snrs_db: tuple[float, ...]) -> tuple[float, ...]:
    require_distinct("the SNR", snrs_db)
    return tuple(sorted(snr_db + 0.0 for snr_db in snrs_db))  # -0.0 would name another recipe


Snrs = Annotated[
    tuple[Annotated[float, Field(ge=-20, le=40)], ...],
    Field(min_length=2, max_length=41),
    AfterValidator(_ascending),
]


class Processing(NamedTuple):
    """What is done to a mixture, in this order. With every field at its default, it is unprocessed."""

    algorithm: str | None = None
    audiogram: Audiogram | None = None
    compression_health: float | None = None
    attenuation_db: float = 0.0


class Condition(Section):
    """One way in which the mixtures are heard. With only a name, they are unprocessed."""

    name: Name
    """Its name in figures and exports."""
    masker: Annotated[Line | None, OnRequest()] = None
    """Its own noise: "speech-shaped", "babble" for the bundled one, or a recording."""
    snrs_db: Annotated[Snrs | None, OnRequest()] = None
    """Its own SNRs, or adaptive steps, in place of the design's."""
    preset: Line | None = Field(default=None, json_schema_extra={"enum": [*PRESETS]})
    """Simulate this typical hearing loss with WHIS."""
    audiogram: tuple[float, ...] | dict[float, float] | None = None
    """Simulate this audiogram: seven levels in dB HL, at 125 to 8000 Hz, or pairs of frequency = level."""
    compression_health: float = Field(default=0.5, ge=0, le=1)
    """With an audiogram: how much of the cochlea's compression is left."""
    attenuation_db: float = Field(default=0.0, ge=0, le=60)
    """Play this much more quietly."""
    external: bool = False
    """The sounds come from your own algorithm, run on the study's mixtures."""
    algorithm: Annotated[Name | None, OnRequest()] = None
    """The name of that algorithm, if not the condition's. Conditions that have the same share its results."""
    results: Line | None = None
    """If external: the folder or zip of your algorithm's results. They can also be added later."""

    @property
    def ear(self) -> Listener | None:
        """The hearing that WHIS simulates, if any."""
        if self.audiogram is not None:
            return Listener(audiogram=self.audiogram, compression_health=self.compression_health)
        return Listener.preset(self.preset) if self.preset else None

    @property
    def algorithm_name(self) -> str | None:
        return (self.algorithm or self.name) if self.external else None

    @property
    def processing(self) -> Processing:
        if not (ear := self.ear):
            return Processing(self.algorithm_name, attenuation_db=self.attenuation_db)
        return Processing(
            self.algorithm_name, ear.audiogram, float(ear.compression_health), self.attenuation_db
        )

    @property
    def summary(self) -> str:
        parts = [
            self.external and f"your own algorithm {self.algorithm or ''}".strip(),
            self.ear and f"WHIS with {f'the {self.preset} preset' if self.preset else 'an audiogram'}",
            self.attenuation_db and f"{self.attenuation_db:g} dB quieter",
        ]
        return ", ".join(part for part in parts if part) or "as mixed"

    @model_validator(mode="before")
    @classmethod
    def _an_algorithm_is_external(cls, given: object) -> object:
        return {"external": True} | given if isinstance(given, dict) and given.get("algorithm") else given

    @model_validator(mode="after")
    def _one_chain(self) -> Self:
        if self.ear and self.preset and self.audiogram:  # asking for the ear also checks it
            raise ValueError("give only one of `preset` and `audiogram`")
        if self.algorithm and not self.external:
            raise ValueError("a condition with an `algorithm` is `external`: change one of the two")
        if self.results and not self.external:
            raise ValueError("only an external condition takes results")
        if self.audiogram is None and self.compression_health != 0.5:
            raise ValueError("`compression_health` goes with an audiogram; a preset has its own")
        return self


class ExtraNoise(Section):
    """Repeats every condition that has no masker of its own in another noise."""

    name: Name
    """It ends the names of the repeated conditions: with ssn, unprocessed is joined by unprocessed-ssn."""
    masker: Line
    """The noise: "speech-shaped", "babble" for the bundled one, or a recording."""
    snrs_db: Snrs | None = None
    """The SNRs in this noise. The default is those of the condition that is repeated."""

    def repeated(self, condition: Condition) -> Condition:
        if len(name := f"{condition.name}-{self.name}") > _LONGEST_NAME:
            raise ValueError(f"the condition {name!r} would have over {_LONGEST_NAME} characters in its name")
        changes = {"name": name, "masker": self.masker, "snrs_db": self.snrs_db or condition.snrs_db}
        return condition.model_copy(update=changes | {"algorithm": condition.algorithm_name, "results": None})


def crossed(conditions: Sequence[Condition], noises: Sequence[ExtraNoise]) -> list[Condition]:
    """The conditions, followed by their repeats in each extra noise."""
    if not (plain := [each for each in conditions if each.masker is None]):
        raise ValueError("`extra_noises` has nothing to repeat, as every condition has a masker of its own")
    if (count := len(conditions) + len(plain) * len(noises)) > MOST_CONDITIONS:
        raise ValueError(f"`extra_noises` would make {count} conditions, and the limit is {MOST_CONDITIONS}")
    return [*conditions, *(noise.repeated(each) for noise in noises for each in plain)]


def processing_names(conditions: Sequence[Condition]) -> dict[Processing, str]:
    """A different name for each processing. Where two would read alike, a condition's name is added."""
    firsts = {each.processing: each for each in reversed(conditions)}
    labels = {processing: _label(each) for processing, each in firsts.items()}
    return {
        processing: label + f" ({firsts[processing].name})" * ([*labels.values()].count(label) > 1)
        for processing, label in labels.items()
    }


def _label(condition: Condition) -> str:
    parts = [
        condition.algorithm_name,
        condition.ear and (condition.preset or "audiogram"),
        condition.attenuation_db and f"{condition.attenuation_db:g} dB quieter",
    ]
    return ", ".join(part for part in parts if part) or "unprocessed"
