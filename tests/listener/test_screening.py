"""The questions, the gates and the headphone check."""

import pytest

from gesilab.services.participation import places
from gesilab.store import tables
from tests.support.ears import Ears
from tests.support.studies import add_study, pass_minutes, rows
from tests.support.visitor import Visitor

OPEN_TO_ALL = {"headphones": "record", "minimum_age": 0, "normal_hearing": False, "first_language": False}
MISFITS = [
    ({"age": "17"}, "age"),
    ({"hearing_difficulty": "yes"}, "hearing"),
    ({"first_language": "other"}, "language"),
]


@pytest.mark.parametrize(("answers", "gate"), MISFITS)
def test_a_gate_ends_the_run_and_cannot_be_tried_again(client, store, study, answers, gate):
    visitor = Visitor(client, store)
    visitor.consent()
    assert "Thank you for your time" in visitor.answer_questions(**answers).text
    visitor.answer_questions()
    assert visitor.open().json()["state"] == "ended"
    assert (visitor.run.listener.outcome, visitor.run.listener.gate) == ("screened_out", gate)
    with store.database.reading() as connection:
        assert places.taken(connection, study) == 0


def test_a_study_can_record_everything_and_turn_nobody_away(client, store):
    add_study(store, screening=OPEN_TO_ALL)
    visitor = Visitor(client, store, Ears(headphones=False))
    visitor.consent()
    visitor.answer_questions(
        age="12", hearing_difficulty="yes", first_language="other", headphone_type="none"
    )
    visitor.open()
    assert visitor.finish().run.listener.outcome == "completed"
    assert len(rows(store, tables.responses, kind="headphones")) == 12


def test_wrong_answers_are_asked_again_and_the_rest_are_kept(client, store):
    questions = [
        {"name": "room", "text": "Where <are> you?", "choices": ["At home", "At work"]},
        {"name": "remark", "text": "Anything else?", "required": False},
    ]
    add_study(store, questions=questions)
    visitor = Visitor(client, store)
    assert "Where &lt;are&gt; you?" in visitor.consent().text
    page = visitor.answer_questions(age="thirty", question_room="Abroad", question_remark='"><i>')
    assert (page.status_code, page.text.count("Please check this answer")) == (422, 2)
    assert 'value="&#34;&gt;&lt;i&gt;"' in page.text
    assert visitor.open().status_code == 409
    visitor.answer_questions(age="３０", question_room="At home")
    stored = visitor.run.listener.questionnaire
    assert (stored["age"], stored["question_room"], stored["question_remark"]) == ("30", "At home", "")


@pytest.mark.parametrize("character", ["あ", "𠮷"])
def test_the_longest_answers_to_the_most_questions_are_taken(client, store, character):
    add_study(store, questions=[{"name": f"q{number}", "text": "Why?"} for number in range(20)])
    visitor = Visitor(client, store)
    visitor.consent()
    answers = {f"question_q{number}": character * 500 for number in range(20)}
    visitor.answer_questions(**answers).raise_for_status()
    assert answers.items() <= visitor.run.listener.questionnaire.items()


def test_one_miss_in_each_of_two_attempts_fails_the_headphone_check(client, store, study):
    visitor = Visitor(client, store).begin()
    for attempt in (1, 2):
        visitor.go_to("headphones", number=3, part=attempt)
        visitor.answer(value=str(visitor.step.sound.target % 3 + 1))
    listener = visitor.finish().run.listener
    assert (listener.gate, listener.slot) == ("headphones", None)
    assert "says nothing about your hearing" in client.get(visitor.home).text


@pytest.mark.parametrize(("misses", "trials"), [(0, 6), (1, 12)])
def test_six_of_six_passes_on_either_attempt(client, store, study, misses, trials):
    visitor = Visitor(client, store).begin().go_to("headphones")
    if misses:
        visitor.answer(value=str(visitor.step.sound.target % 3 + 1))
    assert visitor.go_to("pips_intro").run.position.slot == 0
    assert len(rows(store, tables.responses, kind="headphones")) == trials


def test_the_check_can_be_left_out(client, store):
    add_study(store, screening={"headphones": "off"})
    visitor = Visitor(client, store).begin()
    assert visitor.answer().json()["steps"][0]["kind"] == "pips_intro"


def test_failing_it_in_a_later_sitting_does_not_end_a_half_done_run(client, store, study):
    visitor = Visitor(client, store).begin().go_to("word", part=2)
    pass_minutes(store, visitor.token, 31)
    visitor.ears.headphones = False
    visitor.open()
    assert visitor.finish().run.listener.outcome == "completed"


def test_listeners_get_the_least_used_slot(client, store, study):
    visitors = [Visitor(client, store).begin().go_to("pips_intro") for _ in range(4)]
    assert [visitor.run.position.slot for visitor in visitors] == [0, 1, 2, 3]
    assert len({visitor.run.listener.seed for visitor in visitors}) == 4
    client.post(f"{visitors[1].home}/withdraw", data={"confirm": "erase"})
    assert Visitor(client, store).begin().go_to("pips_intro").run.position.slot == 1
