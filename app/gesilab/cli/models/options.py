"""The options that `gesilab gesi` and `gesilab whis` share, and the listener that they describe."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gesilab.cli.models.table import Format

if TYPE_CHECKING:
    from gesilab.auditory.listener import Listener

HEARING, RESULTS = "Hearing", "Results"  # headings in --help
PRESETS = "normal, 60yr, 60yr-female, 70yr, 70yr-female or 80yr"

Audiogram = Annotated[
    str | None,
    typer.Option(
        help="In place of a preset: seven levels in dB HL from 125 to 8000 Hz (10,10,15,20,35,50,60), "
        "or Hz:level pairs (500:15,3000:55,4000:30). Write nan for a level that was not measured.",
        metavar="LEVELS",
        rich_help_panel=HEARING,
    ),
]
CompressionHealth = Annotated[
    float | None,
    typer.Option(
        help="How much cochlear compression is left, from 0 to 1.",
        show_default="0.5; 1 for normal",
        rich_help_panel=HEARING,
    ),
]
TableFormat = Annotated[
    Format | None,
    typer.Option("--format", help="The table's format.", show_default="csv", rich_help_panel=RESULTS),
]
TablePath = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", help="Write the table to this .csv or .json file.", rich_help_panel=RESULTS
    ),
]
Jobs = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="How many files to work on at once.", show_default="one per core"),
]


def chosen_listener(
    preset: str | None, audiogram: str | None, default: str, **changes: float | None
) -> "Listener":
    """The preset, the audiogram or else the `default` preset, with those `changes` that are not None."""
    from gesilab.auditory.listener import Listener

    if audiogram is None:
        listener = Listener.preset(default if preset is None else preset)
    elif preset is None:
        listener = Listener(_levels(audiogram))
    else:
        raise ValueError("give --listener or --audiogram, not both")
    given: dict[str, Any] = {name: value for name, value in changes.items() if value is not None}
    return replace(listener, **given)


def _levels(text: str) -> list[float] | dict[float, float]:
    items = text.replace(",", " ").split()
    try:
        if ":" not in text:
            return [float(item) for item in items]
        levels = {float(frequency): float(level) for frequency, level in (item.split(":") for item in items)}
    except ValueError:
        raise ValueError(
            f"--audiogram must be like 10,10,15,20,35,50,60 or 500:15,1000:20,4000:50, not {text!r}"
        ) from None
    if len(levels) < len(items):
        raise ValueError(f"--audiogram gives a frequency twice: {text}")
    return levels
