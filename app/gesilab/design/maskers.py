"""The noises that a study's settings can name."""

import posixpath
from collections import Counter
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Literal, NamedTuple, Self

BABBLE, SPEECH_SHAPED = "babble", "speech-shaped"
BUILT_IN = (BABBLE, SPEECH_SHAPED)  # the values of `masker` that name no file
MOST_NOISES = 6  # a worker holds them all in memory


class Masker(NamedTuple):
    """Two conditions are in the same noise exactly if their maskers are equal."""

    kind: Literal["babble", "speech-shaped", "recording", "own-babble"]
    path: str = ""  # of the recording, or of the speech that the babble is made from

    @classmethod
    def named(cls, setting: str) -> Self:
        """From the value of a setting `masker`."""
        if setting in BUILT_IN:
            return cls("babble" if setting == BABBLE else "speech-shaped")
        return cls("recording", posixpath.normpath(setting.replace("\\", "/")))

    @property
    def summary(self) -> str:
        return {
            "babble": "bundled babble",
            "speech-shaped": "speech-shaped noise",
            "recording": self.path,
            "own-babble": f"babble from {self.path}",
        }[self.kind]


def names(maskers: Iterable[Masker]) -> dict[Masker, str]:
    """A different name for each masker. A recording's is its file's stem, unless another has that too."""
    short = {
        each: PurePosixPath(each.path).stem if each.kind == "recording" else each.kind for each in maskers
    }
    if max(Counter(short.values()).values()) == 1:
        return short
    return {
        each: _with_suffix_or_folder(each.path) if each.kind == "recording" else name
        for each, name in short.items()
    }


def _with_suffix_or_folder(path: str) -> str:
    """A path that cannot be taken for the name of a kind."""
    return path if "." in path or "/" in path else f"./{path}"
