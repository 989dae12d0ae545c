"""Payment lists, and the check of pasted codes."""

import pytest

from gesilab.design.recruitment import pasted_codes
from gesilab.errors import Refusal
from tests.support.ears import Ears
from tests.support.staff import text_of
from tests.support.studies import add_study, pass_minutes, run_jobs

TAB = "/studies/pilot/payment"
OWNERS = {"ABCD-2345": "alice", "WXYZ-6789": "Ｂｏｂｓ-2345"}


def verdicts(text):
    return [(each.number, each.code, each.status) for each in pasted_codes.check(text, OWNERS)]


def test_every_real_finisher_is_approved_and_the_rest_have_lists_of_their_own(store, client, staff, arrive):
    study = add_study(store, recruiter={"kind": "prolific", "completed_code": "C0DE"})

    def hit_by_an_error(visitor):
        client.post(f"{visitor.home}/errors", json={"detail": "No sound"}).raise_for_status()
        return visitor

    hit_by_an_error(arrive(study, "5F00AA")).finish()
    flagged = arrive(study, "5f00bb", ears=Ears(pips=3)).finish()
    staff.post(f"{flagged.page}/judgement", excluded="true")
    arrive(study, "P01", setting="laboratory").finish()
    arrive(study, "young", age="12")
    hit_by_an_error(arrive(study, "stuck"))
    recovered, left = (
        hit_by_an_error(arrive(study, name)).go_to("headphones") for name in ("recovered", "left")
    )
    pass_minutes(store, left.token, 61)
    pass_minutes(store, arrive(study, "bored").token, 61)
    for cohort in ("simulated", "preview"):
        arrive(study, cohort, cohort).finish()
    run_jobs(store)

    expected = {
        "approve": b"5f00aa\n5f00bb\n",
        "screened-out": b"young\n",
        "technical-failures": b"stuck\nleft\n",
        "laboratory": b"P01\n",
    }
    assert {name: staff.get(f"{TAB}/{name}.txt").content for name in expected} == expected
    assert "Approval list 2" in staff.read(TAB) and recovered.run.listener.outcome is None


def test_only_a_real_finishers_code_is_valid(study, staff, arrive):
    alice, _ = (arrive(study, name).finish() for name in ("alice", "bob"))
    visitors = (alice, arrive(study, "unfinished"), arrive(study, "simulated", "simulated").finish(), alice)
    text = text_of(staff.post(TAB, codes="\n".join(each.run.listener.completion_code for each in visitors)))
    assert "Valid 1 Unknown 2 Reused 1 Mismatched 0 Finished, not pasted 1" in text
    assert "not among these codes bob" in text


@pytest.mark.parametrize(
    "line",
    [
        "abcd-2345",
        "ＡＢＣＤ－２３４５",
        "ABCDー2345",
        "ABCD–2345",
        " a b c d 2 3 4 5 ",
        "ABCD2345",
        "\ufeffABCD\u200b-2345",
        '17\tsomeone\t"ABCD-2345"\t2027-01-02 10:00',
        "コードはABCD-2345です。",
        "ABCD-2345, I said ABCD-2345",
    ],
)
def test_a_code_is_found_however_it_is_written(line):
    assert verdicts(line) == [(1, "ABCD-2345", "valid")]


def test_nothing_that_was_pasted_goes_without_a_verdict():
    assert verdicts("Code\r\n\r\nABCD-2346\nABCD-2345, QQQQ-2222, wxyz6789") == [
        (1, None, "unknown"),
        (3, "ABCD-2346", "unknown"),
        (4, "ABCD-2345", "valid"),
        (4, "WXYZ-6789", "valid"),
        (4, "QQQQ-2222", "unknown"),
    ]


def test_a_reused_code_is_valid_for_its_owner_even_if_they_come_second():
    assert verdicts("thief\tWXYZ-6789\nbobs-2345\tWXYZ-6789") == [
        (1, "WXYZ-6789", "reused"),
        (2, "WXYZ-6789", "valid"),
    ]


@pytest.mark.parametrize(
    ("owner", "line"),
    [
        ("Mary Jane", "Mary Jane\tABCD-2345"),
        ("Mary Jane", '"mary\u00a0 JANE","ABCD-2345"'),
        ("山田 太郎", "山田\u3000太郎\tABCD-2345"),
        ("山田 太郎", "山田太郎です。コードはABCD-2345です。"),
        ("bob", "I am bob. My code is ABCD-2345"),
        ("bob", "私はbobです。ABCD-2345"),
        ("bob", "bob-ABCD-2345"),
        ("bob", "abcd2345_Bob"),
        ("bob", "TASK-0001,bob,ABCD-2345"),
        ("bob", "TASK-2345,bob,ABCD-2345,17"),
        ("bob@example.org", "<bob@example.org>; ABCD-2345"),
        ("O'Brien", "O’Brien ABCD-2345"),
        ("राहुल", "राहुल,ABCD-2345"),
        ("Işık", "Işık,ABCD-2345"),
    ],
)
@pytest.mark.parametrize("copier", ["copier", "stranger", "Mary", "bob.smith", "山田", "रोहल"])
def test_the_owner_is_recognised_however_they_are_named(owner, line, copier):
    others = ["copier", "Mary", "山田", "17"]
    found = pasted_codes.check(f"{copier}\tABCD-2345\n{line}", {"ABCD-2345": owner}, others)
    assert [(each.number, each.status) for each in found] == [(1, "reused"), (2, "valid")]


@pytest.mark.parametrize("copied", ["I am alice ABCD-2345", "alice-ABCD-2345", "alice ABCD-2345"])
def test_a_copier_gains_nothing_by_quoting_the_owner(copied):
    for own in ("ABCD-2345", copied):
        assert verdicts(f"thief\t{copied}\nalice\t{own}")[1] == (2, "ABCD-2345", "valid")


def test_a_row_with_a_false_code_has_one_verdict():
    assert verdicts("TASK-2345,alice,QQQQ-2222") == [(1, "QQQQ-2222", "unknown")]


def test_a_code_beside_another_listener_s_name_is_marked(study, staff, arrive):
    code = arrive(study, "alice").finish().run.listener.completion_code
    arrive(study, "Never Finished")
    text = text_of(staff.post(TAB, codes=f"never finished\t{code}"))
    assert "Valid 0 Unknown 0 Reused 0 Mismatched 1 Finished, not pasted 1" in text
    assert "The line names Never Finished" in text


def test_whoever_gave_every_word_is_on_a_list(study, staff, arrive):
    visitor = arrive(study, "nearly").go_to("closing_pips")
    assert staff.get(f"{TAB}/all-words.txt").text == "nearly\n" and "Gave every word 1" in staff.read(TAB)
    visitor.finish()
    assert [staff.get(f"{TAB}/{name}.txt").text for name in ("all-words", "approve")] == ["", "nearly\n"]


def test_a_technical_failure_stays_listed_until_the_listener_gets_further(
    store, study, client, staff, arrive
):
    visitor = arrive(study, "stuck").go_to("word", number=2)
    client.post(f"{visitor.home}/errors", json={"detail": "No sound"}).raise_for_status()
    pass_minutes(store, visitor.token, 61)
    visitor.open().raise_for_status()
    assert staff.get(f"{TAB}/technical-failures.txt").text == "stuck\n"
    visitor.go_to("word", number=2)
    assert staff.get(f"{TAB}/technical-failures.txt").text == "stuck\n"
    visitor.go_to("word", number=3)
    assert staff.get(f"{TAB}/technical-failures.txt").text == ""


def test_too_many_lines_are_refused():
    with pytest.raises(Refusal, match="at most 10,000 lines"):
        verdicts("x\n" * 10_001)
