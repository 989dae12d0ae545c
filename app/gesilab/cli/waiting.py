"""Waiting for a study's jobs, with or without a server."""

import time
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from gesilab.cli.errors import noting_interruption
from gesilab.cli.options import WORKERS, command_line

if TYPE_CHECKING:
    from gesilab.design.study import Study
    from gesilab.services.jobs.queue import Kind
    from gesilab.store.store import Store


def see_through(
    store: "Store", study: "Study", kinds: Collection["Kind"], doing: str, data: Path | None
) -> None:
    """Work until these jobs are done; and all the study's others, if no other worker is there to do them."""
    from rich.console import Console
    from rich.progress import Progress

    from gesilab import worker
    from gesilab.services.jobs import backlog
    from gesilab.services.jobs.queue import Kind

    awaited = kinds if workers_are_running(store) else list(Kind)
    if total := backlog.count_pending(store, study, awaited):
        with (
            noting_interruption(f"The jobs stay queued, and `{command_line(data, 'serve')}` does the rest."),
            worker.running(store, WORKERS),
            Progress(console=Console(stderr=True), transient=True) as bar,
        ):
            task = bar.add_task(doing, total=total)
            while left := backlog.count_pending(store, study, awaited):
                bar.update(task, completed=max(total - left, 0))
                time.sleep(0.1)
    if errors := backlog.failures(store, study, kinds):
        raise ValueError("\n".join(errors))


def workers_are_running(store: "Store") -> bool:
    from gesilab.services.jobs import queue

    with store.database.reading() as connection:
        return queue.live_workers(connection) > 0
