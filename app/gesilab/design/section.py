"""What every section of a study's settings is built on."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, GetJsonSchemaHandler, StringConstraints

Name = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9_-]{0,39}$")]
Line = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300, pattern=r"^[^\x00-\x1f]*$")
]
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=20_000, pattern=r"^[^\x00]*$")]
Code = Annotated[str, StringConstraints(strict=True, pattern=r"^[A-Za-z0-9]{1,40}$")]


def require_distinct(what: str, values: Iterable[object]) -> None:
    listed = list(values)
    if repeated := [value for value in listed if listed.count(value) > 1]:
        raise ValueError(f"{what} {repeated[0]!r} is given twice")


@dataclass(frozen=True)
class OnRequest:
    """Marks a setting or a section that the paper's experiment does not need: `Annotated[int, OnRequest()]`.

    The form and study.toml leave it out unless it differs from its default, or the user asks for it.
    """

    response: str = ""  # a study with this response mode always shows it
    only_choices: tuple[str, ...] = ()  # if not the whole setting is on request, but these of its choices

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        if self.only_choices:
            return handler(schema) | {"choicesOnRequest": dict.fromkeys(self.only_choices, self.response)}
        return handler(schema) | {"onRequest": self.response}


class Section(BaseModel):
    """A field's docstring is its help in the form, its comment in study.toml and its row in the reference."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
    )
