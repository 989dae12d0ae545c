"""A study of sentences, from its answers to its review and its exports."""

import tomllib
from dataclasses import dataclass, field

import numpy as np
import pytest

import gesilab
from gesilab.design.editing import study_file
from gesilab.design.editing.validation import InvalidSettings, validated
from gesilab.design.modes.sentence import SentenceMode
from gesilab.design.modes.spellings import KeywordSpellings
from gesilab.design.settings import Scoring
from gesilab.services import studies
from gesilab.services.authoring import creation
from gesilab.services.monitoring import spellings
from gesilab.services.results import fitting
from tests.results.support import exported, table
from tests.support.ears import Ears
from tests.support.sentences import DESIGN, SentenceEars, add_sentence_study
from tests.support.studies import add_study

pytestmark = pytest.mark.postgresql(again=False)
TAB = "/studies/pilot/answers"


@dataclass
class Typist(Ears):
    """Types each sentence, with these changes."""

    changes: dict[str, str] = field(default_factory=dict)

    def answer(self, study, step):
        text = study.materials.words[step.trial.word].text if step.trial else super().answer(study, step)
        for old, new in self.changes.items():
            text = text.replace(old, new)
        return text


@pytest.fixture
def study(store):
    return add_sentence_study(store)


def now(store):
    return studies.by_name(store, "pilot")


def wrong_keywords(store):
    return sorted(table(store, now(store), "keywords").query("correct == 0").keyword)


def test_the_exports_give_each_sentences_count_and_each_keywords_score(store, study, arrive, staff, tmp_path):
    ears = [SentenceEars(random=np.random.default_rng(seed)) for seed in range(4)]
    visitors = [arrive(study, f"id{number}", ears=each).finish() for number, each in enumerate(ears)]
    trials, keywords = table(store, study, "trials"), table(store, study, "keywords")
    words = study.materials.words
    assert trials[["word", "n_correct", "n_scored"]].to_numpy().tolist() == [
        [words[item].text, count, len(words[item].keywords)]
        for each in ears
        for item, count in each.sent.items()
    ]
    assert list(trials.correct) == list(trials.n_correct == trials.n_scored)
    assert list(trials.answer.isna()) == list(trials.n_correct == 0)
    by_trial = keywords.groupby(["listener", "trial"], sort=False).correct
    assert list(by_trial.agg(list)) == [
        [1] * right + [0] * (scored - right)
        for right, scored in zip(trials.n_correct, trials.n_scored, strict=True)
    ]
    assert set(table(store, study, "codebook").query("table == 'keywords'").column.dropna()) == set(keywords)

    (file := tmp_path / "trials.csv").write_bytes(exported(store, study, "trials"))
    theirs = gesilab.analyse(file).tables["model_conditions"]
    ours = table(store, study, "model_conditions")
    assert [row["srt_db"] for row in theirs] == pytest.approx(list(ours.srt_db), abs=1e-3)

    pages = " ".join(staff.read(each.page) for each in visitors)
    part = trials.query("0 < n_correct < n_scored").iloc[0]
    missed = next(each for each in words if each.text == part.word).keywords[part.n_correct :]
    row = f"{part.answer} {part.n_correct} of {part.n_scored} {' '.join(each.text for each in missed)}"
    assert f"{row} {part.condition}" in pages and "Understood nothing 0 of" in pages

    fitting.update(store, study, "real")
    fitting.update_models(store, study, "real")
    results = staff.get("/studies/pilot/results").text  # a sentence's number is no keyword's
    assert "Hardest sentences" in results and "/answers?" not in results


def test_a_keywords_spelling_is_accepted_kept_in_the_file_and_withdrawn(
    store, study, arrive, staff, monkeypatch
):
    keyword = study.mode.spellings.targets[1].text
    typo, times = f"{keyword[:-1]}q{keyword[-1]}", len(study.mode.spellings.targets[1].items)
    for number, changes in enumerate([{keyword: typo}, {keyword: typo.upper()}, {keyword: ""}, {}]):
        arrive(study, f"id{number}", ears=Typist(changes=changes)).finish()
    [(target, typed, count, of)] = spellings.commonest(store, study, "real")
    assert (target, typed.lower(), count, of) == (1, typo.lower(), 2 * times, 4 * times)
    assert "babble" not in staff.get(TAB).text and f"{keyword} {typed}" in staff.read(TAB, word=1)

    other = study.materials.words[0].keywords[0].text
    assert "is itself spoken" in staff.post(f"{TAB}/accept", word=1, spelling=other).json()["detail"]
    for spelling in (typo, typo.upper()):
        staff.post(f"{TAB}/accept", word=1, spelling=spelling).raise_for_status()
    assert wrong_keywords(store) == [keyword] * times
    first = table(store, now(store), "words").iloc[0]
    assert f"{keyword}={typo}" in first.alternatives and first.keywords.split()[1] == keyword
    written = tomllib.loads(study_file.text(study_file.recreating(now(store))))
    assert written["speech"]["alternatives"] == {keyword: [typo]}
    assert add_study(store, **written | {"name": "again"}).materials.words == now(store).materials.words

    staff.post(f"{TAB}/undo", word=1, spelling=typo).raise_for_status()
    assert now(store).materials == study.materials and wrong_keywords(store) == [keyword] * 3 * times

    monkeypatch.setattr(KeywordSpellings, "most_answers", 3 * 6)
    assert "latest 3 listeners" in staff.read(TAB) and "latest" not in staff.read(TAB, word=1)
    assert spellings.commonest(store, study, "real") == [(1, typo.upper(), times, 3 * times)]


def test_a_rule_that_is_changed_after_the_launch_scores_everyone_again(store, study, arrive):
    keywords = [each.text for word in study.materials.words[:6] for each in word.keywords]
    past = next(each for each in keywords if each.endswith("ked"))
    arrive(study, "id", ears=Typist(changes={past: past[:-2]})).finish()
    assert set(wrong_keywords(store)) == {past}
    assert "The tense had to be right." in study.mode.how_scored

    lenient = study.settings.model_copy(update={"scoring": Scoring(tense=True)})
    creation.revise(store, study, lenient, {})
    assert not wrong_keywords(store) and table(store, now(store), "trials").correct.all()
    report = exported(store, now(store), "report").decode()
    assert (
        "Regular past tenses and their presents counted as the same." in report and "scoring.tense" in report
    )
    with pytest.raises(InvalidSettings, match="those of English"):
        validated({"name": "a", "language": "de", "scoring": {"tense": True}})


def test_an_answer_with_too_many_guesses_is_kept_and_earns_nothing(store, study, arrive):
    visitor = arrive(study, "id", ears=Typist()).go_to("word")
    guesses = visitor.reply()["value"] + " guess" * visitor.view["steps"][0]["answer_limit"]
    assert visitor.answer(value="x" * 501).status_code == 422
    visitor.answer(value=guesses).raise_for_status()
    assert table(store, study, "trials")[["answer", "n_correct"]].to_numpy().tolist() == [[guesses, 0]]


def test_practice_does_not_show_which_words_capitals_mark(study):
    texts = ["The OLD DOG SLEPT on a MAT.", "We watched TV in June."]
    words = [study.materials.words[0].model_copy(update={"text": text}) for text in texts]
    mode = SentenceMode(study.settings, words)
    assert [mode.revealed(0), mode.revealed(1)] == ["THE OLD DOG SLEPT ON A MAT.", texts[1]]


def test_a_simulated_answer_has_as_many_keywords_right_as_asked(study):
    random = np.random.default_rng(0)
    for item in list(study.test_words) * 30:
        right = tuple(random.random(len(study.materials.words[item].keywords)) < 0.5)
        assert study.answer_key.marks(item, study.mode.simulated_answer(item, right, random)) == right


def test_adaptive_tracks_follow_the_keywords(store, arrive):
    design = DESIGN | {"procedure": "adaptive", "snrs_db": list(range(-16, 9, 2)), "words_per_cell": 12}
    study = add_sentence_study(store, design=design)
    ears = SentenceEars(srts_db={"babble": 2, "steady": -9})
    arrive(study, "id", ears=ears).finish()
    late = table(store, study, "trials").groupby("condition").tail(6).groupby("condition").snr_db.mean()
    assert dict(late) == pytest.approx(ears.srts_db, abs=2)
    assert dict(table(store, study, "srt").set_index("condition").srt_db) == pytest.approx(
        ears.srts_db, abs=1
    )
