"""Catching a result that was made from the right word in the wrong noise.

Such a result resembles its word, as the right one would. What gives it away is the noise that is left in it.
"""

from collections import defaultdict

from gesilab.design.recipes import Mixture
from gesilab.design.study import Study
from gesilab.services.authoring.inputs import mixtures
from gesilab.services.authoring.inputs.mixtures import Mixer, Source
from gesilab.sound.levels import Samples
from gesilab.sound.processed import CLEAR_TRACE, noise_trace


class NoiseCheck:
    def __init__(self, study: Study, mixer: Mixer) -> None:
        self._mixer, self._stems = mixer, mixtures.file_stems(study)
        self._by_recording = defaultdict(list)
        for source in self._stems:
            if isinstance(source, Mixture):
                self._by_recording[source.recording].append(source)

    def require_own_noise(self, source: Source, result: Samples, file: str) -> None:
        """A result that keeps no trace of any noise passes."""
        if not isinstance(source, Mixture):
            return
        if not (
            others := [each for each in self._by_recording[source.recording] if each.masker != source.masker]
        ):
            return
        trace = noise_trace(result)
        if (own := trace(self._mixer.noise(source))) >= CLEAR_TRACE:
            return
        in_word = noise_trace(self._mixer.without_noise(source))  # babble may hold the very word
        for other in others:
            noise = self._mixer.noise(other)
            if (found := trace(noise)) >= CLEAR_TRACE and found > 2 * max(own, in_word(noise)):
                raise ValueError(f"{file} is in the wrong noise: it was made from {self._stems[other]}.wav")
