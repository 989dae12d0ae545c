"""The sections of a study's settings that a listener meets before the words: texts, questions and gates."""

from typing import Literal

from pydantic import Field

from gesilab.design.section import Line, Name, Section, Text


class Texts(Section):
    """What listeners read, as plain text."""

    consent: Text = ""
    """What listeners agree to. The default is a general text in the study's language."""
    instructions: Text = ""
    """Shown before the first word, after the standard instructions."""
    contact: Text = ""
    """Whom to ask for help; shown on the consent page and whenever a run cannot go on."""


class Question(Section):
    """A question to ask beside age, first language, hearing and headphone type."""

    name: Name
    """The answer's column is named question_NAME."""
    text: Line
    """The question as listeners read it."""
    choices: tuple[Line, ...] = Field(default=(), max_length=30)
    """Answers to choose from; without them, listeners type one."""
    required: bool = True
    """Whether it must be answered."""


class Screening(Section):
    """Gates, which end a run politely before the words."""

    headphones: Literal["require", "record", "off"] = "require"
    """Whether listeners must pass the headphone check, only take it, or skip it."""
    minimum_age: int = Field(default=18, ge=0, le=120)
    """Younger listeners are screened out."""
    normal_hearing: bool = True
    """Screen out those who report hearing difficulty and have no audiogram. WHIS presumes normal hearing."""
    first_language: bool = True
    """Screen out those whose first language is not the study's."""

    @property
    def has_gates(self) -> bool:
        by_questions = self.minimum_age > 1 or self.normal_hearing or self.first_language  # no age is below 1
        return by_questions or self.headphones == "require"
