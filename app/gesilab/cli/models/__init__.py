"""`gesilab gesi` and `gesilab whis`: the auditory models on files and folders."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gesilab.cli.errors import reported
from gesilab.cli.models.table import Format, Table

if TYPE_CHECKING:
    from gesilab.auditory.listener import Listener

_HEARING, _RESULTS = "Hearing", "Results"
_PRESETS = "normal, 60yr, 60yr-female, 70yr, 70yr-female or 80yr"

Audiogram = Annotated[
    str | None,
    typer.Option(
        help="In place of a preset: seven levels in dB HL from 125 to 8000 Hz (10,10,15,20,35,50,60), "
        "or Hz:level pairs (500:15,1000:20,4000:50).",
        metavar="LEVELS",
        rich_help_panel=_HEARING,
    ),
]
CompressionHealth = Annotated[
    float | None,
    typer.Option(help="From 0 to 1.", show_default="0.5; 1 for normal", rich_help_panel=_HEARING),
]
TableFormat = Annotated[
    Format | None,
    typer.Option("--format", help="Of the table.", show_default="csv", rich_help_panel=_RESULTS),
]
TablePath = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", help="Write the table to this .csv or .json file.", rich_help_panel=_RESULTS
    ),
]
Plot = Annotated[
    Path | None,
    typer.Option(
        help="Draw a picture in this .png, .svg or .pdf file, or one for each sound in this folder.",
        rich_help_panel=_RESULTS,
    ),
]
Jobs = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Files at a time.", show_default="one per core")
]


def gesi(
    reference: Annotated[Path, typer.Argument(metavar="REF", help="Clean speech: a file or a folder.")],
    test: Annotated[Path, typer.Argument(metavar="TEST", help="What is heard: a file or a folder.")],
    rho: Annotated[float, typer.Option(help="From 0 to 1. Higher punishes a quiet test more.")] = 0.55,
    level: Annotated[float, typer.Option(help="Of each reference, in dB SPL.")] = 65,
    version: Annotated[str, typer.Option(help="2023 or 2025.")] = "2023",
    no_floor: Annotated[
        bool, typer.Option("--no-noise-floor", help="Leave out the threshold of hearing.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Of the noise floor.")] = 0,
    listener: Annotated[
        str | None, typer.Option(help=f"{_PRESETS}.", show_default="normal", rich_help_panel=_HEARING)
    ] = None,
    audiogram: Audiogram = None,
    compression_health: CompressionHealth = None,
    tmtf_cutoff: Annotated[
        float | None, typer.Option(help="In Hz; version 2025.", show_default="128", rich_help_panel=_HEARING)
    ] = None,
    tmtf_depth: Annotated[
        float | None, typer.Option(help="In dB; version 2025.", show_default="-23", rich_help_panel=_HEARING)
    ] = None,
    table_format: TableFormat = None,
    output: TablePath = None,
    plot: Plot = None,
    jobs: Jobs = None,
) -> None:
    """Score the intelligibility of speech against its clean reference.

    Reads mono WAV, FLAC, AIFF, Ogg and MP3. Files in two folders are paired by name.
    """
    from gesilab.auditory.checks import checked_level, checked_rho
    from gesilab.auditory.versions import checked_version
    from gesilab.cli.models.batch import run_all
    from gesilab.cli.models.files import gesi_tasks, unpaired_references
    from gesilab.cli.models.jobs import GesiSettings, score

    with reported():
        if not checked_version(version).uses_tmtf and (tmtf_cutoff, tmtf_depth) != (None, None):
            raise ValueError(f"version {version} takes no account of the TMTF; add --version 2025")
        hearing = _listener(
            listener,
            audiogram,
            "normal",
            compression_health=compression_health,
            tmtf_cutoff_hz=tmtf_cutoff,
            tmtf_depth_db=tmtf_depth,
        )
        settings = GesiSettings(version, checked_rho(rho), checked_level(level), not no_floor, seed)
        table = Table(("reference", "test", "d"), vars(settings) | vars(hearing), table_format, output)
        tasks = gesi_tasks(reference, test, plot)
        for path in unpaired_references(reference, test):
            typer.echo(f"Note: {path} has no test file of that name in {test}", err=True)
        run_all(partial(score, settings, hearing), tasks, table, jobs)


def whis(
    source: Annotated[Path, typer.Argument(metavar="IN", help="A mono or stereo file, or a folder.")],
    target: Annotated[Path, typer.Argument(metavar="OUT", help="A .wav, .flac or .aiff file, or a folder.")],
    level: Annotated[float, typer.Option(help="Of each input (its louder ear), in dB SPL.")] = 65,
    listener: Annotated[
        str | None, typer.Option(help=f"{_PRESETS}.", show_default="70yr", rich_help_panel=_HEARING)
    ] = None,
    audiogram: Audiogram = None,
    compression_health: CompressionHealth = None,
    table_format: TableFormat = None,
    output: TablePath = None,
    plot: Plot = None,
    jobs: Jobs = None,
) -> None:
    """Simulate a hearing loss in recordings.

    Reads WAV, FLAC, AIFF, Ogg and MP3, and prints a table of what it wrote.
    """
    from gesilab.auditory.checks import checked_level
    from gesilab.cli.models.batch import run_all
    from gesilab.cli.models.files import whis_tasks
    from gesilab.cli.models.jobs import simulate

    with reported():
        hearing = _listener(listener, audiogram, "70yr", compression_health=compression_health)
        settings = {
            "level_db_spl": checked_level(level),
            "audiogram": hearing.audiogram,
            "compression_health": hearing.compression_health,
        }
        table = Table(("input", "output", "output_level_db_spl"), settings, table_format, output)
        run_all(partial(simulate, level, hearing), whis_tasks(source, target, plot), table, jobs)


def _listener(preset: str | None, audiogram: str | None, default: str, **changes: float | None) -> "Listener":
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
