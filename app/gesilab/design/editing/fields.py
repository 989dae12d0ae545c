"""The settings as the model describes them, for the form, the comments in study.toml and the reference."""

from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, NamedTuple

from gesilab.design.settings import StudySettings

Kind = Literal[
    "line", "text", "number", "flag", "choice", "choices", "numbers", "lines", "table", "section", "sections"
]

_SPELLED = {"snrs": "SNRs", "gesi": "GESI", "rho": "ρ", "url": "URL", "id": "ID"}
_UNITS = {"db": " (dB)", "s": " (s)"}


class Setting(NamedTuple):
    name: str
    kind: Kind
    help: str
    schema: dict[str, Any]  # its JSON schema, without the null of an optional setting
    members: tuple["Setting", ...]  # of a section
    is_hidden: bool = False  # until the user asks for all settings; see `on_request.offered`
    hidden_choices: tuple[str, ...] = ()  # likewise

    @property
    def is_on_request(self) -> bool:
        return "onRequest" in self.schema

    @property
    def default(self) -> Any:
        return self.schema.get("default")

    @property
    def choices(self) -> list[str]:
        return list(self.schema.get("items", self.schema).get("enum", []))

    @property
    def label(self) -> str:
        *words, last = (_SPELLED.get(word, word) for word in self.name.split("_"))
        label = " ".join(words) + _UNITS.get(last, f" {last}") if words else last
        return label[0].upper() + label[1:] if label[0].isascii() else label

    def member(self, name: str) -> "Setting":
        return next(each for each in self.members if each.name == name)


@cache
def study_settings() -> Setting:
    schema = StudySettings.model_json_schema()
    return _setting("study", schema, schema["$defs"])


def leaves(section: Setting, prefix: str = "") -> Iterator[tuple[str, Setting]]:
    """Every setting that holds a value, by its dotted name."""
    for each in section.members:
        yield from leaves(each, f"{prefix}{each.name}.") if each.members else [(prefix + each.name, each)]


def _setting(name: str, schema: dict[str, Any], models: dict[str, Any]) -> Setting:
    schema = schema.get("anyOf", [{}])[0] | schema
    reference = schema.get("items", schema).get("$ref")
    model = models[reference.rsplit("/", 1)[1]] if reference else schema
    members = tuple(_setting(key, each, models) for key, each in model.get("properties", {}).items())
    described = " ".join((schema.get("description") or model.get("description", "")).split())
    return Setting(name, _kind(schema, bool(members)), described, schema, members)


def _kind(schema: dict[str, Any], has_members: bool) -> Kind:
    match schema:
        case {"type": "array"} if has_members:
            return "sections"
        case _ if has_members:
            return "section"
        case {"enum": _}:
            return "choice"
        case {"items": {"enum": _}}:
            return "choices"
        case {"items": {"type": "number" | "integer"}}:
            return "numbers"
        case {"type": "array"}:
            return "lines"
        case {"type": "object"}:
            return "table"
        case {"type": "boolean"}:
            return "flag"
        case {"type": "number" | "integer"}:
            return "number"
    return "text" if schema.get("maxLength", 0) > 5000 else "line"
