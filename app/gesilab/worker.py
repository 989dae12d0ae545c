"""Worker processes. Each runs one job at a time, at low priority, and exits with its parent.

The jobs themselves are rows in the database. Huey carries a ticket for each one that is due, and the worker
that draws a ticket takes the most urgent job. So a lost ticket loses no work.
"""

import logging
import multiprocessing
import os
import secrets
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess

from huey import Huey, PostgresHuey, SqliteHuey
from huey.serializer import JSONSerializer

from gesilab import logs
from gesilab.services.jobs import queue
from gesilab.settings import Settings
from gesilab.store.store import Store

log = logging.getLogger(__name__)

_TICK_S = 0.2
_HEARTBEAT_S = queue.LEASE_S / 4
_MOST_TICKETS = 200


@contextmanager
def running(settings: Settings, count: int) -> Iterator[None]:
    """Keep `count` workers alive for as long as the block runs."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # each worker has one core
    processes = [_spawn(settings) for _ in range(count)]
    stopping = threading.Event()

    def replace_the_dead() -> None:
        while not stopping.wait(1):
            for index, process in enumerate(processes):
                if not process.is_alive():
                    log.warning("A worker died with exit status %s; starting another", process.exitcode)
                    processes[index] = _spawn(settings)

    supervisor = threading.Thread(target=replace_the_dead, daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()
        for process in processes:
            process.terminate()
        for process in processes:
            process.join(3)
            process.kill()


def _spawn(settings: Settings) -> BaseProcess:
    process = multiprocessing.get_context("spawn").Process(target=_work, args=(settings,), daemon=True)
    process.start()
    return process


def _work(settings: Settings) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    os.nice(10)
    logs.configure()
    _Worker(Store.open(settings)).run()
    os._exit(0)  # without waiting for the job in hand, which has been handed back


class _Worker:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.name = secrets.token_hex(6)
        self.job_ids: list[int] = []
        self.huey = _queue(store)
        self.issue_ticket = self.huey.task(name="next_job")(lambda: self.do_next_job())

    def run(self) -> None:
        self.huey.create_consumer(workers=1, periodic=False, max_delay=0.2).start()
        stopping = threading.Event()
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the consumer has just taken both signals
        signal.signal(signal.SIGTERM, lambda *_: stopping.set())
        parent, heartbeat_due = multiprocessing.parent_process(), 0.0
        while parent and parent.is_alive() and not stopping.is_set():
            try:
                if time.monotonic() > heartbeat_due:
                    queue.keep_alive(self.store, self.name, self.job_ids)
                    heartbeat_due = time.monotonic() + _HEARTBEAT_S
                for _ in range(min(queue.count_due(self.store), _MOST_TICKETS) - self.huey.pending_count()):
                    self.issue_ticket()
            except Exception as error:
                log.warning("The database is out of reach; trying again: %s", _cause(error))
                time.sleep(1)
            time.sleep(_TICK_S)
        queue.leave(self.store, self.name)

    def do_next_job(self) -> None:
        from gesilab.services.jobs import runners  # here, so that the parent process does not load the models

        try:
            if job := queue.claim(self.store, self.name):
                self.job_ids = [job.id]
                runners.run(self.store, job)
        except Exception as error:
            log.warning("A job could not be claimed or settled, and will come again: %s", _cause(error))
        finally:
            self.job_ids = []


def _cause(error: Exception) -> object:
    return getattr(error, "orig", error)


def _queue(store: Store) -> Huey:
    options = {"serializer": JSONSerializer(), "results": False}
    with store.database.alone():  # Huey creates its tables
        if store.settings.database_url:
            url = store.database.engine.url.set(drivername="postgresql")
            return PostgresHuey("gesilab", dsn=url.render_as_string(hide_password=False), **options)
        return SqliteHuey("gesilab", filename=str(store.settings.data / "queue.db"), fsync=False, **options)
