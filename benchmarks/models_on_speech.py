"""How reliably GESI finds a delay, and how far DIO moves its index, on your own words and noise.

python -m benchmarks.models_on_speech FOLDER_OF_WORDS NOISE_FILE...
"""

import sys
from pathlib import Path

import numpy as np

import gesilab
from gesilab.auditory.latency import DelayFinder
from gesilab.auditory.signals import excerpt, resample
from gesilab.sound.files import read_audio

RATE_HZ, LAG = 16_000, 160
GENERATOR = np.random.default_rng(0)


def read(path):
    samples, rate_hz = read_audio(path)
    return resample(samples[:, 0], rate_hz, RATE_HZ).astype(np.float32)


def noise_for(word, masker, snr_db):
    start = GENERATOR.integers(len(masker) - len(word))
    noise = masker[start : start + len(word)]
    return noise * (word.std() / noise.std()) * 10 ** (-snr_db / 20)


def delays(words, maskers):
    for snr_db in 0, -5, -10, -15, -20:
        tests = [(word, word + noise_for(word, each, snr_db)) for word in words for each in maskers]
        lags = np.array(
            [DelayFinder(x, RATE_HZ).clear_delay(excerpt(y, -LAG, len(y) - LAG)) for x, y in tests]
        )
        right, missed = np.sum(np.abs(lags - LAG) <= 1), np.sum(lags == 0)
        print(f"10 ms at {snr_db} dB: {right} found, {missed} left, {len(lags) - right - missed} wrong")
    alone = [(word, noise_for(word, each, 0)) for word in words for each in maskers for _ in range(10)]
    invented = sum(bool(DelayFinder(x, RATE_HZ).clear_delay(y, RATE_HZ // 1000)) for x, y in alone)
    print(f"Noise alone: a delay in {invented} of {len(alone)}")


def pitch_trackers(words, masker):
    for version in "2023", "2025":
        differences = []
        for word in words:
            harvest, dio = (
                gesilab.Reference(word, RATE_HZ, version=version, pitch=p) for p in ("harvest", "dio")
            )
            tests = [word + noise_for(word, masker, snr_db) for snr_db in (-5, 0, 5, 10)]
            differences += [dio.compare(test).d - harvest.compare(test).d for test in tests]
        mean, rms, worst = (
            np.mean(differences),
            np.sqrt(np.mean(np.square(differences))),
            max(differences, key=abs),
        )
        print(f"DIO minus Harvest, version {version}: mean {mean:.4f}, RMS {rms:.4f}, worst {worst:.4f}")


if __name__ == "__main__":
    folder, *noises = map(Path, sys.argv[1:])
    words, maskers = [read(path) for path in sorted(folder.iterdir())], [read(path) for path in noises]
    delays(words, [*maskers, GENERATOR.standard_normal(15 * RATE_HZ, np.float32)])
    pitch_trackers(words, maskers[0])
