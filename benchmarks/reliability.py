"""Whether the split-half reliability is the true one, with fixed and with adaptive SNRs.

    OPENBLAS_NUM_THREADS=1 python benchmarks/reliability.py

The true reliability is the squared correlation between the listeners' true SRTs and the mixed model's.
"""

import numpy as np

from gesilab.analysis.mixed.fit import Names, fit_model
from gesilab.analysis.population import StatedPopulation
from gesilab.analysis.reliability import split_half
from gesilab.analysis.trials import TRIAL
from gesilab.design.procedures.tracks import Crowd, Tracks
from gesilab.design.settings import PAPER_CONDITIONS, Design, StudySettings

N_STUDIES, N_LISTENERS = 40, 60
QUICK = StudySettings(
    name="quick",
    design=Design(procedure="adaptive", words_per_cell=25, block_size=25),
    conditions=PAPER_CONDITIONS[:1],
)
WORDS = [f"word {number}" for number in range(QUICK.word_count)]
FIXED_SNRS_DB = (-6, -3, 0, 3, 6)
REFITS_AFTER = (8, 24)  # listeners


def listen(population, srt_db, offsets_db, crowd, random):
    """One listener's trials. Without a crowd, the SNRs are fixed."""
    rows = np.zeros(len(WORDS), TRIAL)
    rows["item"], rows["n_scored"], rows["counted"] = random.permutation(len(WORDS)), 1, True
    tracks = crowd and Tracks.begin(QUICK, [(word, 0) for word in rows["item"]], crowd)
    for number, trial in enumerate(rows):
        trial["snr_db"] = tracks.snrs_db[number] if tracks else FIXED_SNRS_DB[number % len(FIXED_SNRS_DB)]
        right = random.random() < population.chance_right(trial["snr_db"], srt_db, offsets_db[trial["item"]])
        trial["n_correct"], tracks = right, tracks and tracks.after(QUICK, right)
    return rows


def table_of(by_listener):
    count = len(by_listener)
    names = Names([*map(str, range(count))], ["unprocessed"], WORDS)
    return np.concatenate(by_listener), np.repeat(np.arange(count), len(WORDS)), names


def measure(population, is_adaptive, random):
    true_db = population.draw_srts_db(random, N_LISTENERS)[:, 0]
    offsets_db = population.draw_offsets_db(random, len(WORDS))
    by_listener, crowd = [], Crowd.unknown(QUICK) if is_adaptive else None
    for srt_db in true_db:
        if crowd and len(by_listener) in REFITS_AFTER:
            crowd = Crowd.fitted(QUICK, WORDS, fit_model(*table_of(by_listener)))
        by_listener.append(listen(population, srt_db, offsets_db, crowd, random))
    model = fit_model(*table_of(by_listener))
    pairs = [(own.srt.value_db, true_db[int(own.listener)]) for own in model.listeners if not own.srt.reason]
    true = np.corrcoef(np.transpose(pairs))[0, 1] ** 2 if population.between_db else 0
    found = split_half(*table_of(by_listener), model)
    return true, found.reliability, found.correlation


if __name__ == "__main__":
    random = np.random.default_rng(0)
    print("| SNRs | SD of listeners, dB | True reliability | Split-half | r of the halves |")
    print("|---" * 5 + "|")
    for name, is_adaptive in (("Fixed", False), ("Adaptive", True)):
        for between_db in (0, 1, 2):
            population = StatedPopulation({"unprocessed": 0}, between_db, within_db=0)
            means = np.mean([measure(population, is_adaptive, random) for _ in range(N_STUDIES)], axis=0)
            print(f"| {name} | {between_db} |", *(f"{mean:z.2f} |" for mean in means), flush=True)
