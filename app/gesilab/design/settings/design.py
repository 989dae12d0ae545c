"""The [design] section of a study's settings."""

from typing import Literal, Self

from pydantic import Field, model_validator

from gesilab.design.conditions import (
    Snrs,
)
from gesilab.design.section import Section

_HIGHEST_SNR_IN_FIXED_NOISE_DB = 20  # the speech is then at 85 dB SPL
_MOST_FIXED_SNRS = 12
_ADAPTIVE_DEFAULTS = {"snrs_db": tuple(range(-20, 21, 2)), "words_per_cell": 30, "fixed_level": "noise"}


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
