"""Keeping data."""

from pathlib import Path
from typing import Annotated

import typer

from gesilab.cli.errors import reported
from gesilab.cli.options import Data, open_store

commands = typer.Typer()

Archive = Annotated[Path, typer.Argument(metavar="BACKUP.zip")]


@commands.command()
def backup(archive: Archive, data: Data = None) -> None:
    """Save all studies, answers, accounts and sounds in one file, also while listeners are at work."""
    from gesilab.services import backups

    with reported():
        backups.back_up(open_store(data, create=False), archive)
    typer.echo(f"Saved {archive} ({archive.stat().st_size / 1e6:.1f} MB).")


@commands.command()
def restore(archive: Archive, data: Data = None) -> None:
    """Fill a new data folder, and its SQLite or PostgreSQL database, from a backup."""
    from gesilab.services import backups, studies

    with reported():
        store = open_store(data, restoring=True)
        backups.restore(store, archive)
    typer.echo(f"Restored. Studies: {', '.join(studies.names(store)) or 'none'}.")
