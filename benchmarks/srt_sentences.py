"""The coverage of one listener's SRT from sentences, fitted alone. docs/srt.md has the results.

    OPENBLAS_NUM_THREADS=1 python -m benchmarks.srt_sentences

The five keywords of a sentence share a part of their threshold. Their mean curve has a σ of 3 to 6 dB.
"""

import numpy as np

from gesilab import fit_srt
from gesilab.analysis.psychometric import proportion_correct

N_LISTENERS, KEYWORDS = 1000, 5
SNRS_DB = (-6, -3, 0, 3, 6)


def listen(n_sentences, correlation, random):
    """The true SRT, and the SNR and the score of each sentence."""
    true_db, spread_db = random.uniform(-4, 4), random.uniform(3, 6)
    shared = np.sin(correlation * np.pi / 2)
    snr_db = np.resize(SNRS_DB, n_sentences)
    thresholds_db = random.normal(true_db, spread_db * np.sqrt(shared), n_sentences)
    chances = proportion_correct(snr_db, thresholds_db, spread_db * np.sqrt(1 - shared))
    return true_db, snr_db, random.binomial(KEYWORDS, chances)


def judged(listeners, **options):
    fits = [(true_db, fit_srt(*rows, KEYWORDS, **options)) for true_db, *rows in listeners]
    found = [(true_db, fit.srt_db, *fit.ci_db) for true_db, fit in fits if fit.ci_db]
    true_db, srt_db, low_db, high_db = np.transpose(found)
    return (
        f"{np.sqrt(np.mean((srt_db - true_db) ** 2)):.2f}",
        f"{1 - len(found) / len(fits):.1%}",
        f"{np.mean((low_db <= true_db) & (true_db <= high_db)):.1%}",
    )


if __name__ == "__main__":
    random = np.random.default_rng(0)
    print("| Sentences | Correlation | RMS error, dB | No SRT | Coverage | If taken as independent |")
    print("|---" * 6 + "|")
    for n_sentences in (10, 20, 80):
        for correlation in (0, 0.3, 0.6):
            listeners = [listen(n_sentences, correlation, random) for _ in range(N_LISTENERS)]
            columns = (
                n_sentences,
                correlation,
                *judged(listeners, sentences=True),
                judged(listeners, sentences=False)[-1],
            )
            print("|", " | ".join(map(str, columns)), "|", flush=True)
