"""Studies with several noises: speech-shaped noise, an algorithm that they share, and the form."""

import io
import re
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from benchmarks.speech_shaped import third_octave_errors_db
from gesilab.auditory.gesi import Reference
from gesilab.auditory.listener import Listener
from gesilab.auditory.result import GesiResult
from gesilab.design import recipes
from gesilab.design.editing import study_file
from gesilab.design.measures import Gesi
from gesilab.design.procedures.trials import Trial
from gesilab.errors import Problems, Refusal
from gesilab.report import conditions as wording
from gesilab.services import collector, measuring, rendering, studies
from gesilab.services.authoring import bundles, creation
from gesilab.services.authoring.inputs import materials
from gesilab.services.authoring.inputs.mixtures import Mixer
from gesilab.sound import mixing, pauses
from gesilab.sound.levels import SPEECH_DB_SPL, gain, level_db_spl, peak_db
from tests.support.corpus import TINY, all_recipes, audio, noise, tiny_settings, unzipped, write
from tests.support.forms import form_of
from tests.support.staff import text_of

SMALL = TINY | {"words_per_cell": 1}
SSN = {"name": "ssn", "masker": "speech-shaped", "snrs_db": [-6, -3]}
AIDED = [{"name": "nr", "external": True}, {"name": "nr-loss", "algorithm": "nr", "preset": "80yr"}]

pytestmark = [pytest.mark.postgresql(again=False), pytest.mark.usefixtures("in_this_process")]


def created(store, folder, conditions, **sections):
    settings = tiny_settings(conditions=conditions, design=SMALL, extra_noises=[SSN], **sections)
    return creation.create_from_folder(store, settings, folder, "paused")


def downloaded(store, study, folder):
    materials.write_mixtures(store.settings, study, folder / "mixtures.zip", clean_and_noise=False)
    files = unzipped((folder / "mixtures.zip").read_bytes())
    return files.pop("mixtures.csv").decode(), {
        name: soundfile.read(io.BytesIO(files[name]))[0] for name in files
    }


def words_heard(study):
    return [each[1] for each in all_recipes(study) if isinstance(each[0], Trial)]


def uploaded(store, study, folder, sounds):
    write(folder, {name: audio(sound, 48_000, "FLOAT") for name, sound in sounds.items()})
    creation.add_results(store, study, "nr", folder, folder.name)
    return studies.by_name(store, study.name)


def test_the_noise_in_the_mixtures_is_within_a_db_of_the_words_in_every_third_octave(empty_store, folder):
    design = {
        "snrs_db": [*range(-20, 21, 2)],
        "procedure": "adaptive",
        "words_per_cell": 10,
        "practice_words": 0,
    }
    settings = tiny_settings({"masker": "speech-shaped"}, conditions=[{"name": "a"}], design=design)
    study = creation.create_from_folder(empty_store, settings, folder, "paused")
    errors_db = third_octave_errors_db(study, Mixer(empty_store.recordings.path))
    assert len(errors_db) >= 20 and max(map(abs, errors_db.values())) < 1


def test_speech_shaped_noise_follows_only_from_the_test_words_and_the_seed(prepare):
    shaped = {"masker": "speech-shaped"}
    first = prepare(shaped).materials.masker
    others = {"snrs_db": [1, 2], "practice_words": 0, "noise_before_s": 0}
    rows = [{"name": "x", "masker": "speech-shaped"}, {"name": "y"}]
    assert prepare(design=TINY | others, conditions=rows).materials.maskers == {"x": first}
    assert first != prepare(shaped, design=SMALL).materials.masker


def test_one_upload_serves_both_noises_and_goes_on_through_whis(empty_store, folder, tmp_path):
    study = created(empty_store, folder, AIDED)
    collector.collect(empty_store)  # while no condition has sounds
    table, sounds = downloaded(empty_store, study, tmp_path)
    assert {name.split("_")[0] for name in sounds} == {"sentence", "masker", "speech-shaped"}
    assert re.search(r"^speech-shaped_snr-6_\w+\.wav,\w+,-6(\.0)?,speech-shaped\s*$", table, re.M)

    late = {name: np.pad(0.5 * sound, (480, 0)) for name, sound in sounds.items()}
    study = uploaded(empty_store, study, tmp_path / "out", late)
    assert not recipes.awaits_upload(study) and list(study.materials.external) == ["nr"]
    for ending, snr_db in (("", 0.0), ("-ssn", -6.0)):
        alone, lossy = (
            recipes.stimulus(study, Trial(1, name + ending, snr_db)) for name in ("nr", "nr-loss")
        )
        result, mixture = rendering.samples(empty_store, alone), rendering.samples(empty_store, alone.source)
        assert np.abs(result - 0.5 * mixture)[500:-500].max() < 1e-6
        expected = rendering.through_whis(result, Listener.preset("80yr"))
        assert np.allclose(rendering.samples(empty_store, lossy), expected)

    trial, clean = Trial(1, "nr-loss-ssn", -6.0), rendering.speech(empty_store, alone.source.recording)
    reference, during = Reference(clean, 48_000, level_db_spl(clean), "2023"), mixing.word_stretch(clean, 0.3)
    for route, sound, ear in (("whis", expected, None), ("impaired_ear", result, Listener.preset("80yr"))):
        measure = replace(Gesi.of(study), version="2023", route=route)
        [(_, stored)] = measuring.measured(empty_store, study, {recipes.key(lossy): trial}, measure)
        direct = reference.compare(sound[during], listener=ear, align=False)
        assert GesiResult.from_bytes(stored).at(0.55) == pytest.approx(direct.at(0.55), abs=1e-3)

    bundles.write_zip(empty_store, study, tmp_path / "all.zip")
    again = write(tmp_path / "again", unzipped((tmp_path / "all.zip").read_bytes())) / "tiny"
    settings = study_file.read(again).model_copy(update={"name": "again"})
    copy = creation.create_from_folder(empty_store, settings, again, "paused")
    for ours, theirs in zip(*map(words_heard, (study, copy)), strict=True):
        assert ours._replace(upload=None) == theirs._replace(upload=None)
        if ours.upload != theirs.upload:  # reading a file again can take off a slight offset
            difference = rendering.samples(empty_store, ours) - rendering.samples(empty_store, theirs)
            assert np.abs(difference).max() < 1e-6
    assert [*copy.settings.noises.values()] == [*study.settings.noises.values()]
    assert "; speech-shaped noise in nr-ssn and nr-loss-ssn." in wording.methods(copy.settings)[0]


def test_only_a_masker_with_a_long_pause_is_shortened_and_it_loses_no_sound():
    def with_pauses(*seconds):
        return np.concatenate(
            [each for pause in seconds for each in (np.zeros(round(pause * 48_000)), noise(1))]
        )

    untouched = with_pauses(0, 0.28, 0.2)
    assert pauses.shortened(untouched) is untouched
    masker = with_pauses(2, 0.05, 0.2, 1.234)
    short = pauses.shortened(masker)
    assert np.array_equal(short[short != 0], masker[masker != 0])
    assert (short == 0).sum() / 48_000 == pytest.approx(0.1 + 0.05 + 0.1 + 0.1, abs=0.03)


def test_every_word_has_its_snr_in_a_masker_with_pauses(empty_store, folder):
    talker = np.concatenate([np.pad(noise(1, seed), (0, 96_000)) for seed in range(6)])
    write(folder, {"masker.wav": audio(talker, 48_000)})
    study = created(empty_store, folder, [{"name": "a"}])
    assert any("shortened to 0.1 s, which takes out 11.4 s" in each for each in study.materials.remarks)
    assert wording.shortened_pauses(study) == ["Pauses in the masker masker were shortened to 0.1 s."]
    mixer = Mixer(empty_store.recordings.path)
    for mixture in (each.source for each in words_heard(study)):
        assert np.array_equal(rendering.samples(empty_store, mixture), mixer.sound(mixture))
        above_db = level_db_spl(mixer.noise(mixture)) - SPEECH_DB_SPL
        assert above_db == pytest.approx(-mixture.snr_db, abs=2)


def test_results_for_the_wrong_noise_are_refused(empty_store, folder, tmp_path):
    study = created(empty_store, folder, AIDED[:1])
    table, sounds = downloaded(empty_store, study, tmp_path)
    with pytest.raises(Problems, match="none of the 8 results in the noise speech-shaped"):
        uploaded(
            empty_store, study, tmp_path / "half", {k: v for k, v in sounds.items() if "shaped" not in k}
        )
    rows = [line.split(",") for line in table.splitlines()[1:]]
    first, last = (row[0] for row in rows if row[1] == rows[0][1] and float(row[2]) in (-6, 6))
    muffled = np.convolve(sounds[last], np.ones(20) / 20)
    with pytest.raises(Problems) as raised:
        uploaded(empty_store, study, tmp_path / "swapped", sounds | {first: muffled})
    assert raised.value.problems == [f"{first} is in the wrong noise: it was made from {last}."]


def test_a_hearing_aids_gain_is_judged_as_it_is_heard_after_whis(empty_store, folder, tmp_path):
    aided = [{"name": "nr", "external": True, "audiogram": [60] * 7}]
    settings = tiny_settings(conditions=aided, design=SMALL)
    study = creation.create_from_folder(empty_store, settings, folder, "paused")
    _, sounds = downloaded(empty_store, study, tmp_path)
    with pytest.raises(Refusal, match="WHIS takes up to 130"):
        uploaded(empty_store, study, tmp_path / "integers", {k: v * 2**15 for k, v in sounds.items()})
    study = uploaded(empty_store, study, tmp_path / "out", {k: v * gain(25) for k, v in sounds.items()})
    heard = [rendering.samples(empty_store, each) for each in words_heard(study)]
    assert max(map(peak_db, heard)) < 0
    assert study.volume_db < study.materials.loudest_db + 10


def test_renaming_a_condition_does_not_split_the_algorithm_that_it_shares(staff, empty_store, folder):
    created(empty_store, folder, AIDED[:1])
    form = form_of(staff.get("/studies/tiny/settings"), "More settings")
    form.send(staff.client, {"conditions.1.name": "ours"}).raise_for_status()
    algorithms = studies.by_name(empty_store, "tiny").settings.algorithms
    assert {name: [each.name for each in its] for name, its in algorithms.items()} == {
        "nr": ["ours", "nr-ssn"]
    }


def test_one_recording_under_two_names_is_refused(problems, folder):
    write(folder, {"copy.wav": (folder / "masker.wav").read_bytes()})
    [problem] = problems(conditions=[{"name": "a"}, {"name": "b", "masker": "copy.wav"}])
    assert problem.startswith("masker.wav and copy.wav are the same recording.")


def test_the_form_uploads_and_keeps_the_maskers_of_conditions(staff, empty_store, folder):
    def save(typed, files=None):
        form = form_of(staff.get("/studies/tiny/settings"), "More settings")
        page = form.send(staff.client, typed, files)
        return text_of(page), studies.by_name(empty_store, "tiny")

    def noises(study):
        return [study.settings.noise_of(each.name) for each in study.settings.conditions]

    creation.create_from_folder(empty_store, tiny_settings(design=SMALL), folder, "paused")
    page, study = save({"conditions.2.masker": str(folder / "masker.wav")})
    assert "has not been uploaded" in page and not study.materials.maskers

    other = audio(noise(seed=1), 48_000)  # under the name of the study's own masker
    _, study = save(
        {"extra_noises.1.name": "b", "extra_noises": "rows"},
        {"upload.extra_noises.1.masker": ("masker.wav", other)},
    )
    assert noises(study) == ["masker", "masker", "masker-2", "masker-2"]
    key = study.materials.maskers["plain-b"]
    assert empty_store.recordings.path(key).read_bytes() == other and key in study.materials.recordings

    _, study = save({"speech_shaped": "true"}, {"upload.conditions.2.masker": ("same.wav", other)})
    assert noises(study) == ["speech-shaped", "masker-2", "masker-2", "masker-2"]
    assert study.materials.maskers == dict.fromkeys(["quiet", "plain-b", "quiet-b"], key)
    _, retitled = save({"title": "Noises"})
    assert retitled.settings == study.settings.model_copy(update={"title": "Noises"})
