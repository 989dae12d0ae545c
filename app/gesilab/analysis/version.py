"""The version of the analysis. Stored results of any other version are ignored, and made again."""

import hashlib
from collections.abc import Iterator
from typing import get_args, get_type_hints

from gesilab.analysis.cells import Cells
from gesilab.analysis.findings import Findings
from gesilab.analysis.mixed.result import ModelFit
from gesilab.analysis.summary import Summary
from gesilab.analysis.trials import TRIAL

METHOD = 7  # raise this whenever the same answers would give other scores, flags, fits or predictions


def version_of(method: int, *stored_types: object) -> str:
    """A name that changes with the method, and by itself with the fields of any type that is stored."""
    fields = [name for each in stored_types for name in _field_names(each)]
    return hashlib.blake2b(repr((method, fields, TRIAL.descr)).encode(), digest_size=8).hexdigest()


def _field_names(annotation: object) -> Iterator[str]:
    """The fields of a dataclass or named tuple, and those of every such type within it."""
    if hasattr(annotation, "__match_args__"):
        for name, inner in get_type_hints(annotation).items():
            yield name
            yield from _field_names(inner)
    for inner in get_args(annotation):
        yield from _field_names(inner)


VERSION = version_of(METHOD, Summary, Cells, Findings, ModelFit)
