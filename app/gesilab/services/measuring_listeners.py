"""The jobs that measure the sounds that a laboratory listener has heard, at their level and with their ears.

A listener's words are split into shares, so that several workers can help. A job's subject is
`LISTENER/SHARE`. It finds out for itself what is missing, so it suits every reason for asking.
"""

from collections import defaultdict

from gesilab.analysis.quality.sittings import analysed_level, read_sittings
from gesilab.auditory.metrics import METRICS
from gesilab.design.measures import PRESUMED, Gesi, Listening, OtherMetric, metrics_of_hearing
from gesilab.design.procedures.trials import Trial
from gesilab.design.study import Study
from gesilab.services.audiograms import stored
from gesilab.services.jobs.scheduling import SHARES
from gesilab.services.measuring import measure_trials
from gesilab.services.results.scoring import responses_of
from gesilab.store.store import Store


def measure_gesi(store: Store, study: Study, subject: str, until: float) -> bool:
    """True if it is all done, and False if the monotonic clock passed `until` first."""
    return all(
        measure_trials(store, study, trials, Gesi.of(study, listening), until)
        for listening, trials in _heard(store, subject).items()
    )


def measure_other_metrics(store: Store, study: Study, subject: str, until: float) -> bool:
    metrics = [each for each in metrics_of_hearing(study) if METRICS[each].available()]
    return all(
        measure_trials(store, study, trials, OtherMetric(metric, listening), until)
        for listening, trials in _heard(store, subject).items()
        for metric in metrics
    )


def _heard(store: Store, subject: str) -> dict[Listening, list[Trial]]:
    """The share's test words so far, without those that were heard as every stimulus is measured anyway."""
    listener_id, share = map(int, subject.split("/"))
    with store.database.reading() as connection:
        responses, audiogram = (
            responses_of(connection, listener_id),
            stored.of_listener(connection, listener_id),
        )
    sittings, found = read_sittings(responses), defaultdict(list)
    for each in responses:
        if each.kind == "word" and each.word % SHARES == share:
            listening = Listening(analysed_level(sittings[each.sitting].level_db_spl), *audiogram or ())
            if listening != PRESUMED:
                found[listening].append(Trial(each.word, each.condition, each.snr_db))
    return found
