"""The [analysis] section of a study's settings. None of it changes what listeners hear."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from gesilab.analysis.quality.flags import FlagName
from gesilab.design.section import Name, OnRequest, Section
from gesilab.sound.pips import PIP_COUNT

MetricName = Literal["stoi", "estoi", "mbstoi", "haspi_v2", "haspi_v1"]


class Analysis(Section):
    gesi_version: Literal["2023", "2025"] = "2023"
    """Which published GESI to predict with."""
    gesi_route: Literal["whis", "impaired_ear"] = "whis"
    """For hearing loss, analyse the WHIS sound with a normal ear, or the mixture with the impaired ear."""
    metrics: tuple[MetricName, ...] = ("stoi", "estoi")
    """Other metrics to compare GESI with. MBSTOI and HASPI need the extra `baselines`."""
    rho_at_15_pips: float = Field(default=0.5, ge=0, le=1)
    """ρ for a listener who hears all 15 pips."""
    rho_per_pip: float = Field(default=0.02, ge=-0.1, le=0.1)
    """How much ρ rises with each pip that is not heard."""
    fit_rho_line: bool = False
    """Also report the two ρ values above that fit best, with their cross-validated error."""
    rho_without_pips: float = Field(default=0.55, ge=0, le=1)
    """The ρ of listeners with an audiogram, and everyone's if the design has no tone pips."""
    fit_conditions: tuple[Name, ...] = ()
    """Fit the sigmoid on these conditions. Without any: on `unprocessed` or else the first, in each noise."""
    fit_setting: Literal["all", "laboratory", "remote"] = "all"
    """Fit the sigmoid on the listeners of this setting."""
    fit_listeners: int | None = Field(default=None, ge=5)
    """Fit the sigmoid on this many listeners, the first to finish. The default is all."""
    sigmoid_from: Name | None = None
    """Predict with the sigmoid that was fitted in this other study."""
    fewest_pips: float = Field(default=9, ge=0, le=PIP_COUNT)
    """Flag a mean pip count under this."""
    most_pips: float = Field(default=13, ge=0, le=PIP_COUNT)
    """Flag a mean pip count over this."""
    exclude_flagged: Annotated[tuple[FlagName, ...], OnRequest("choices", only_choices=("at_chance",))] = ()
    """Keep listeners with any of these flags out of the analysis."""

    @model_validator(mode="after")
    def _pips_in_order(self) -> Self:
        if self.fewest_pips > self.most_pips:
            raise ValueError("`fewest_pips` must not exceed `most_pips`")
        return self
