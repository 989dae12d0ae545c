"""The [recruiter] section of a study's settings."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, HttpUrl, StringConstraints, field_validator, model_validator

from gesilab.design.recruitment.id_lists import one_by_one
from gesilab.design.section import Code, Line, Name, Section

Ids = Annotated[tuple[Line, ...], Field(max_length=20_000), BeforeValidator(one_by_one)]
Names = Annotated[tuple[Name, ...], BeforeValidator(one_by_one)]


class Recruiter(Section):
    """How listeners arrive, and how they are sent back."""

    kind: Literal["code", "prolific", "sona", "laboratory"] = "code"
    """Where listeners come from."""
    quota: int | None = Field(default=None, ge=1)
    """The most listeners to take. With Prolific, which fills the places itself, it turns nobody away."""
    id_parameter: Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,39}$")] = "id"
    """Where the recruiter's link holds the ID, such as participantId for CloudResearch Connect."""
    completed_code: Code | None = None
    """The recruiter's own code for those who finish, if it gives you one."""
    screened_out_code: Code | None = None
    """The recruiter's code for those who are screened out."""
    no_consent_code: Code | None = None
    """The recruiter's code for those who do not consent."""
    completed_url: HttpUrl | None = None
    """The recruiter's address for those who finish, if it gives you one."""
    screened_out_url: HttpUrl | None = None
    """The recruiter's address for those who are screened out."""
    credit_url: HttpUrl | None = None
    """SONA's client-side completion URL; `survey_code` is filled in."""
    admit: Ids = ()
    """If given, only these IDs may take part."""
    refuse: Ids = ()
    """These IDs may not take part."""
    not_from_studies: Names = ()
    """Refuse anyone who took part in one of these studies."""

    @property
    def link_parameter(self) -> str:
        """The parameter of the study's link that holds the listener's ID."""
        return {"prolific": "PROLIFIC_PID", "sona": "survey_code"}.get(self.kind, self.id_parameter)

    @property
    def gives_personal_codes(self) -> bool:
        """Whether each listener who finishes hands in a code of their own."""
        return self.kind == "code" and not self.completed_code and not self.completed_url

    @property
    def enforced_quota(self) -> int | None:
        """Prolific refills a returned place without telling us, so our count would refuse the replacement."""
        return None if self.kind == "prolific" else self.quota

    @field_validator("id_parameter")
    @classmethod
    def _not_reserved(cls, name: str) -> str:
        if name == "key":
            raise ValueError("laboratory links use the name 'key'; choose another")
        return name

    @model_validator(mode="after")
    def _has_an_exit(self) -> Self:
        if self.kind == "prolific" and not self.completed_code:
            raise ValueError("a Prolific study needs `completed_code`")
        if self.kind == "sona" and not self.credit_url:
            raise ValueError("a SONA study needs `credit_url`")
        return self
