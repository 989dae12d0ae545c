"""The speed of GESI and WHIS beside their peers: one core, warm, taking turns in the same run.

    python -m benchmarks.models

docs/metrics.md says how to install pyclarity. Without it, `--estoi-only` compares with pystoi alone.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the peers, and before NumPy loads

import argparse
import logging
import time
from functools import partial

import numpy as np
from pystoi import stoi

import gesilab
from gesilab.auditory.signals import resample
from tests.reference.cases import FS, sound

OLD = gesilab.Listener.preset("80yr")


def speech():
    """Clean and noisy speech, by its description."""
    clean, noisy = sound("en_m_sentence"), sound("en_m_sentence_snrp0")
    return {
        "0.5 s of a sentence": (clean[FS // 2 : FS], noisy[FS // 2 : FS]),
        "English word, woman": (sound("en_f_biscuit"), sound("en_f_biscuit_snrp3")),
        "English word, man": (sound("en_m_shoulder"), sound("en_m_shoulder_snrm3")),
        "Japanese word": (sound("ja_f_sakamichi"), sound("ja_f_sakamichi_snrp9")),
        "1.5 s of a sentence": (clean[: 3 * FS // 2], noisy[: 3 * FS // 2]),
        "Sentence": (clean, noisy),
    }


def median_ms(calls, rounds):
    """Each call's median CPU time, after one call to warm up."""
    times = {name: [] for name in calls}
    for _ in range(rounds + 1):
        for name, call in calls.items():
            start = time.process_time()
            call()
            times[name].append(time.process_time() - start)
    return {name: 1000 * np.median(each[1:]) for name, each in times.items()}


def beside_estoi(clean, noisy, rate_hz):
    clean, noisy = (resample(each, FS, rate_hz) for each in (clean, noisy))
    old, new = (gesilab.Reference(clean, rate_hz, version=version) for version in ("2023", "2025"))
    delayed = np.pad(noisy, (rate_hz // 100, 0))[: len(noisy)]
    calls = {
        "ESTOI": lambda: stoi(clean, noisy, rate_hz, extended=True),
        "compare 2023": lambda: old.compare(noisy),
        "compare 2025": lambda: new.compare(noisy),
        "2025, delayed": lambda: new.compare(delayed),
        "whis": lambda: gesilab.whis(noisy, rate_hz, OLD),
        "gesi with DIO": lambda: gesilab.gesi(clean, noisy, rate_hz, pitch="dio"),
    }
    ms = median_ms(calls, 30) | median_ms({"gesi": lambda: gesilab.gesi(clean, noisy, rate_hz)}, 1)
    estoi_ms = ms.pop("ESTOI")
    return f"ESTOI {estoi_ms:.1f} ms; " + "; ".join(f"{name} {t / estoi_ms:.2f} ×" for name, t in ms.items())


def beside_pyclarity(clean, noisy):
    from clarity.evaluator.haspi import haspi_v2
    from clarity.evaluator.msbg.msbg import Ear
    from clarity.utils.audiogram import Audiogram

    logging.disable(logging.WARNING)  # HASPI says on every call that it interpolates the audiogram
    audiogram = Audiogram(np.array(OLD.audiogram), 125 * 2 ** np.arange(7))
    ear = Ear(equiv_0db_spl=65 - 20 * np.log10(noisy.std()))
    ear.set_audiogram(audiogram)
    at_44k = resample(noisy, FS, 44_100)  # the only rate that MSBG takes
    gain = 1 / clean.std()  # HASPI takes an RMS of 1 as 65 dB SPL
    calls = {
        "MSBG": lambda: ear.process(at_44k),
        "whis": lambda: gesilab.whis(noisy, FS, OLD),
        "HASPI": lambda: haspi_v2(gain * clean, FS, gain * noisy, FS, audiogram),
        "gesi": lambda: gesilab.gesi(clean, noisy, FS, listener=OLD),
    }
    ms = median_ms(calls, 5)
    return "; ".join(
        f"{peer} {ms[peer]:.0f} ms, {ours} {ms[ours]:.1f} ms, {ms[peer] / ms[ours]:.1f} × faster"
        for peer, ours in (("MSBG", "whis"), ("HASPI", "gesi"))
    )


def new_audiogram(clean, noisy):
    generator = np.random.default_rng(len(clean))
    reference = gesilab.Reference(clean, FS)

    def stranger():
        return gesilab.Listener(generator.uniform(0, 60, 7))

    calls = {
        "new compare": lambda: reference.compare(noisy, listener=stranger()),
        "compare": lambda: reference.compare(noisy, listener=OLD),
        "new whis": lambda: gesilab.whis(noisy, FS, stranger()),
        "whis": lambda: gesilab.whis(noisy, FS, OLD),
    }
    ms = median_ms(calls, 20)
    return "; ".join(f"{name} {ms[f'new {name}'] / ms[name]:.1f} warm calls" for name in ("compare", "whis"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--estoi-only", action="store_true")
    sections = {f"Time re ESTOI at {rate} Hz": partial(beside_estoi, rate_hz=rate) for rate in (FS, 16_000)}
    if not parser.parse_args().estoi_only:
        sections["A new audiogram's first call"] = new_audiogram
        sections["Beside pyclarity"] = beside_pyclarity
    for title, measure in sections.items():
        print(title)
        for name, (clean, noisy) in speech().items():
            print(f"  {name:20} {len(clean) / FS:.2f} s  {measure(clean, noisy)}", flush=True)


if __name__ == "__main__":
    main()
