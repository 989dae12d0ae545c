"""How closely speech-shaped noise follows the speech, in the mixtures that listeners hear.

python -m benchmarks.speech_shaped [WORDS]    a list of 50 words or more; the default is the bundled one
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from gesilab.design import recipes
from gesilab.design.editing.validation import validated
from gesilab.design.procedures import stimuli
from gesilab.design.study import Study
from gesilab.services.authoring.inputs import materials
from gesilab.services.authoring.inputs.mixtures import Mixer
from gesilab.sound.levels import RATE_HZ, gain

CENTRES_HZ = 1000 * 10 ** (np.arange(-11, 13) / 10)  # 80 Hz to 16 kHz
RANGE_DB = 60  # a band that lies further below the strongest holds no speech


def third_octave_errors_db(study, mixer):
    """By centre frequency: the noise's share of its power, over the speech's share of its own."""
    mixtures = dict.fromkeys(recipes.mixture(study, trial) for trial in stimuli.every(study.settings))
    speech = _shares([mixer.speech(key) for key in {each.recording for each in mixtures}])
    noise = _shares([mixer.noise(each) * gain(each.snr_db - each.speech_gain_db) for each in mixtures])
    counts = speech > speech.max() * gain(-RANGE_DB) ** 2
    return dict(zip(CENTRES_HZ[counts].round(), 10 * np.log10(noise / speech)[counts], strict=True))


def _shares(sounds):
    length = 2 ** int(np.ceil(np.log2(max(map(len, sounds)))))
    power = sum(np.abs(np.fft.rfft(sound, length)) ** 2 for sound in sounds)
    from_centre = np.log10(np.fft.rfftfreq(length, 1 / RATE_HZ)[1:] / CENTRES_HZ[:, None])
    bands = (np.abs(from_centre) < 0.05) @ power[1:]
    return bands / bands.sum()


def main(words="bundled"):
    for seed in range(1, 6):
        settings = validated(
            {
                "name": "shaped",
                "seed": seed,
                "speech": {"words": words, "masker": "speech-shaped"},
                "design": {"words_per_cell": 10, "practice_words": 0},
                "conditions": [{"name": "unprocessed"}],
            }
        )
        with tempfile.TemporaryDirectory() as scratch:
            made, files = materials.prepare(settings, Path(), Path(scratch))
            errors_db = third_octave_errors_db(Study(0, settings, made), Mixer(files.__getitem__))
        worst_hz = max(errors_db, key=lambda centre_hz: abs(errors_db[centre_hz]))
        print(
            f"Seed {seed}: of the bands from {min(errors_db):.0f} to {max(errors_db):.0f} Hz, "
            f"the worst is {errors_db[worst_hz]:+.2f} dB at {worst_hz:.0f} Hz"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
