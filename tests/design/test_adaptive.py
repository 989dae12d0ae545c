from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gesilab.analysis.mixed.result import ConditionFit, Estimate, ItemFit, ModelFit
from gesilab.analysis.psychometric import proportion_correct
from gesilab.analysis.task import Task
from gesilab.design.editing.validation import InvalidSettings, validated
from gesilab.design.procedures import adaptive
from gesilab.design.procedures.tracks import Crowd, Tracks


def adaptive_settings(conditions=4, **design):
    rows = [{"name": f"c{each}"} for each in range(conditions)]
    return validated({"name": "a", "design": {"procedure": "adaptive"} | design, "conditions": rows})


def answered(study, is_right, crowd=None):
    """The tracks of someone for whom `is_right(number, condition, snr_db)` decides every answer."""
    tracks = adaptive.begin(study, 0, crowd)
    for number, condition in enumerate(tracks.conditions):
        tracks = tracks.after(study, is_right(number, condition, tracks.snrs_db[number]))
    return tracks


@settings(max_examples=30)
@given(st.integers(1, 5), st.integers(1, 25), st.integers(2, 10))
def test_words_conditions_and_blocks_are_balanced_over_the_slots(conditions, words, block_size):
    study = adaptive_settings(conditions, words_per_cell=words, block_size=block_size)
    pairs, places = Counter(), Counter()
    for slot in range(study.cell_count):
        blocks = adaptive.blocks(study, slot)
        assert sorted(trial.word for block in blocks for trial in block) == list(range(conditions * words))
        assert all(0 < len(block) <= block_size for block in blocks)
        assert all(len({trial.condition for trial in block}) == 1 for block in blocks)
        pairs.update(trial for block in blocks for trial in block)
        places.update(enumerate(block[0].condition for block in blocks))
    assert list(pairs.values()) == [1] * conditions * conditions * words
    assert list(places.values()) == [1] * conditions * len(blocks)


def test_the_defaults_follow_the_procedure_and_the_noise_must_keep_its_level():
    design = adaptive_settings().design
    assert (design.snrs_db, design.fixed_level) == (tuple(range(-20, 21, 2)), "noise")
    with pytest.raises(InvalidSettings, match="must be noise"):
        adaptive_settings(fixed_level="speech")
    with pytest.raises(InvalidSettings, match="at most 12 SNRs"):
        adaptive_settings(procedure="fixed", snrs_db=design.snrs_db)


def test_each_track_finds_its_own_threshold_however_far_and_after_three_slips():
    thresholds_db = [1, -15, 15, 5]
    tracks = answered(
        adaptive_settings(), lambda n, condition, snr: n >= 3 and snr > thresholds_db[condition]
    )
    assert [tracks.estimate_db(each) for each in range(4)] == pytest.approx(thresholds_db, abs=1.5)
    assert Tracks.from_json(tracks.to_json()) == tracks


def test_an_answer_places_exactly_the_word_after_next():
    study = adaptive_settings(1, words_per_cell=3)
    start = adaptive.begin(study, 0, None)
    assert start.snrs_db == [0, 0]
    assert start.after(study, True).snrs_db[2] < 0 < start.after(study, False).snrs_db[2]
    assert len(answered(study, lambda *_: True).snrs_db) == 3


def test_a_new_condition_starts_from_the_listeners_other_conditions():
    tracks = answered(adaptive_settings(), lambda _, __, snr_db: snr_db > 11)
    assert tracks.snrs_db[0] == 0 and tracks.snrs_db[10] >= 4 and tracks.snrs_db[30] >= 8


@pytest.mark.parametrize(("right", "end_db"), [(True, -20), (False, 20)])
def test_a_track_stays_at_the_end_of_the_steps(right, end_db):
    tracks = answered(adaptive_settings(12, words_per_cell=20), lambda *_: right)
    assert set(tracks.snrs_db[-20:]) == {end_db} and np.isfinite(tracks.estimate_db(0))


def test_the_crowd_gives_the_start_and_the_allowances_which_are_limited_for_a_bad_recording():
    study = adaptive_settings(2, words_per_cell=2)
    model = ModelFit(
        n_listeners=10,
        conditions=[
            ConditionFit("c0", Estimate(6.0, 0.5), 3.0, 10),
            ConditionFit("c1", Estimate(reason="at the floor"), None, 10),
        ],
        items=[ItemFit("a", 4.2, 1, 5, 10, False), ItemFit("b", 12.0, 1, 0, 10, True)],
    )
    crowd = Crowd.fitted(study, "abcd", model)
    assert (crowd.srts_db, crowd.allowances_db) == ([6, 0], [4, 8, 0, 0])
    first_block = adaptive.blocks(study, 0)[0]
    starts_db = adaptive.begin(study, 0, crowd).snrs_db
    assert {trial.word: snr_db for trial, snr_db in zip(first_block, starts_db, strict=True)} == {
        0: 10,
        1: 14,
    }
    assert Crowd.fitted(study, "abcd", ModelFit(reason="too few")) == Crowd.unknown(study)


def test_tracks_that_an_earlier_release_stored_go_on_as_they_would_have():
    study = adaptive_settings(1, words_per_cell=8)
    tracks = Tracks.from_json(
        "[[0.0],[5.0],5.0,[0,0,0,0,0,0,0,0],[0,0,0,0,0,0,0,0],[0.0,0.0,-6.0,-8.0],[1,1]]"
    )
    for right in (0, 0, 1, 1):
        tracks = tracks.after(study, right)
    assert tracks.snrs_db == [0, 0, -6, -8, -4, -2, -4, -6]


@pytest.mark.parametrize("task", [Task(5), Task(1, 0.5), Task(3, 0.1)])
def test_a_track_settles_midway_between_guessing_and_all_correct(task):
    study, random = adaptive_settings(1, words_per_cell=60), np.random.default_rng(0)
    last_db = []
    for _ in range(12):
        tracks = adaptive.begin(study, 0, None)
        for number in range(60):
            chance = proportion_correct(tracks.snrs_db[number], 9, 4, task.guess_rate)
            tracks = tracks.after(study, sum(task.draw(chance, 0.3, random)), task)
        last_db += tracks.snrs_db[-10:]
    assert np.mean(last_db) == pytest.approx(9, abs=1)
    assert Tracks.from_json(tracks.to_json()) == tracks
