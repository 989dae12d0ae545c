"""How fast results come, for 200 and for 2,000 listeners of 400 words each. Needs Linux, for /proc.

    python -m benchmarks.analysis [LISTENERS ...]

Each size runs in a process and a data folder of its own, so the reanalysis starts with nothing cached.
"""

import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import numpy as np

from benchmarks import crowd
from gesilab.services import accounts
from gesilab.services.jobs import queue
from gesilab.settings import Settings
from gesilab.store.store import Store
from tests.support.server import Server
from tests.support.visitor import Visitor

PASSWORD = "only for this benchmark"


def main(count):
    with tempfile.TemporaryDirectory() as folder:
        store = Store.open(Settings(data=Path(folder), database_url=None))
        study = crowd.add_study(store)
        crowd.add_finishers(store, study, count)
        print(f"{count:,} listeners, {count * study.settings.word_count:,} trials")
        with timed("Reanalysis: rescoring, SRTs, predictions and errors"):
            crowd.analyse(store, study)
        with store.database.writing() as connection:
            queue.request(connection, study.id, queue.Kind.listener_results, [1])
        with timed("One more finisher: their SRTs, then everyone's predictions"):
            crowd.run_jobs(store)

        accounts.add_user(store, "reader", PASSWORD, "analyst")
        with Server(store.settings, "serve", "--workers", "0") as server:
            serve(store, server)


def serve(store, server):
    client = httpx2.Client(base_url=server.url, follow_redirects=True, timeout=600)
    client.post("/sign-in", data={"name": "reader", "password": PASSWORD}).raise_for_status()
    for name, path in [
        ("Results page", "results"),
        ("Its heaviest figure", "results/figures/predicted-gesi.svg"),
    ]:
        seconds = [
            client.get(f"/studies/crowd/{path}").raise_for_status().elapsed.total_seconds() for _ in range(4)
        ]
        print(f"  {name}: {np.median(seconds[1:]):.2f} s ({seconds[0]:.2f} s the first time)")

    def export():
        with client.stream("GET", "/api/studies/crowd/export/trials.csv") as response:
            return sum(chunk.count(b"\n") for chunk in response.raise_for_status().iter_bytes()) - 1

    with watched(server.process.pid) as used:
        started, rows = time.perf_counter(), export()
        seconds = time.perf_counter() - started
    print(
        f"  Export of {rows:,} trials: {seconds:.1f} s. Its process took {used['cpu_s']:.1f} s of CPU and "
        f"{used['peak_mb']:.0f} MB"
    )
    print(f"  The server took {used['server_cpu_s']:.2f} s of CPU and grew by {used['server_mb']:.0f} MB")
    visitor = Visitor(httpx2.Client(base_url=server.url, follow_redirects=True), store).begin("crowd")
    print(f"  A listener's answer, alone: {latency(visitor, lambda: time.sleep(seconds), seconds)}")
    print(f"  A listener's answer, during that export: {latency(visitor, export, seconds)}")


def latency(visitor, meanwhile, expected_s):
    background, waits_ms = threading.Thread(target=meanwhile), []
    background.start()
    while background.is_alive() and len(waits_ms) < 200:
        waits_ms.append(1000 * visitor.answer().raise_for_status().elapsed.total_seconds())
        time.sleep(expected_s / 200)
    background.join()
    return "median {:.1f} ms, 95th percentile {:.1f} ms".format(*np.percentile(waits_ms, [50, 95]))


@contextmanager
def timed(what):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"  {what}: {time.perf_counter() - wall:.1f} s ({time.process_time() - cpu:.1f} s of CPU)")


@contextmanager
def watched(server):
    """What the server, and the process that it has forked for a request, use while the block runs."""
    used, done, (cpu_s, size_mb) = (
        {"cpu_s": 0, "peak_mb": 0, "server_mb": 0},
        threading.Event(),
        usage(server),
    )

    def watch():
        while not done.wait(0.05):
            used["server_mb"] = max(used["server_mb"], usage(server)[1] - size_mb)
            with suppress(OSError):  # it has just ended
                for child in (each for helper in children(server) for each in children(helper)):
                    used["cpu_s"], used["peak_mb"] = np.maximum(
                        usage(child), (used["cpu_s"], used["peak_mb"])
                    )

    watcher = threading.Thread(target=watch)
    watcher.start()
    yield used
    done.set()
    watcher.join()
    used["server_cpu_s"] = usage(server)[0] - cpu_s


def children(pid):
    return [
        child for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()
    ]


def usage(pid):
    """Seconds of CPU, and resident megabytes."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    ticks, pages = int(fields[11]) + int(fields[12]), int(fields[21])
    return ticks / os.sysconf("SC_CLK_TCK"), pages * os.sysconf("SC_PAGE_SIZE") / 1e6


if __name__ == "__main__":
    sizes = sys.argv[1:] or ["200", "2000"]
    if len(sizes) == 1:
        main(int(sizes[0]))
    else:
        for size in sizes:
            subprocess.run([sys.executable, "-m", "benchmarks.analysis", size], check=True)
