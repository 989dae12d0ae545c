"""The table of audiograms. It names people by pseudonym, so it leaves out those who have not come."""

from collections.abc import Iterator

from gesilab.auditory.hearing import NO_RESPONSE_DB_HL
from gesilab.report.table import Row, rounded
from gesilab.services.export.table import LISTENER, Export, Table


def _thresholds(export: Export) -> Iterator[Row]:
    for who, listener in export.listeners():
        if found := export.snapshot.audiograms.get(listener.id):
            for side, ear in found.hearing.ears.items():
                averages = rounded(ear.average_db_hl, found.hearing.better_ear_average_db_hl)
                for frequency_hz, each in ear.thresholds:
                    levels = each.level_db_hl, int(each.no_response), each.modelled_db_hl
                    yield *who, side, frequency_hz, *levels, *averages


AUDIOGRAMS = Table(
    "One row for each threshold of each laboratory listener's audiogram. This is health data.",
    {
        **LISTENER,
        "ear": "right or left. An ear that was not measured has no rows.",
        "frequency_hz": "The tone's frequency.",
        "threshold_db_hl": "By air conduction. With no response: the loudest level tried, if it was given.",
        "no_response": "1 if the tone was not heard at any level.",
        "modelled_db_hl": f"The same, but no response counts as at least {NO_RESPONSE_DB_HL} dB HL.",
        "ear_average_db_hl": "This ear's mean at 500, 1000, 2000 and 4000 Hz, interpolated where needed.",
        "better_ear_average_db_hl": "The lower of the listener's two averages.",
    },
    _thresholds,
)
