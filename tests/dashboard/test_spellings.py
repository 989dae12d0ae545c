"""The Answers tab."""

from gesilab.services import studies
from gesilab.services.monitoring import spellings
from gesilab.services.results import stored_results
from tests.support.ears import Ears
from tests.support.studies import add_study, run_jobs

TAB = "/studies/pilot/answers"


class Misspelling(Ears):
    """Right on every word but the first."""

    def __init__(self, typed):
        super().__init__(threshold_db=-99)
        self.typed = typed

    def answer(self, study, step):
        return self.typed if step.trial and step.trial.word == 0 else super().answer(study, step)


def test_accepting_a_spelling_rescores_everyone_until_it_is_undone(store, study, staff, arrive):
    for number, typed in enumerate(["Kolour", "ｋｏｌｏｕｒ!", "Kolour", "other"]):
        arrive(study, f"id{number}", ears=Misspelling(typed)).finish()
    arrive(study, "simulated", "simulated", ears=Misspelling("other")).finish()

    def after_scoring():
        run_jobs(store)
        now = studies.by_name(store, "pilot")
        scores = sorted(each.word_correct_pct for each in stored_results.summaries(store, now).values())
        return spellings.commonest(store, now, "real"), scores

    before = ([(0, "Kolour", 3, 4), (0, "other", 1, 4)], [95] * 4)
    assert after_scoring() == before
    page = staff.get(TAB).text
    assert not any(condition.name in page for condition in study.settings.conditions)
    assert f"{study.materials.words[0].text} Kolour 3 75.0%" in staff.read(TAB, word=0)
    assert "Kolour" not in staff.read(TAB, word=1)

    for spelling in ("Kolour", "KOLOUR"):
        staff.post(f"{TAB}/accept", word=0, spelling=spelling).raise_for_status()
    accepted = studies.by_name(store, "pilot").materials.words[0].alternatives
    assert accepted == (*study.materials.words[0].alternatives, "Kolour")
    assert after_scoring() == ([(0, "other", 1, 4)], [95, 100, 100, 100])
    staff.post(f"{TAB}/undo", word=0, spelling="Kolour").raise_for_status()
    assert after_scoring() == before


def test_what_could_never_be_a_spelling_is_refused(store, staff):
    study = add_study(store, language="ja")
    for word, spelling, status in ((0, "?!", 422), (0, "学校", 422), (0, "あ" * 101, 422), (-1, "あ", 404)):
        assert staff.post(f"{TAB}/accept", word=word, spelling=spelling).status_code == status
    assert studies.by_name(store, "pilot").materials == study.materials


def test_another_word_of_the_study_is_no_spelling(store, study, staff, arrive):
    other = study.materials.words[1].text
    for number, typed in enumerate([other, "Kolour"]):
        arrive(study, f"id{number}", ears=Misspelling(typed)).finish()
    assert staff.get(TAB, word=0).text.count("/accept") == 1
    for spelling in (other.upper(), study.materials.words[-1].text):
        refused = staff.post(f"{TAB}/accept", word=0, spelling=spelling)
        assert refused.status_code == 422 and "another of the study's words" in refused.json()["detail"]
    assert studies.by_name(store, "pilot").materials == study.materials


def test_the_simulated_view_changes_nothing(store, study, staff, arrive):
    arrive(study, "simulated", "simulated", ears=Misspelling("other")).finish()
    spellings.accept(store, study, 0, "Kolour")
    page = staff.get(TAB).text
    assert "<strong>other</strong>" in page and "/accept" not in page and "/undo" not in page
