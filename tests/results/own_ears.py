"""Laboratory participants with audiograms, and what the library predicts for their ears."""

import io
import math

import numpy as np
import soundfile

import gesilab
from gesilab.services import rendering
from gesilab.services.participation import enrolment
from gesilab.sound import mixing
from gesilab.sound.levels import level_db_spl
from tests.results.support import table
from tests.support.ears import Ears
from tests.support.visitor import Visitor

MILD = {250: 15, 1000: 20, 2000: 30, 4000: 45, 8000: 55}
SEVERE = {250: 50, 1000: 60, 3000: 75, 8000: 90}
# The better of these two depends on the word.
RISING, FALLING = {250: 55, 1000: 40, 4000: 20}, {250: 10, 1000: 20, 4000: 45}


def arrive(client, store, study, participant, **ears):
    query = enrolment.laboratory_query(store, study, participant)
    return Visitor(client, store, Ears(**ears)).begin(**query)


def listen(visitor, n_words=math.inf):
    """For each test word, the recording and the part of the downloaded file that lies over it."""
    heard = []
    while len(heard) < n_words and visitor.go_to("word").view["steps"]:
        clean = rendering.speech(visitor.store, visitor.step.sound.source.recording)
        sent, _ = soundfile.read(io.BytesIO(visitor.sound().content))
        heard.append(
            (clean, sent[mixing.word_stretch(clean, visitor.run.study.settings.design.noise_before_s)])
        )
        visitor.answer()
    return heard


def library_d(heard, db_spl, *ears, rho=0.55):
    """Words × ears, from the public function."""
    return np.array(
        [
            [
                gesilab.gesi(clean, sent, 48000, rho, gesilab.Listener(ear), level_db_spl(clean, db_spl)).d
                for ear in ears
            ]
            for clean, sent in heard
        ]
    )


def predicted_d(store, study, visitor):
    """In the order heard. Each cell has one word."""
    trials = table(store, study, "trials").query(f"listener == '{visitor.run.listener.pseudonym}'")
    cells = table(store, study, "predictions")[["listener", "condition", "snr_db", "gesi_d"]]
    return trials.merge(cells, how="left").gesi_d.to_numpy()
