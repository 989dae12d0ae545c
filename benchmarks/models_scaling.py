"""Time per second of audio and peak memory, from 3 s to 5 minutes. Linux only; takes a minute or two.

python -m benchmarks.models_scaling
"""

import multiprocessing
import re
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import gesilab
from tests.reference.cases import FS, sound

WORKS = ("whis", "2023", "2025", "2025, delayed")
REPEATS = (1, 10, 100)  # of a 3 s sentence


def memory_mb(field):
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6


def run(work, clean, noisy, rounds):
    """The median CPU time of each stage."""
    times = {}

    def timed(stage, call, *arguments):
        start = time.process_time()
        call(*arguments)
        times.setdefault(stage, []).append(time.process_time() - start)

    for _ in range(rounds):
        if work == "whis":
            for _ in range(3):
                timed("whis", gesilab.whis, noisy, FS, gesilab.Listener.preset("80yr"))
        else:
            reference = gesilab.Reference(clean, FS, version=work[:4], pitch="dio")
            timed("first compare", reference.compare, noisy)
            for _ in range(3):
                timed("compare", reference.compare, noisy)
    return {stage: np.median(each) for stage, each in times.items()}


def measure(work, repeats):
    def pair(repeats):
        clean, noisy = (np.tile(sound(name), repeats) for name in ("en_m_sentence", "en_m_sentence_snrp0"))
        return clean, np.pad(noisy, (FS // 10 if "delayed" in work else 0, 0))

    run(work, *pair(1), rounds=1)
    clean, noisy = pair(repeats)
    Path("/proc/self/clear_refs").write_text("5")  # restart the peak from here
    before_mb = memory_mb("VmRSS")
    times = run(work, clean, noisy, rounds=5 if repeats == 1 else 1)
    duration_s = len(clean) / FS
    rates = "; ".join(f"{stage} {1000 * t / duration_s:.1f} ms/s" for stage, t in times.items())
    return f"{work:14} {duration_s:3.0f} s  {rates}; {memory_mb('VmHWM') - before_mb:.0f} MB more at the peak"


def main():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
        for work in WORKS:
            for repeats in REPEATS:
                print(fresh.submit(measure, work, repeats).result(), flush=True)


if __name__ == "__main__":
    main()
