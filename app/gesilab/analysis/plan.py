"""The choices that the analysis of a group follows."""

from dataclasses import dataclass, field

from gesilab.analysis.cells import Setting
from gesilab.analysis.crossing import Roles
from gesilab.analysis.prediction.rho import RhoLine
from gesilab.analysis.task import TYPED_WORDS, Answering


@dataclass(frozen=True)
class Plan:
    """The choices that an analysis follows. docs/settings.md explains those that a study can set.

    Attributes:
        measures: By metric, the name of what was measured (see `Findings`).
        fit_conditions, fit_setting, fit_listeners: The part of the data that the sigmoid is fitted on.
        sigmoid_from: The name of another study whose sigmoids are used in place of this one's.
        adaptive: Whether the SNRs followed the answers, which biases the scores at each SNR.
        roles: Each condition's noise and reference, if the conditions cross.
        stated_rho: The ρ of listeners with an audiogram.
    """

    rho_line: RhoLine
    gesi_version: str
    measures: dict[str, str]
    fit_conditions: list[str]
    fit_setting: Setting = "all"
    fit_listeners: int | None = None
    fit_rho_line: bool = False
    sigmoid_from: str | None = None
    adaptive: bool = False
    stated_rho: float = 0.55
    roles: Roles = field(default_factory=dict)
    answering: Answering = TYPED_WORDS
