"""Hearing loss does not stop a laboratory participant who has an audiogram, whenever that is given."""

from gesilab.auditory.hearing import Hearing
from gesilab.services.audiograms import changes
from gesilab.services.monitoring import admission, roster
from tests.results.support import exported
from tests.support.ears import Ears
from tests.support.forms import form_of
from tests.support.studies import add_study

LOSS = Hearing.of({500: 30, 4000: 60}, {500: 90, 4000: 110})


def test_an_audiogram_that_came_first_opens_both_gates(store, study, arrive):
    roster.laboratory_paths(store, study, ["P01", "P02"])
    for participant, difficulty in ("p01", "yes"), ("P02", "no"):
        changes.save(store, study, participant.upper(), LOSS)
        deaf = Ears(headphones=False, pips=0)
        visitor = arrive(study, participant, setting="laboratory", ears=deaf, hearing_difficulty=difficulty)
        assert visitor.finish().run.listener.outcome == "completed"


def test_whoever_was_stopped_goes_on_once_they_have_an_audiogram(store, study, arrive):
    by_question = arrive(study, "P01", setting="laboratory", hearing_difficulty="yes")
    by_check = arrive(study, "P02", setting="laboratory", ears=Ears(headphones=False)).finish()
    for visitor, gate in (by_question, "hearing"), (by_check, "headphones"):
        assert visitor.run.listener.gate == gate
        changes.save(store, study, visitor.run.listener.recruiter_id, LOSS)
        visitor.open()
        assert visitor.step.kind == "calibration"
        listener = visitor.finish().run.listener
        assert (listener.outcome, listener.gate, listener.words_answered) == ("completed", None, 20)


def test_the_other_gates_and_a_closed_study_still_stop_them(store, study, arrive):
    foreign = arrive(study, "P01", setting="laboratory", hearing_difficulty="yes", first_language="other")
    late = arrive(study, "P02", setting="laboratory", hearing_difficulty="yes")
    changes.save(store, study, "P01", LOSS)
    admission.change_state(store, study, "closed")
    changes.save(store, study, "P02", LOSS)
    assert [(each.run.listener.outcome, each.run.listener.gate) for each in (foreign, late)] == [
        ("screened_out", "language"),
        ("screened_out", "hearing"),
    ]


def test_an_audiogram_opens_no_gate_for_a_remote_listener_of_that_id(store, study, arrive):
    roster.laboratory_paths(store, study, ["P01"])
    changes.save(store, study, "P01", LOSS)
    assert arrive(study, "P01", hearing_difficulty="yes").run.listener.gate == "hearing"


def test_where_any_hearing_is_admitted_only_the_laboratory_waives_the_headphone_check(store, arrive):
    study = add_study(store, screening={"normal_hearing": False})
    for setting, gate in ("laboratory", None), ("remote", "headphones"):
        visitor = arrive(
            study, setting, setting=setting, ears=Ears(headphones=False), hearing_difficulty="yes"
        )
        assert visitor.go_to("pips").run.listener.gate == gate


def test_the_experimenter_lets_someone_go_on_whose_audiogram_is_still_to_come(study, staff, arrive):
    visitor = arrive(
        study, "P01", setting="laboratory", ears=Ears(headphones=False), hearing_difficulty="yes"
    )
    form_of(staff.get(visitor.page), "Let them go on").send(staff.client).raise_for_status()
    visitor.open()
    assert visitor.go_to("pips").run.listener.outcome is None
    assert "Until they have an audiogram" in staff.read(visitor.page)
    remote = arrive(study, "far", hearing_difficulty="yes")
    assert staff.post(f"{remote.page}/admit").is_error and remote.run.listener.gate == "hearing"


def test_one_poor_ear_loses_no_sitting_though_they_report_no_difficulty(store, study, staff, arrive):
    visitor = arrive(study, "P01", setting="laboratory", ears=Ears(headphones=False)).finish()
    assert visitor.run.listener.gate == "headphones"
    form_of(staff.get(visitor.page), "Let them go on").send(staff.client).raise_for_status()
    visitor.open()
    listener = visitor.finish().run.listener
    assert (listener.outcome, listener.words_answered) == ("completed", 20)

    hard_of_hearing = arrive(study, "P02", setting="laboratory", hearing_difficulty="yes")
    admission.admit_despite_hearing(store, study, hard_of_hearing.pseudonym)
    hard_of_hearing.open()
    hard_of_hearing.finish()
    report = exported(store, study, "report").decode()
    for reason in "reporting hearing difficulty", "failing the headphone check":
        assert f"The results include 1 listener with no audiogram who went on after {reason}." in report
    assert "GESI took normal ears for the 1 listener who reported hearing difficulty." in report
