"""Backing up and restoring."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from gesilab.cli.errors import reported
from gesilab.cli.options import Data, open_store

commands = typer.Typer()

_STREAM = Path("-")


@commands.command()
def backup(
    archive: Annotated[
        Path, typer.Argument(metavar="BACKUP.zip", help="A new file, or - for standard output.")
    ],
    data: Data = None,
) -> None:
    """Save all studies, answers, accounts and sounds in one file, also while listeners are at work."""
    from gesilab.services import backups

    with reported():
        store = open_store(data, create=False)
    with reported(), _tidying_up_if_stopped():
        if archive != _STREAM:
            backups.back_up(store, archive)
            typer.echo(f"Saved {archive} ({archive.stat().st_size / 1e6:.1f} MB).")
        elif sys.stdout.isatty():
            raise ValueError("Send the backup to a file with > FILE.zip. With `docker compose exec`, add -T.")
        else:
            backups.back_up_to_stream(store, sys.stdout.buffer)


@commands.command()
def restore(
    archive: Annotated[Path, typer.Argument(metavar="BACKUP.zip", help="A backup, or - for standard input.")],
    data: Data = None,
    recordings_only: Annotated[
        bool, typer.Option("--recordings-only", help="Only put back the recordings that studies have lost.")
    ] = False,
) -> None:
    """Fill a new data folder, and its SQLite or PostgreSQL database, from a backup."""
    from gesilab.services import backups, studies

    source = sys.stdin.buffer if archive == _STREAM else archive
    with reported():
        store = open_store(data, create=not recordings_only, restoring=not recordings_only)
    with reported(), _tidying_up_if_stopped():
        if recordings_only:
            backups.restore_recordings(store, source)
            typer.echo("Every study has all its recordings.")
            return
        backups.restore(store, source)
    typer.echo(f"Restored. Studies: {', '.join(studies.names(store)) or 'none'}.")
    typer.echo(f"From now on, the folder {store.settings.data} opens with this database only.")


@contextmanager
def _tidying_up_if_stopped() -> Iterator[None]:
    """Treat SIGTERM and SIGHUP like Ctrl-C, so that no working copy of the data is left behind."""
    fatal = [each for each in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(each) == signal.SIG_DFL]
    for each in fatal:
        signal.signal(each, signal.default_int_handler)
    try:
        yield
    finally:
        for each in fatal:
            signal.signal(each, signal.SIG_DFL)
