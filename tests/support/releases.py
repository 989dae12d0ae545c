"""What the script that keeps a release's data shares with the test that opens it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gesilab.design.editing import study_file
from gesilab.services import studies
from gesilab.services.export import files
from tests.support.ears import Ears

RELEASES = Path(__file__).parents[1] / "operations/releases"


def exported(store, study_name, table):
    order = files.Order(table, "real", included_only=False, recruiter_ids=table == "listeners", frozen=None)
    return b"".join(files.content(store, studies.by_name(store, study_name), order))


def as_kept(study):
    """The settings that a study's kept study.toml holds. Its masker lay in a temporary folder."""
    return study_file.recreating(study).with_speech(masker="masker.flac")


@dataclass
class AnyModeEars(Ears):
    """Wholly right above the threshold, and wholly wrong below it, in any response mode."""

    def answer(self, study, step):
        if not (trial := step.trial):
            return super().answer(study, step)
        right = [trial.snr_db > self.threshold_db] * study.mode.task(trial.word).n_scored
        return study.mode.simulated_answer(trial.word, right, np.random.default_rng(0))
