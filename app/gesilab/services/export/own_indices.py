"""The table of what was measured with listeners' own ears."""

from collections.abc import Iterator

import numpy as np

from gesilab.auditory.hearing import SIDES
from gesilab.design.measures import metrics_of_hearing
from gesilab.report.table import Columns, Row
from gesilab.services.export.stimuli import METRIC_COLUMNS, features
from gesilab.services.export.table import CELL, LISTENER, Export, Table
from gesilab.services.results import indices


def _own_indices(export: Export) -> Iterator[Row]:
    snapshot, study = export.snapshot, export.snapshot.study
    for who, listener in export.listeners():
        audiogram, rows = snapshot.audiograms.get(listener.id), snapshot.trials.get(listener.id)
        if audiogram is None or rows is None:
            continue
        own = indices.own(snapshot.store, study, rows, audiogram)
        by_side = dict(zip(audiogram.hearing.ears, own.d_by_ear.T, strict=True))
        columns = [own.d, *(by_side.get(side, np.full(len(rows), np.nan)) for side in SIDES)]
        values = np.column_stack([*columns, *map(features, own.other_metrics.values())]).round(8).tolist()
        heard = rows[["item", "condition", "snr_db", "level_db_spl"]].tolist()
        for number, (item, condition, snr_db, level) in enumerate(heard):
            yield (
                *who,
                *(number + 1, study.materials.words[item].name, snapshot.rules.conditions[condition], snr_db),
                *(level, study.settings.analysis.rho_without_pips, *values[number]),
            )


def _metric_columns(export: Export) -> Columns:
    metrics = metrics_of_hearing(export.snapshot.study)
    return {
        name: f"{about} In the ear that is better by this metric."
        for metric in metrics
        for name, about in METRIC_COLUMNS[metric].items()
    }


OWN_INDICES = Table(
    "One row for each test item of each finisher with an audiogram: its indices in their own ears. "
    "Empty until they are measured.",
    {
        **LISTENER,
        "trial": "The item's place among all the listener's test items, as in the table trials.",
        "word": "The item that was spoken.",
        **CELL,
        "analysed_db_spl": "The level of the speech, or of fixed noise, in that sitting.",
        "rho": "GESI's ρ, as the study states it.",
        "gesi_d": "GESI's index in the ear in which it is higher. The predictions use this.",
        **{f"gesi_d_{side}": f"GESI's index in the {side} ear, if that has an audiogram." for side in SIDES},
    },
    _own_indices,
    needs_measures=True,
    more_columns=_metric_columns,
)
