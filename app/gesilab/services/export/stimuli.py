"""The tables of a study's words and of what was measured on its sounds."""

from collections.abc import Iterator

import numpy as np

from gesilab.analysis.prediction.rho import d_at
from gesilab.design import recipes
from gesilab.design.measures import OtherMetric
from gesilab.design.procedures import stimuli
from gesilab.report.table import Row
from gesilab.services.export.table import CELL, Export, Table
from gesilab.services.results import indices
from gesilab.sound.levels import SPEECH_DB_SPL

_RHOS_PCT = range(40, 85, 5)
_OTHERS = {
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
        yield study.name, word.text, "|".join(word.alternatives), use, word.group, word.file


def _stimuli(export: Export) -> Iterator[Row]:
    store, study = export.snapshot.store, export.snapshot.study
    if recipes.awaits_upload(study):
        return
    heard_at = (set(rows["level_db_spl"].tolist()) for rows in export.snapshot.trials.values())
    for level in sorted({round(SPEECH_DB_SPL)}.union(*heard_at)):
        columns = [d_at(indices.gesi_series(store, study, level)[:, None], np.array(_RHOS_PCT) / 100)]
        for metric in _OTHERS:
            values = indices.other_metric(store, study, OtherMetric(metric, level))
            columns.append(np.where(values[:, -1:] == 1, values[:, :-1], np.nan))
        for trial, row in zip(
            stimuli.every(study.settings), np.hstack(columns).round(8).tolist(), strict=True
        ):
            yield (
                study.name,
                study.materials.words[trial.word].text,
                trial.condition,
                trial.snr_db,
                level,
                *row,
            )


WORDS = Table(
    "One row for each word of the study.",
    {
        "study": "The study's name.",
        "word": "As written.",
        "alternatives": "Other spellings that count as right, parted by |.",
        "use": "test or practice.",
        "list": "The balanced list that it belongs to.",
        "file": "The name of its recording.",
    },
    _words,
)
STIMULI = Table(
    "One row for each sound and level: its indices. Empty where one is not measured, or has no value.",
    {
        "study": "The study's name.",
        "word": "The word that is spoken.",
        **CELL,
        "analysed_db_spl": "The level of the speech, or of fixed noise, that it was measured at.",
        **{f"gesi_d_rho_0{pct}": f"GESI's index at ρ = {pct / 100:.2f}." for pct in _RHOS_PCT},
        **{name: about for columns in _OTHERS.values() for name, about in columns.items()},
    },
    _stimuli,
    needs_measures=True,
)
