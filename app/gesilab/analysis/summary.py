"""A finished listener's own results, which depend on no other listener."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from gesilab.analysis.psychometric import SrtFit
from gesilab.analysis.quality.flags import Flag

# One record for each test word, in the order heard. Conditions and SNRs are indices into the study's.
TRIAL = np.dtype(
    [
        ("word", "<u2"),
        ("condition", "u1"),
        ("snr", "u1"),
        ("sitting", "<u4"),
        ("heard_once", "?"),
        ("correct", "?"),
        ("partial", "<f4"),
    ]
)


class Listening(NamedTuple):
    """How one sitting's words were heard."""

    sitting: int
    pip_mean: float
    level_db_spl: int  # of the speech: as calibrated, or else as presumed


@dataclass(frozen=True)
class Summary:
    """Over several sittings, `pip_mean` and `rho` are means weighted by the words in each.

    Attributes:
        word_correct_pct: Among the words that were played once. None if there are none.
        srts: By condition, in the study's order.
    """

    pip_mean: float
    rho: float
    word_correct_pct: float | None
    srts: dict[str, SrtFit]
    flags: list[Flag]
    sittings: list[Listening]

    def to_json(self) -> str:
        return json.dumps(vars(self) | {"srts": {name: vars(fit) for name, fit in self.srts.items()}})

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        fields["srts"] = {name: _srt_fit(fit) for name, fit in fields["srts"].items()}
        fields["flags"] = [Flag(*flag) for flag in fields["flags"]]
        fields["sittings"] = [Listening(*sitting) for sitting in fields["sittings"]]
        return cls(**fields)


def _srt_fit(stored: dict[str, Any]) -> SrtFit:
    fields: dict[str, Any] = {name: tuple(x) if isinstance(x, list) else x for name, x in stored.items()}
    return SrtFit(**fields)
