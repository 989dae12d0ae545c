"""Running a model on many files: on every core, behind a progress bar, and past any bad file."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial

import typer
from rich.console import Console
from rich.progress import track

from gesilab.cli.models.files import Task
from gesilab.cli.models.table import Table

Job = Callable[[Task], float | None]
_Outcome = tuple[float | None, str | None]  # the job's value, or why there is none


def run_all(job: Job, tasks: Sequence[Task], table: Table, processes: int | None) -> None:
    """Write a row for every task. If any failed, say why and exit with status 1."""
    console = Console(stderr=True)
    quiet = len(tasks) == 1 or not console.is_terminal
    outcomes = _outcomes(job, tasks, processes)
    shown = track(outcomes, f"{len(tasks)} files", len(tasks), console=console, transient=True, disable=quiet)
    results = [
        ((str(task.first), str(task.second), value), error)
        for task, (value, error) in zip(tasks, shown, strict=True)
    ]
    errors = [error for _, error in results if error]
    if len(errors) < len(tasks):
        table.write(results)
    for error in dict.fromkeys(errors):
        typer.echo(f"Error: {error}", err=True)
    if errors:
        if len(tasks) > 1:
            typer.echo(f"{len(errors)} of {len(tasks)} files failed.", err=True)
        raise typer.Exit(1)


def _outcomes(job: Job, tasks: Sequence[Task], processes: int | None) -> Iterator[_Outcome]:
    attempt = partial(_attempt, job)
    if len(tasks) == 1 or processes == 1:
        yield from map(attempt, tasks)
        return
    end_quietly_on_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), end_quietly_on_ctrl_c)
    try:
        yield from pool.map(attempt, tasks)
    except BrokenProcessPool as error:
        raise OSError("a process was killed, perhaps for lack of memory; try fewer --jobs") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _attempt(job: Job, task: Task) -> _Outcome:
    if task.refusal:
        return None, task.refusal
    try:
        return job(task), None
    except (ValueError, OSError) as error:
        return None, str(error)
