"""Babble, and words in it."""

from collections.abc import Iterator, Sequence

import numpy as np

from gesilab.sound.levels import SPEECH_DB, Samples, faded, frames, gain, peak_db, rms_db
from gesilab.sound.speech import SPAN

_FADE_S = 0.02


def babble(speech: Sequence[Samples], seed: int, tracks: int = 32, seconds: float = 300.0) -> Samples:
    """The sum of tracks of randomly chosen recordings joined end to end, at the speech level."""
    random = np.random.default_rng(seed)
    total = np.zeros(frames(seconds))
    for _ in range(tracks):
        piece = speech[int(random.integers(len(speech)))]
        piece, start = piece[random.integers(len(piece)) :], 0
        while start < len(total):
            total[start : start + len(piece)] += piece[: len(total) - start]
            start += len(piece)
            piece = speech[int(random.integers(len(speech)))]
    return total * gain(SPEECH_DB - rms_db(total))


def word_stretch(word: Samples, before_s: float) -> slice:
    """Where a trimmed word lies in its mixture."""
    return slice(frames(before_s), frames(before_s) + len(word))


def mix(word: Samples, masker: Samples, snr_db: float, at: float, before_s: float, after_s: float) -> Samples:
    """A trimmed word in noise that is cut from `at` (0 to 1) along the masker.

    The word keeps its level. The SNR is the RMS ratio over the word's span.
    """
    length = frames(before_s) + len(word) + frames(after_s)
    if len(masker) < length:
        raise ValueError("the masker is shorter than the speech with its noise before and after")
    start = int(at * (len(masker) - length))
    noise = masker[start : start + length]
    stretch = word_stretch(word, before_s)
    if not noise[stretch][SPAN].any():
        raise ValueError("the masker has a silent stretch as long as the speech")
    mixture = noise * gain(SPEECH_DB - snr_db - rms_db(noise[stretch][SPAN]))
    mixture[stretch] += word
    return faded(mixture, _FADE_S)


def word_alone(word: Samples, before_s: float, after_s: float) -> Samples:
    """What `mix` returns, without the noise."""
    return faded(np.pad(word, (frames(before_s), frames(after_s))), _FADE_S)


def mixture_level_db(mixture: Samples, word: Samples, before_s: float) -> float:
    """The RMS of a mixture as a whole or over its word's span, whichever is higher."""
    return max(rms_db(mixture), rms_db(mixture[word_stretch(word, before_s)][SPAN]))


def volume_sound(sentence: Samples, masker: Samples, level_db: float) -> Samples:
    """The trimmed sentence at an RMS of `level_db`, to set the volume by.

    Speech has high peaks. Where they would clip, as in studies with very low SNRs, babble carries as much
    of the level as it must.
    """
    for sound in _volume_sounds(sentence, masker, level_db):
        if np.abs(sound).max() < 1:
            break
    return sound


def volume_peak_db(sentence: Samples, masker: Samples, level_db: float) -> float:
    """The lowest peak that `volume_sound` can have at this level."""
    return min(map(peak_db, _volume_sounds(sentence, masker, level_db)))


def _volume_sounds(sentence: Samples, masker: Samples, level_db: float) -> Iterator[Samples]:
    """The sentence alone, and then in more and more noise."""
    for snr_db in (np.inf, 10, 5, 0, -5, -10, -20):
        sound = mix(sentence, masker, snr_db, at=0, before_s=0, after_s=0)
        yield sound * gain(level_db - rms_db(sound))
