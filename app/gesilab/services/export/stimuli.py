"""The tables of a study's words and of what was measured on its sounds."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from gesilab.analysis.prediction.rho import Floats, d_at
from gesilab.analysis.trials import Numbers
from gesilab.design import recipes
from gesilab.design.procedures import stimuli
from gesilab.report.table import Row
from gesilab.services.export.table import CELL, Export, Table
from gesilab.services.results import indices
from gesilab.services.results.snapshot import Snapshot
from gesilab.sound.levels import SPEECH_DB_SPL

_RHOS_PCT = range(40, 85, 5)
_SPOKEN = {"talker": "Who says the item in this sound.", "file": "The name of that recording."}
METRIC_COLUMNS = {
    "stoi": {"stoi": "STOI."},
    "estoi": {"estoi": "ESTOI."},
    "mbstoi": {"mbstoi": "MBSTOI."},
    "haspi_v2": {"haspi_v2": "HASPI v2."},
    "haspi_v1": {
        "haspi_v1_cepstral": "HASPI v1's cepstral correlation.",
        "haspi_v1_coherence": "HASPI v1's high-level coherence.",
    },
}


def _words(export: Export) -> Iterator[Row]:
    study = export.snapshot.study
    for index, word in enumerate(study.materials.words):
        use = "test" if index in study.test_words else "practice"
        files = "|".join(take.file for take in word.takes)
        alternatives = "|".join(dict.fromkeys(word.other_spellings))
        yield study.name, word.name, alternatives, use, word.group, files, *study.mode.item_cells(index)


def _stimuli(export: Export) -> Iterator[Row]:
    store, study = export.snapshot.store, export.snapshot.study
    if recipes.awaits_upload(study):
        return
    every = stimuli.every(study.settings)
    for level, numbers in sorted(_measured_by_level(export.snapshot).items()):
        series = indices.gesi_series(store, study, level, numbers)[numbers]
        columns = [d_at(series[:, None], np.array(_RHOS_PCT) / 100)]
        for metric in METRIC_COLUMNS:
            columns.append(features(indices.other_metric(store, study, metric, level, numbers)[numbers]))
        for number, row in zip(numbers.tolist(), np.hstack(columns).round(8).tolist(), strict=True):
            trial = every[number]
            word, take = study.materials.words[trial.word], stimuli.take(study, trial)
            spoken = (take.talker, take.file) if study.talkers else ()
            yield study.name, word.name, trial.condition, trial.snr_db, level, *row, *spoken


def _measured_by_level(snapshot: Snapshot) -> dict[int, Numbers]:
    """All stimuli at the presumed level. At any other, those that a finisher without an audiogram heard."""
    settings, heard = snapshot.study.settings, defaultdict(list)
    for listener_id, rows in snapshot.trials.items():
        if listener_id not in snapshot.audiograms:
            for level in set(rows["level_db_spl"].tolist()):
                heard[level].append(stimuli.numbers(settings, rows[rows["level_db_spl"] == level]))
    everything = {round(SPEECH_DB_SPL): np.arange(len(stimuli.every(settings)))}
    return {level: np.unique(np.concatenate(each)) for level, each in heard.items()} | everything


def features(values: Floats) -> Floats:
    """Of a metric as `indices` gives it, with NaN where it has no value."""
    return np.where(values[:, -1:] == 1, values[:, :-1], np.nan)


WORDS = Table(
    "One row for each item of the study.",
    {
        "study": "The study's name.",
        "word": "As written.",
        "alternatives": "Other spellings that count as right, parted by |.",
        "use": "test or practice.",
        "list": "The balanced list that it belongs to.",
        "file": "The name of its recording. Those of several talkers are parted by |.",
    },
    _words,
    more_columns=lambda export: export.snapshot.study.mode.item_columns,
)
STIMULI = Table(
    "One row for each sound, and for each other level at which it was heard: its indices without an "
    "audiogram (see own_indices). Empty where one is not measured, or has no value.",
    {
        "study": "The study's name.",
        "word": "The item that is spoken.",
        **CELL,
        "analysed_db_spl": "The level of the speech, or of fixed noise, that it was measured at.",
        **{f"gesi_d_rho_0{pct}": f"GESI's index at ρ = {pct / 100:.2f}." for pct in _RHOS_PCT},
        **{name: about for columns in METRIC_COLUMNS.values() for name, about in columns.items()},
    },
    _stimuli,
    needs_measures=True,
    more_columns=lambda export: _SPOKEN if export.snapshot.study.talkers else {},
)
