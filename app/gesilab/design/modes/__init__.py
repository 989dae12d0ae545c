"""Response modes: how a listener answers an item, and how that answer is scored.

Each mode is a subclass of `ResponseMode` in a module of its own. The rest of gesilab reaches it as
`study.mode`, and never asks which one it is.
"""

from gesilab.design.items import ModeName
from gesilab.design.modes.base import ResponseMode
from gesilab.design.modes.choices import ChoicesMode
from gesilab.design.modes.sentence import SentenceMode
from gesilab.design.modes.word import WordMode

__all__ = ["MODES", "ResponseMode"]

MODES: dict[ModeName, type[ResponseMode]] = {
    "word": WordMode,
    "sentence": SentenceMode,
    "choices": ChoicesMode,
}
