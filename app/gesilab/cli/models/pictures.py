"""Where the pictures of `--plot` are written."""

import re
from dataclasses import replace
from pathlib import Path

from gesilab.cli.models.pairing import Pair

_SUFFIXES = (".png", ".svg", ".pdf")


def of_sound(plot: Path | None, name: Path, one_of_many: bool) -> Path | None:
    """The picture of the sound `name`: `plot` itself, or a file in it if it is a folder."""
    if plot is None:
        return None
    if _is_folder(plot):
        return plot / f"{name}.png"
    if one_of_many:
        raise ValueError(f"each sound gets its own picture, so --plot must be a folder, not {plot}")
    return _checked(plot)


def of_pairs(plot: Path | None, pairs: list[Pair], is_folder: bool) -> tuple[list[Pair], Path | None]:
    """The pairs with their pictures, and the picture of the summary if there are several systems."""
    if plot is None:
        return pairs, None
    if len({pair.system for pair in pairs}) == 1:
        one_of_many = is_folder or len(pairs) > 1
        return [replace(pair, picture=of_sound(plot, pair.name, one_of_many)) for pair in pairs], None
    if not _is_folder(plot):
        return pairs, _checked(plot)
    drawn = [replace(pair, picture=plot / _folder_name(pair.system) / f"{pair.name}.png") for pair in pairs]
    return drawn, plot / "summary.png"


def _is_folder(plot: Path) -> bool:
    return plot.is_dir() or not (plot.suffix or plot.exists())


def _checked(plot: Path) -> Path:
    if plot.suffix.lower() not in _SUFFIXES:
        raise ValueError(f"--plot must be a folder or end in one of {', '.join(_SUFFIXES)}, not {plot}")
    return plot


def _folder_name(system: str) -> str:
    """A system's name may be a path or any text, and its pictures must stay inside the folder."""
    return re.sub(r'^\.|[<>:"/\\|?*]', "_", system)
