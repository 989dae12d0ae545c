"""Conditions whose sounds come from the researcher's own algorithm."""

import io

import numpy as np
import pytest
import soundfile
from scipy.signal import hilbert, resample_poly

from gesilab.design import recipes
from gesilab.design.editing import study_file
from gesilab.design.procedures.latin_square import Trial
from gesilab.services import rendering, studies
from gesilab.services.authoring import creation
from gesilab.sound.levels import rms_db
from gesilab.store import tables
from tests.support.corpus import all_recipes, audio, tiny_settings, unzipped, write, zipped
from tests.support.staff import text_of
from tests.support.studies import rows


@pytest.fixture
def mixtures(staff, empty_store, folder):
    settings = tiny_settings(conditions=[{"name": "plain"}, {"name": "mine", "external": True}])
    creation.create_from_folder(empty_store, settings, folder, "paused")
    files = unzipped(staff.get("/studies/tiny/stimuli/mixtures.zip").content)
    return {
        name: soundfile.read(io.BytesIO(data))[0] for name, data in files.items() if name.endswith(".wav")
    }


def upload(staff, sounds, rate=48_000):
    files = {
        "results": (
            "out.zip",
            zipped({f"out/{name}": audio(sound, rate, "FLOAT") for name, sound in sounds.items()}),
        )
    }
    return staff.client.post(
        "/studies/tiny/stimuli/results", data={"csrf": staff.csrf, "condition": "mine"}, files=files
    )


def heard(store):
    study = studies.by_name(store, "tiny")
    return [
        rendering.samples(store, recipes.stimulus(study, Trial(3, each, 0.0))) for each in ("plain", "mine")
    ]


def test_the_mixtures_are_every_test_word_at_every_snr_the_practice_word_and_the_sentence(
    mixtures, staff, empty_store
):
    assert len(mixtures) == 8 * 2 + 1 + 1
    assert not rows(empty_store, tables.jobs, kind="word")
    assert "Waiting for mine" in staff.read("/studies/tiny/stimuli")
    assert staff.get("/studies/tiny/stimuli/walk-through").status_code == 409


def test_a_delay_is_found_to_the_sample(mixtures, staff, empty_store):
    page = upload(staff, {name: -0.5 * np.pad(sound, (1536, 700)) for name, sound in mixtures.items()})
    assert "mine: a delay of 32.0 ms is allowed for" in text_of(page)
    plain, mine = heard(empty_store)
    assert rms_db(mine + 0.5 * plain) < rms_db(plain) - 60
    assert len(rows(empty_store, tables.jobs, kind="word")) == 8


def test_results_at_16_khz_are_stored_at_the_mixtures_rate_and_length(mixtures, staff, empty_store):
    upload(
        staff,
        {name: resample_poly(np.pad(sound, (480, 0)), 1, 3) for name, sound in mixtures.items()},
        16_000,
    ).raise_for_status()
    plain, mine = heard(empty_store)
    assert len(mine) == len(plain)
    assert np.corrcoef(plain, mine)[0, 1] > 0.6


def test_a_vocoders_delay_is_found_from_envelopes(mixtures, staff):
    carrier = np.random.default_rng(0).normal(0, 0.25, 400_000)
    vocoded = {
        name: np.pad(np.abs(hilbert(sound)) * carrier[: len(sound)], (2400, 0))
        for name, sound in mixtures.items()
    }
    remark = text_of(upload(staff, vocoded).raise_for_status()).split("a delay of ")[1]
    assert float(remark.split()[0]) == pytest.approx(50, abs=1)
    assert "from envelopes" in remark


def test_all_that_is_wrong_with_the_results_is_listed(mixtures, staff, empty_store):
    before, names = list(empty_store.recordings.keys()), list(mixtures)
    results = mixtures | {
        names[3]: 4 * mixtures[names[3]],
        names[5]: mixtures[names[9]],
        names[7]: mixtures[names[7]][:-14_000],
    }
    results["enhanced.wav"] = results.pop(names[1])
    refused = upload(staff, results)
    assert refused.status_code == 422 and "5 problems" in (text := text_of(refused))
    assert f"{names[1][:-4]} is missing from out.zip" in text and "out/enhanced.wav is misnamed" in text
    assert "dB louder than the sound that listeners set the volume by" in text.split(names[3])[1][:90]
    assert f"{names[5]} is unlike its mixture" in text and f"{names[7]} is cut short" in text
    assert list(empty_store.recordings.keys()) == before


def test_results_go_with_a_download_and_with_a_copy_whose_mixtures_are_the_same(
    mixtures, staff, empty_store, tmp_path
):
    upload(staff, {name: np.pad(sound, (100, 0)) for name, sound in mixtures.items()}).raise_for_status()
    tiny = studies.by_name(empty_store, "tiny")
    folder = write(tmp_path, unzipped(staff.get("/studies/tiny/settings/study.zip").content)) / "tiny"
    again = study_file.read(folder).model_copy(update={"name": "again"})
    assert all_recipes(creation.create_from_folder(empty_store, again, folder, "open")) == all_recipes(tiny)

    staff.post("/new?from=tiny", name="blocks", **{"design.block_size": "4"})
    staff.post("/new?from=tiny", name="noise", seed="2")
    assert studies.by_name(empty_store, "blocks").materials.external == tiny.materials.external
    assert recipes.awaits_upload(studies.by_name(empty_store, "noise")) == ["mine"]
