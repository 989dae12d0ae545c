"""A small adaptive study. Its sounds are rendered only when a test asks for them."""

from gesilab.design.procedures import adaptive
from gesilab.services import rendering
from gesilab.services.results import fitting, scoring
from gesilab.store.tables import responses
from tests.support.studies import add_study, rows

DESIGN = {
    "procedure": "adaptive",
    "snrs_db": [-12, -8, -4, 0, 4, 8, 12],
    "words_per_cell": 6,
    "block_size": 3,
    "practice_words": 1,
}
CONDITIONS = [{"name": "unprocessed"}, {"name": "quiet", "attenuation_db": 10}]


def add_adaptive_study(store, name="pilot", **sections):
    """12 words in 4 blocks of 3."""
    defaults = {"design": DESIGN, "conditions": CONDITIONS, "screening": {"headphones": "off"}}
    return add_study(store, name, **defaults | sections)


def render_next(visitor):
    """Render the sounds that this listener's page may fetch now."""
    run = visitor.run
    rendering.render(visitor.store, filter(None, (run.path.steps[each].sound for each in run.window())))


def render_all(store, study):
    rendering.render_common(store, study)
    for word in range(len(study.materials.words)):
        rendering.render_word(store, study, word)


def undisturbed_snrs_db(study, threshold_db):
    """The SNRs of the first listener, if they are right above this SNR and nothing gets in their way."""
    tracks = adaptive.begin(study.settings, 0, None)
    for number in study.test_words:
        tracks = tracks.after(study.settings, tracks.snrs_db[number] > threshold_db)
    return tracks.snrs_db


def fit_models(store, study, cohort="real"):
    scoring.score_outdated(store, study, cohort)
    fitting.update_models(store, study, cohort)


def heard(visitor):
    """The word, condition and SNR of each of their stored answers to a test word."""
    given = rows(visitor.store, responses, listener_id=visitor.run.listener.id, kind="word")
    return [(each.word, each.condition, each.snr_db) for each in given]
