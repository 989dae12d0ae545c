"""The same words by several talkers, from the design to the export."""

import csv
from collections import Counter, defaultdict
from dataclasses import replace

import pytest

import gesilab
from gesilab.design import procedures, recipes
from gesilab.design.items import Take
from gesilab.design.procedures import stimuli
from gesilab.design.procedures.trials import Trial
from gesilab.services import rendering
from gesilab.services.authoring.inputs import bundled_lists
from gesilab.services.export import report
from gesilab.services.results.snapshot import Snapshot
from gesilab.sound import mixing
from gesilab.sound.levels import level_db_spl
from gesilab.sound.recordings import read_recording
from gesilab.sound.speech import trimmed
from tests.results.support import finisher, table
from tests.support.corpus import TINY, TWO_CONDITIONS
from tests.support.designs import paper_study
from tests.support.studies import add_study, run_jobs


def with_talkers(study, count):
    def said_by_all(word):
        others = (Take(talker=f"t{n}", file="f", recording=f"{word.text}-{n}") for n in range(1, count))
        return word.model_copy(update={"talker": "t0", "other_takes": tuple(others)})

    words = tuple(map(said_by_all, study.materials.words))
    return replace(study, materials=study.materials.model_copy(update={"words": words}))


@pytest.mark.parametrize(("count", "words_per_cell"), [(2, 20), (2, 3), (3, 4), (5, 5)])
def test_talkers_share_each_condition_equally_and_every_recording_is_heard(count, words_per_cell):
    study = with_talkers(paper_study(design={"words_per_cell": words_per_cell, "block_size": 5}), count)
    settings, talkers_of = study.settings, defaultdict(set)
    for slot in range(settings.cell_count):
        shares = defaultdict(Counter)
        for block in procedures.of(settings).blocks(settings, slot):
            for trial in block:
                talker = stimuli.take(study, trial).talker
                shares[trial.condition][talker] += 1
                talkers_of[trial.word].add(talker)
        for share in shares.values():
            assert len(share) == count and max(share.values()) - min(share.values()) <= 2
    assert {len(each) for each in talkers_of.values()} == {count}


def test_conditions_are_compared_on_the_same_recordings():
    study = with_talkers(paper_study(), 3)
    names = [each.name for each in study.settings.conditions]
    assert len({recipes.mixture(study, Trial(7, name, 3.0)) for name in names}) == 1


@pytest.mark.postgresql(again=False)
def test_the_export_names_the_talker_whose_recording_was_heard_and_measured(client, store, tmp_path):
    folder, entries = bundled_lists.path("en").parent, bundled_lists.entries("en")
    rows = [
        (entries[number + 9 * talker].file, entries[number].text, f"={talker}")
        for number in range(9)
        for talker in range(2)
    ]
    with (tmp_path / "list.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("file", "word", "talker"), *rows])
    speech = {"words": str(tmp_path / "list.csv"), "recordings": str(folder)}
    sections = {"design": TINY, "conditions": TWO_CONDITIONS, "analysis": {"metrics": []}}
    study = add_study(store, speech=speech, **sections)
    finisher(client, store)
    run_jobs(store)

    trials, sounds = table(store, study, "trials"), table(store, study, "stimuli")
    assert trials.word.is_unique and set(trials.groupby(["condition", "talker"]).size()) == {2}
    assert set(trials.talker) == {"'=0", "'=1"}
    assert len(trials.merge(sounds, on=["word", "condition", "snr_db", "talker"])) == len(trials)
    snapshot = Snapshot(store, study, "real")
    [numbered] = snapshot.trials.values()
    assert [f"'={each}" for each in numbered["talker"]] == trials.talker.tolist()
    assert "There were 2 talkers" in report.report(snapshot, {}).decode()

    for sound in sounds[:2].itertuples():  # one word at two SNRs, and so by both talkers
        assert (sound.file, sound.word, sound.talker[1:]) in rows
        clean = trimmed(read_recording(folder / sound.file))
        heard = rendering.samples(store, recipes.stimulus(study, Trial(0, "plain", float(sound.snr_db))))
        heard = heard[mixing.word_stretch(clean, study.settings.design.noise_before_s)]
        direct = gesilab.gesi(clean, heard, 48000, 0.5, level_db_spl=level_db_spl(clean))
        assert sound.gesi_d_rho_050 == pytest.approx(direct.d, abs=1e-4)
    assert sounds[:2].talker.is_unique
