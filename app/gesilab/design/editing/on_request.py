"""Hiding the settings that are marked `OnRequest` from a study that does not use them."""

from collections.abc import Mapping, Sequence
from typing import Any

from gesilab.design.editing.fields import Setting, study_settings
from gesilab.design.editing.flat import as_text
from gesilab.design.editing.validation import InvalidSettings
from gesilab.design.settings import StudySettings


def offered(values: Mapping[str, Any], response: str | None = None) -> Setting:
    """All settings, with `is_hidden` set on those that a study with these values and this mode does not use.

    `values` is a dump of the settings, or what a form gave.
    """
    return _with_hidden(study_settings(), [values], response or values.get("speech", {}).get("response"))


def require_used(settings: StudySettings, response: str) -> None:
    """Refuse settings that belong to another response mode, as they would do nothing."""
    values = settings.model_dump(mode="json")
    faults = {
        each.name: f"this only applies when `response` is {own}, and here it is {response}"
        for each in study_settings().members
        if (own := each.schema.get("onRequest"))
        and own != response
        and not is_default(each, values[each.name])
    }
    if faults:
        raise InvalidSettings(faults)


def is_default(setting: Setting, value: Any) -> bool:
    match setting.kind:
        case "section":
            return all(is_default(each, (value or {}).get(each.name)) for each in setting.members)
        case "sections" | "table":
            return not value
    return value is None or as_text(value) == as_text(setting.default)


def _with_hidden(section: Setting, rows: Sequence[Mapping[str, Any]], response: str | None) -> Setting:
    """A list of rows shows a setting in every row if one of them uses it."""
    members = []
    for each in section.members:
        values = [row[each.name] for row in rows if row.get(each.name) is not None]
        is_hidden = (
            each.is_on_request
            and each.schema["onRequest"] != response
            and all(is_default(each, value) for value in values)
        )
        inner = [row for value in values for row in value] if each.kind == "sections" else values
        hidden_choices = tuple(
            choice
            for choice, shown_in in each.schema.get("choicesOnRequest", {}).items()
            if shown_in != response and not any(choice in value for value in values)
        )
        member = _with_hidden(each, inner, response)
        members.append(member._replace(is_hidden=is_hidden, hidden_choices=hidden_choices))
    return section._replace(members=tuple(members))
