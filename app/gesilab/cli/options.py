"""Options that several commands share."""

import os
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from gesilab.design.settings import StudySettings
    from gesilab.design.study import Study
    from gesilab.settings import Settings
    from gesilab.store.store import Store

WORKERS = min(os.cpu_count() or 1, 4)

Data = Annotated[
    Path | None,
    typer.Option(help="The folder that holds all state.", envvar="GESILAB_DATA", show_default="gesilab-data"),
]
StudyName = Annotated[str, typer.Argument(metavar="STUDY", help="The study's name.")]
Srts = Annotated[
    str | None,
    typer.Option(metavar="DB,DB,...", help="The SRT of each condition in dB, in the study's order."),
]


def given(**options: Any) -> dict[str, Any]:
    """The options that were given, so that the others keep their defaults."""
    return {name: value for name, value in options.items() if value is not None}


def srts_by_condition(srts: str, settings: "StudySettings") -> dict[str, float]:
    names = [condition.name for condition in settings.conditions]
    try:
        return dict(zip(names, map(float, srts.replace("−", "-").split(",")), strict=True))
    except ValueError:
        raise ValueError(
            f"--srts takes one number for each condition ({', '.join(names)}), with commas between the "
            f"numbers and a point before any decimals, not {srts!r}."
        ) from None


def _settings(data: Path | None) -> "Settings":
    from gesilab.settings import Settings

    return Settings(data=data) if data else Settings()


def has_data(data: Path | None) -> bool:
    """Whether gesilab has stored anything in this folder."""
    settings = _settings(data)
    return (settings.data if settings.database_url else settings.sqlite_file).exists()


def open_store(data: Path | None, create: bool = True, restoring: bool = False) -> "Store":
    """Without `create`, a mistyped folder is an error and not a new, empty installation."""
    from gesilab.store.store import Store

    if sys.platform == "win32":
        raise ValueError("Studies run on Linux or macOS. On Windows, run this command in WSL or Docker.")
    settings = _settings(data)
    if not create and not has_data(data):
        raise ValueError(
            f"There is no gesilab data in {settings.data}. Name the folder with --data, and set "
            "GESILAB_DATABASE_URL if its database is in PostgreSQL."
        )
    return Store.open(settings, restoring)


def open_study(data: Path | None, name: str) -> tuple["Store", "Study"]:
    """Whoever can run a command may know the studies' names, unlike a stranger on the web."""
    from gesilab.errors import NotFound
    from gesilab.services import studies

    store = open_store(data, create=False)
    try:
        return store, studies.by_name(store, name)
    except NotFound as error:
        names = ", ".join(studies.names(store))
        known = f"The studies are {names}." if names else "There are no studies yet."
        raise NotFound(f"{error} {known}", error.code) from error


def command_line(data: Path | None, *words: str) -> str:
    """A command to suggest, on the same data as the one that is running."""
    return shlex.join(["gesilab", *words, *(["--data", str(data)] if data else [])])
