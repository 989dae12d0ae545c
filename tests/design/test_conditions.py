"""Conditions with their own maskers and SNRs, in the settings and in both procedures."""

from collections import Counter

import pytest

from gesilab.design import procedures
from gesilab.design.analysis_plan import condition_roles
from gesilab.design.editing.validation import InvalidSettings, validated
from gesilab.design.items import Word
from gesilab.design.procedures import adaptive, latin_square
from gesilab.design.study import Materials, Study
from gesilab.report import conditions

SSN = {"name": "ssn", "masker": "speech-shaped", "snrs_db": [-12, -9, -6]}
CHAINS = [
    {"name": "plain"},
    {"name": "nr", "external": True},
    {"name": "loss", "preset": "70yr"},
    {"name": "nr-loss", "algorithm": "nr", "preset": "70yr"},
]


def crossed(**sections):
    return validated({"name": "a", "conditions": CHAINS, "extra_noises": [SSN]} | sections)


def in_maskers(*maskers, **speech):
    rows = [{"name": f"c{number}", "masker": masker} for number, masker in enumerate(maskers)]
    settings = validated({"name": "a", "speech": speech, "conditions": rows})
    return [settings.noise_of(each.name) for each in settings.conditions]


def test_an_extra_noise_repeats_the_conditions_which_know_their_references_and_counterparts():
    settings = crossed()
    names = [each.name for each in settings.conditions]
    assert names[4:] == ["plain-ssn", "nr-ssn", "loss-ssn", "nr-loss-ssn"]
    assert validated(settings.model_dump(mode="json")) == settings
    assert [settings.noise_of(name) for name in names] == ["babble"] * 4 + ["speech-shaped"] * 4
    assert [settings.processing_of(name) for name in names] == ["unprocessed", "nr", "70yr", "nr, 70yr"] * 2
    assert [settings.reference_of(name) for name in names[4:]] == [None, "plain-ssn", "plain-ssn", "loss-ssn"]
    assert [settings.counterpart_of(name, "speech-shaped") for name in names[:4]] == names[4:]
    assert [each.name for each in settings.algorithms["nr"]] == names[1::2] and len(settings.algorithms) == 1


def test_names_are_equal_exactly_for_the_same_noise_and_the_same_processing():
    assert in_maskers(None, "babble", "n/cafe.wav", ".\\n\\cafe.wav") == ["babble", "babble", "cafe", "cafe"]
    assert in_maskers(None, "cafe.wav", "babble", masker="cafe.wav") == ["cafe", "cafe", "babble"]
    assert len({*in_maskers(None, "babble", "babble.wav", "./babble", "a/babble.wav", babble_from="x")}) == 5
    ears = [{"name": name, "audiogram": [level] * 7} for name, level in (("a", 20), ("b", 30), ("c", 20))]
    settings = validated({"name": "a", "conditions": ears})
    assert [settings.processing_of(name) for name in "abc"] == [f"audiogram ({name})" for name in "aba"]


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"extra_noises": [SSN, {"name": "cafe"}]}, "`extra_noises.2.masker`: this must be given"),
        (
            {"conditions": [{"name": "a"}, {"name": "b", "snrs_db": [1, 1]}]},
            "`conditions.2.snrs_db`: the SNR 1",
        ),
        ({"extra_noises": [SSN | {"snrs_db": [*range(13)]}]}, "'plain-ssn' .* at most 12 SNRs"),
        (
            {"extra_noises": [SSN | {"snrs_db": [0, 30]}], "design": {"procedure": "adaptive"}},
            "highest SNR is 20",
        ),
        ({"extra_noises": [SSN | {"name": name} for name in "abcdef"]}, "28 conditions, and the limit is 24"),
        ({"extra_noises": [SSN | {"name": "x" * 35}]}, "over 40 characters"),
        ({"conditions": [{"name": "a", "masker": "babble"}]}, "nothing to repeat"),
        ({"conditions": [{"name": "a", "algorithm": "nr", "external": False}]}, "change one of the two"),
        (
            {"conditions": [{"name": each, "algorithm": "nr", "results": each} for each in "ab"]},
            "different `results`",
        ),
    ],
)
def test_faults_are_named(sections, message):
    with pytest.raises(InvalidSettings, match=message):
        crossed(**sections)


def test_the_latin_square_is_balanced_although_conditions_have_different_numbers_of_snrs():
    settings, heard = crossed(design={"words_per_cell": 4}), Counter()
    assert settings.cell_count == 4 * 5 + 4 * 3
    for slot in range(settings.cell_count):
        blocks = latin_square.blocks(settings, slot)
        assert sorted(trial.word for block in blocks for trial in block) == [*range(settings.word_count)]
        for block in blocks:
            name = block[0].condition
            assert Counter(trial[1:] for trial in block) == {
                (name, each): 2 for each in settings.snrs_db(name)
            }
            heard.update(block)
    assert len(heard) == settings.word_count * settings.cell_count


def test_two_practice_words_bring_both_noises_each_at_its_own_highest_snr():
    settings = crossed()
    words = [Word(text="a", file="a", recording="a")] * (settings.word_count + 2)
    study = Study(0, settings, Materials(words=words, leading_sentence="", masker="", loudest_db=0))
    assert [trial[1:] for trial in procedures.practice(study)] == [("plain", 9), ("plain-ssn", -6)]


@pytest.mark.parametrize("steps_db", [None, [*range(-19, 0, 2)]])
def test_tracks_keep_to_their_own_steps_and_find_srts_that_are_ten_db_apart(steps_db):
    settings = crossed(design={"procedure": "adaptive"}, extra_noises=[SSN | {"snrs_db": steps_db}])
    srts_db, tracks = [0.5] * 4 + [-9.5] * 4, adaptive.begin(settings, 5, None)
    assert tracks.conditions[0] == 5 and tracks.snrs_db[0] == pytest.approx(-10 if steps_db else 0, abs=1)
    for number, condition in enumerate(tracks.conditions):
        assert tracks.snrs_db[number] in settings.snrs_db(settings.conditions[condition].name)
        tracks = tracks.after(settings, tracks.snrs_db[number] > srts_db[condition])
    assert [tracks.estimate_db(each) for each in range(8)] == pytest.approx(srts_db, abs=1.5)


def test_algorithms_that_are_uploaded_for_each_noise_apart_are_counterparts_by_name():
    rows = [{"name": "plain"}, {"name": "plain-ssn", "masker": "speech-shaped"}]
    rows += [{"name": name, "external": True} for name in ("nr", "mask-babble", "cnn")]
    rows += [
        {"name": f"{name}-ssn", "external": True, "masker": "speech-shaped"} for name in ("nr", "mask", "rnn")
    ]
    roles = condition_roles(validated({"name": "a", "conditions": rows}))
    assert [each.processing for each in roles.values()][2:] == ["nr", "mask", "cnn", "nr", "mask", "rnn-ssn"]


def test_the_methods_give_each_noise_its_snrs_and_each_chain_in_order():
    settings = crossed()
    noises, _, snrs = conditions.methods(settings)
    assert "multi-talker babble in plain, nr, loss and nr-loss; speech-shaped noise in plain-ssn," in noises
    assert snrs.endswith("9 dB in the noise babble; −12, −9 and −6 dB in the noise speech-shaped.")
    assert "nr-loss (processed by the external algorithm nr; then WHIS as in loss)" in conditions.chains(
        settings
    )
    assert conditions.block_sizes(settings) == "6 or 10"


def test_the_levels_of_results_that_an_earlier_release_stored_still_count():
    summary = {"missing": 0, "gains_db": [9, 9, 9], "normalised": False, "delays": None}
    stored = {"words": [], "leading_sentence": "", "masker": "", "loudest_db": -20, "external": {"nr": {}}}
    materials = Materials(**stored, result_summaries={"nr": summary | {"loudest_db": -9, "peak_db": 7.5}})
    settings = validated({"name": "a", "conditions": [{"name": "nr", "external": True, "attenuation_db": 3}]})
    study = Study(0, settings, Materials.model_validate_json(materials.model_dump_json()))
    assert (study.volume_db, study.lowered_db) == (-12, 5)
