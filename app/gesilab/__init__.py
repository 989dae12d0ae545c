"""Speech-intelligibility experiments and the auditory models behind them.

Names load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gesilab.analysis.psychometric import fit_srt as fit_srt
    from gesilab.auditory.gesi import Reference as Reference
    from gesilab.auditory.gesi import gesi as gesi
    from gesilab.auditory.listener import Listener as Listener
    from gesilab.auditory.result import GesiResult as GesiResult
    from gesilab.auditory.whis import whis as whis
    from gesilab.scoring.sentences import score_sentence as score_sentence
    from gesilab.scoring.words import score_answer as score_answer
    from gesilab.sound.pips import tone_pips as tone_pips
    from gesilab.table_analysis.analyse import analyse as analyse

_HOMES = {
    "GesiResult": "auditory.result",
    "Listener": "auditory.listener",
    "Reference": "auditory.gesi",
    "analyse": "table_analysis.analyse",
    "fit_srt": "analysis.psychometric",
    "gesi": "auditory.gesi",
    "score_answer": "scoring.words",
    "score_sentence": "scoring.sentences",
    "tone_pips": "sound.pips",
    "whis": "auditory.whis",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("gesilab")
    if name not in _HOMES:
        raise AttributeError(f"module 'gesilab' has no attribute {name!r}")
    return getattr(import_module(f"gesilab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
