"""Levels at low SNRs: lowering a whole study, and keeping the noise's level in place of the speech's."""

import tracemalloc

import numpy as np
import pytest
from fastapi.testclient import TestClient

from gesilab.auditory.gesi import gesi
from gesilab.auditory.listener import Listener
from gesilab.auditory.result import GesiResult
from gesilab.auditory.whis import whis
from gesilab.design import recipes
from gesilab.design.editing import study_file
from gesilab.design.editing.validation import InvalidSettings
from gesilab.design.measures import Gesi
from gesilab.design.procedures.trials import Trial
from gesilab.design.steps.path import listener_path
from gesilab.report.methods import methods
from gesilab.services import rendering, studies
from gesilab.services.authoring import creation
from gesilab.services.measuring import measure_word
from gesilab.services.participation import enrolment
from gesilab.services.results import stored_results
from gesilab.sound import flac, mixing, pips
from gesilab.sound.levels import frames, gain, peak_db, rms_db
from gesilab.sound.speech import SPAN
from gesilab.store import sounds
from tests.support.corpus import TINY, all_recipes, audio, noise, table, tiny_settings, unzipped, write
from tests.support.staff import text_of
from tests.support.studies import add_study, run_jobs
from tests.support.visitor import Visitor

pytestmark = pytest.mark.postgresql(again=False)

LOW = TINY | {"snrs_db": [-20, 0]}
FIXED_NOISE = TINY | {"snrs_db": [-20, 6], "fixed_level": "noise"}


@pytest.fixture
def create(empty_store, folder):
    def create(design, name="tiny", **sections):
        settings = tiny_settings(name=name, design=design, **sections)
        return creation.create_from_folder(empty_store, settings, folder, "paused")

    return create


def played(store, recipe):
    return flac.decode(rendering.render(store, [recipe])[recipes.key(recipe)])


def clean_word(store, study):
    clean = rendering.speech(store, study.materials.words[0].recording)
    return clean, mixing.word_stretch(clean, 0.3)


def stored_d(store, study, trial):
    measure, key = Gesi.of(study), recipes.key(recipes.stimulus(study, trial))
    measure_word(store, study, trial.word, measure)
    with store.database.reading() as connection:
        return GesiResult.from_bytes(sounds.read_measures(connection, measure.name, [key])[key]).at(0.6)


def test_a_study_is_lowered_by_the_least_whole_db_that_avoids_clipping(create, empty_store):
    study = create(LOW)
    stimuli = [recipe for word in range(9) for recipe in rendering.word_recipes(study, word)]
    assert study.lowered_db > 0
    assert -1 <= max(peak_db(rendering.samples(empty_store, recipe)) for recipe in stimuli) < 0


def test_every_sound_on_a_listeners_path_is_lowered_alike(create, empty_store):
    study = create(LOW)
    paths = [listener_path(study, 1, 0, laboratory) for laboratory in (False, True)]
    by_kind = {(step.kind, type(step.sound)): step.sound for path in paths for step in path.steps}
    for (kind, _), recipe in by_kind.items():
        if recipe is not None:
            assert kind in ("word", "practice") or recipes.key(recipe) in map(
                recipes.key, recipes.common(study)
            )
            level_db = rms_db(played(empty_store, recipe)) + study.lowered_db
            if kind == "volume":
                assert level_db == pytest.approx(study.materials.loudest_db, abs=0.001)
            else:
                unlowered = rendering.samples(empty_store, recipe._replace(lowered_db=0))
                assert level_db == pytest.approx(rms_db(unlowered), abs=0.001), kind


def test_the_last_pip_keeps_its_level_in_a_file_that_is_lowered_far(empty_store):
    last = played(empty_store, recipes.Pips(1000, False, 30))[frames(1.525 + 14 * 0.45) :]
    assert rms_db(last[frames(0.01) : frames(0.09)]) == pytest.approx(-26 - 70 - 30, abs=0.2)


@pytest.mark.parametrize(("lowered_db", "count"), [(0, 15), (3, 15), (4, 14), (13, 13), (14, 12)])
def test_the_pips_that_survive_16_bits(lowered_db, count):
    rounded = np.round(pips.tone_pips(1000) * gain(-lowered_db) * 2**15)
    assert sum(rounded[frames(1.525 + number * 0.45) :].any() for number in range(15)) == count
    assert pips.pips_within_16_bits(lowered_db) == count


@pytest.mark.parametrize("route", ["whis", "impaired_ear"])
def test_whis_and_gesi_take_a_lowered_study_at_its_true_level(create, empty_store, route):
    study = create(LOW, conditions=[{"name": "old", "preset": "80yr"}], analysis={"gesi_route": route})
    (clean, stretch), ear = clean_word(empty_store, study), Listener.preset("80yr")
    mixture = rendering.samples(empty_store, recipes.mixture(study, Trial(0, "old", 0.0)))
    assert rms_db((mixture[stretch] - clean)[SPAN]) == pytest.approx(-26)
    heard = whis(mixture, 48_000, ear, level_db_spl=91 + rms_db(mixture))
    test, options = (heard, {}) if route == "whis" else (mixture, {"listener": ear})
    direct = gesi(clean, test[stretch], 48_000, 0.6, level_db_spl=91 + rms_db(clean), align=False, **options)
    assert stored_d(empty_store, study, Trial(0, "old", 0.0)) == pytest.approx(direct.d, abs=1e-5)


def test_fixed_noise_stays_at_the_level_of_the_pips_while_the_speech_moves(create, empty_store):
    study = create(FIXED_NOISE)
    clean, stretch = clean_word(empty_store, study)
    for snr_db in (-20.0, 6.0):
        sound = played(empty_store, recipes.stimulus(study, Trial(0, "plain", snr_db))) * gain(
            study.lowered_db
        )
        assert rms_db((sound[stretch] - gain(snr_db) * clean)[SPAN]) == pytest.approx(-26, abs=0.001)
    assert study.volume_db == pytest.approx(-26 + 7, abs=0.2)


def test_the_same_sound_at_the_ear_has_the_same_index_under_either_convention(create, empty_store):
    """At an SNR of -20 dB, fixed noise is fixed speech with an attenuation of 20 dB."""
    noise_fixed, speech_fixed = create(FIXED_NOISE), create(LOW, "other")
    assert noise_fixed.lowered_db < speech_fixed.lowered_db
    assert stored_d(empty_store, noise_fixed, Trial(0, "plain", -20.0)) == pytest.approx(
        stored_d(empty_store, speech_fixed, Trial(0, "quiet", -20.0)), abs=1e-5
    )


def test_speech_in_fixed_noise_cannot_be_made_unbearably_loud():
    with pytest.raises(InvalidSettings, match="the highest SNR is 20 dB"):
        tiny_settings(design=FIXED_NOISE | {"snrs_db": [0, 21]})


def test_the_amount_is_shown_and_fixed_noise_is_suggested(create, staff):
    study = create(LOW)
    text = staff.read("/studies/tiny/stimuli")
    assert f"Every sound is lowered by {study.lowered_db} dB" in text and "is then at 85 dB SPL" in text
    assert 'fixed_level = "noise"' in text


@pytest.mark.parametrize(
    ("design", "on_the_page", "in_the_methods"),
    [
        (LOW, "is 20 dB above the tone", "all sounds were lowered by"),
        (FIXED_NOISE, "the tone, which has the level of the noise", "The noise kept its level"),
    ],
)
def test_the_laboratory_and_the_methods_are_told(
    create, staff, empty_store, design, on_the_page, in_the_methods
):
    study = create(design)
    studies.set_state(empty_store, study, "open")
    with TestClient(staff.client.app) as client:
        visitor = Visitor(client, empty_store).begin(
            "tiny", **enrolment.laboratory_query(empty_store, study, "P1")
        )
        assert on_the_page in text_of(client.get(visitor.home))
        visitor.finish()
    run_jobs(empty_store)
    findings = stored_results.analysis(empty_store, study, "real").findings
    assert in_the_methods in methods(study, findings, "real", laboratory=True)


def test_the_papers_levels_need_no_note(staff, empty_store):
    assert add_study(empty_store).lowered_db == 0
    assert "dB SPL" not in staff.read("/studies/pilot/stimuli")


@pytest.mark.parametrize("design", [LOW, FIXED_NOISE])
@pytest.mark.postgresql(again=True)
def test_a_download_recreates_the_levels(create, staff, empty_store, tmp_path, design):
    study = create(design)
    folder = write(tmp_path, unzipped(staff.get("/studies/tiny/settings/study.zip").content)) / "tiny"
    again = study_file.read(folder).model_copy(update={"name": "again"})
    assert all_recipes(creation.create_from_folder(empty_store, again, folder, "open")) == all_recipes(study)


def test_the_words_of_a_study_are_never_all_in_memory(folder, prepare):
    files = {f"long{number}.wav": audio(noise(4, seed=number), 48_000) for number in range(41)}
    words = [[file, "word" + "x" * number] for number, file in enumerate(files)]
    write(folder, files | {"words.csv": table([["file", "word"], *words])})
    tracemalloc.start()
    try:
        prepare(design=TINY | {"words_per_cell": 10})
        assert tracemalloc.get_traced_memory()[1] < 0.5 * len(files) * noise(4).nbytes
    finally:
        tracemalloc.stop()


def test_a_file_with_an_absurd_rate_is_refused_before_it_is_resampled(folder, problems):
    write(folder, {"masker.wav": audio(noise(1), 99_999_989)})
    assert problems() == ["masker.wav is sampled at 99999989 Hz; the rate must be from 8000 to 384000 Hz."]
