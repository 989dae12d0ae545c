"""What a listener's browser is told of a closed set, and what it may answer."""

import io

import pytest
import soundfile

from gesilab.store.tables import responses
from tests.support.adaptive import render_next
from tests.support.closed_sets import GuessingEars, add_rhyme_test
from tests.support.studies import rows
from tests.support.visitor import Visitor

DESIGN = {"snrs_db": [-20, 10], "words_per_cell": 2, "block_size": 4, "practice_words": 2}


@pytest.mark.parametrize("design", [{"fixed_level": "speech"}, {"procedure": "adaptive"}])
def test_all_items_come_in_files_of_one_size_and_length_under_the_same_headers(client, store, design):
    study = add_rhyme_test(store, DESIGN | design)
    visitor, files = Visitor(client, store, GuessingEars()).begin(), []
    while visitor.view["steps"]:
        if visitor.step.trial:
            render_next(visitor)
            files.append(visitor.sound().raise_for_status())
        visitor.answer().raise_for_status()

    assert len(files) == len(study.materials.words)
    assert len({tuple(each.headers.items()) for each in files}) == 1
    assert len({soundfile.info(io.BytesIO(each.content)).frames for each in files}) == 1
    assert len(set(study.materials.extra_noise_s.values())) > 1


def test_the_browser_learns_the_choices_alone_and_must_answer_with_one(client, store):
    study = add_rhyme_test(store, DESIGN)
    visitor = Visitor(client, store, GuessingEars()).begin().go_to("word")
    view, word = visitor.view["steps"][0], study.materials.words[visitor.step.trial.word]
    assert sorted(view["choices"][0]) == list(word.places[0].choices)
    assert all(
        isinstance(value, int | float) for name, value in view.items() if name not in ("kind", "choices")
    )
    visitor.open()
    assert visitor.view["steps"][0]["choices"] == view["choices"]

    for wrong in ("", "zzz", word.text.upper(), " ".join(view["choices"][0])):
        assert visitor.answer(value=wrong).status_code == 422
    assert not rows(store, responses, kind="word")
    assert visitor.answer(value=word.text).json()["feedback"] is None
