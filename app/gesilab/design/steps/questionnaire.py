"""The questions that every listener answers, and the gates that screen people out by their answers."""

import unicodedata
from collections.abc import Mapping

from gesilab.design.settings import Screening, StudySettings
from gesilab.errors import Problems

MOST_CHARACTERS = 500
CHOICES = {
    "first_language": ("study", "other"),
    "hearing_difficulty": ("no", "yes"),
    "headphone_type": ("over_ear_wired", "over_ear_wireless", "in_ear_wired", "in_ear_wireless", "none"),
}


def field_names(settings: StudySettings) -> list[str]:
    return ["age", *CHOICES, *(f"question_{question.name}" for question in settings.questions)]


def read_answers(settings: StudySettings, form: Mapping[str, str]) -> dict[str, str]:
    """Read the answers by field name. If some are invalid, raise `Problems` with their names."""
    answers = {name: form.get(name, "").strip() for name in field_names(settings)}
    age = answers["age"] = unicodedata.normalize("NFKC", answers["age"])
    wrong = [] if age.isascii() and age.isdigit() and len(age) <= 3 and 1 <= int(age) <= 120 else ["age"]
    wrong += [name for name, choices in CHOICES.items() if answers[name] not in choices]
    for question in settings.questions:
        answer = answers[name := f"question_{question.name}"]
        fits = answer in question.choices if question.choices else len(answer) <= MOST_CHARACTERS
        if not (fits and "\0" not in answer if answer else not question.required):
            wrong.append(name)
    if wrong:
        raise Problems(wrong)
    return answers


def reports_hearing_difficulty(answers: Mapping[str, str] | None) -> bool:
    return answers is not None and answers["hearing_difficulty"] == "yes"


def closed_gate(screening: Screening, answers: Mapping[str, str], any_hearing: bool = False) -> str | None:
    """The name of the first gate that screens this person out, or None if they may take part."""
    closed = {
        "age": int(answers["age"]) < screening.minimum_age,
        "hearing": screening.normal_hearing and not any_hearing and reports_hearing_difficulty(answers),
        "language": screening.first_language and answers["first_language"] == "other",
    }
    return next((gate for gate, is_closed in closed.items() if is_closed), None)
