"""What the page after a withdrawal needs to know about the listener."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, StringConstraints, ValidationError

from gesilab.services.participation.runs import Run

Pseudonym = Annotated[str, StringConstraints(pattern=r"^\w{1,40}$")]


class Leaver(BaseModel):
    """The withdrawal form carries these fields, as the server has nothing left when it is sent again."""

    study: str
    pseudonym: Pseudonym
    recruiter_id: str
    cohort: str
    setting: Literal["remote", "laboratory"] | None = None
    before_the_words: bool

    @classmethod
    def of(cls, run: Run) -> Self:
        listener = run.listener
        return cls(
            study=run.study.name,
            pseudonym=listener.pseudonym,
            recruiter_id=listener.recruiter_id,
            cohort=listener.cohort,
            setting=run.setting,
            before_the_words=not listener.words_answered,
        )

    @classmethod
    def from_form(cls, form: dict[str, str]) -> Self | None:
        try:
            return cls.model_validate(form)
        except ValidationError:
            return None
