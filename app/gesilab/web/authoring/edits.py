"""What a user changed in the Settings tab, and where that clashes with a change by someone else."""

from collections.abc import Mapping

from gesilab.design.editing import merging, on_request
from gesilab.design.editing.fields import Setting, study_settings
from gesilab.design.editing.flat import Flat
from gesilab.design.editing.validation import InvalidSettings

_LONGEST_QUOTE = 300


class ClashingSettings(InvalidSettings):
    status = 409

    def __init__(self, clashes: list[merging.Clash]) -> None:
        super().__init__({clash.name: _explained(clash) for clash in clashes})


def by_setting(fields: Mapping[str, str]) -> dict[str, Flat]:
    """The filled-in fields of each setting. All the rows of a list are one setting, as are a set of ticks."""
    settings: dict[str, Flat] = {}
    for name, text in sorted(fields.items()):
        filled = settings.setdefault(_setting_of(name), {})
        if (text := text.replace("\r\n", "\n").strip()) and not _is_unused_in_row(name, text):
            filled[name] = text
    return settings


def edited_fields(seen: str, fields: Mapping[str, str]) -> Flat:
    edited = merging.edited(seen, by_setting(fields))
    return {name: text for name, text in fields.items() if _setting_of(name) in edited}


def _is_unused_in_row(field: str, text: str) -> bool:
    """A row is the same whether its settings on request were hidden, or were shown and left alone."""
    section, _, name = (*field.split(".", 2), "", "")[:3]
    rows = (each for each in study_settings().members if each.name == section and each.kind == "sections")
    setting: Setting | None = next((each for row in rows for each in row.members if each.name == name), None)
    return setting is not None and setting.is_on_request and on_request.is_default(setting, text)


def _setting_of(field: str) -> str:
    setting, parts = study_settings(), field.split(".")
    for depth, part in enumerate(parts, start=1):
        setting = next((each for each in setting.members if each.name == part), setting)
        if setting.kind != "section":
            return ".".join(parts[:depth])
    return field


def _explained(clash: merging.Clash) -> str:
    if set(clash.theirs) - {clash.name}:  # rows or ticks, which are too many to quote
        change = "changed these"
    elif text := clash.theirs.get(clash.name, "").replace("\n", " / ").replace("`", "'"):
        change = f"changed this to “{text[:_LONGEST_QUOTE]}{'…' * (len(text) > _LONGEST_QUOTE)}”"
    else:
        change = "emptied this"
    return f"someone else {change} after you opened the page. Saving again replaces theirs with yours"
