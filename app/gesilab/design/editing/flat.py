"""Settings as a form holds them: text by dotted name, such as `conditions.2.preset`. Rows count from 1."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from gesilab.design.editing.fields import Setting

Flat = dict[str, str]


def flattened(section: Setting, values: Mapping[str, Any], prefix: str = "") -> Flat:
    """From `model_dump(mode="json")`. A list of rows has an entry of its own too, as it may be empty."""
    flat: Flat = {}
    for each in section.members:
        name, value = prefix + each.name, values.get(each.name, each.default)
        match each.kind:
            case "section":
                flat |= flattened(each, value, f"{name}.")
            case "sections":
                flat[name] = "rows"
                for number, row in enumerate(value, start=1):
                    flat |= flattened(each, row, f"{name}.{number}.")
            case "choices":
                flat |= {f"{name}.{choice}": as_text(choice in value) for choice in each.choices}
            case "lines":
                flat[name] = "\n".join(value)
            case kind if kind != "table":
                flat[name] = as_text(value)
    return flat


def nested(
    section: Setting, flat: Mapping[str, str], old: Mapping[str, Any], prefix: str = ""
) -> dict[str, Any]:
    """What to validate. An absent field keeps its `old` value, and an empty one takes its default."""
    values = dict(old)
    for each in section.members:
        name = prefix + each.name
        if each.kind == "section":
            values[each.name] = nested(each, flat, old.get(each.name, {}), f"{name}.")
        elif each.kind == "choices":
            if any(f"{name}.{choice}" in flat for choice in each.choices):
                values[each.name] = [
                    choice for choice in each.choices if flat.get(f"{name}.{choice}") == "true"
                ]
        elif name not in flat:
            continue
        elif each.kind == "sections":
            values[each.name] = [nested(each, flat, {}, f"{name}.{row}.") for row in rows(flat, name)]
        elif text := flat[name].replace("\r\n", "\n").strip():
            values[each.name] = parsed(each, text)
        else:
            values.pop(each.name, None)
    return values


def rows(flat: Mapping[str, str], name: str) -> list[int]:
    """The numbers of a list's rows. There are gaps where rows have been removed."""
    matches = (re.match(rf"{re.escape(name)}\.([0-9]{{1,4}})\.", key) for key in flat)
    return sorted({int(match[1]) for match in matches if match})


def parsed(setting: Setting, text: str) -> object:
    if setting.kind == "lines":
        return [line.strip() for line in text.split("\n") if line.strip()]
    if setting.kind not in ("number", "numbers"):
        return text
    plain = re.sub(r"\s*[=:]\s*", "=", unicodedata.normalize("NFKC", text).replace("−", "-"))
    if setting.kind == "number":
        return plain
    items = _numbers(plain)
    return dict(item.partition("=")[::2] for item in items) if "=" in plain else items


def _numbers(text: str) -> list[str]:
    """Split a list of numbers, in which a comma between two digits may be a decimal comma.

    It is one if semicolons separate the numbers, as in "-2,5; 0". It is not if there are no other
    separators, as in "-3,0,3". Any other such comma stays in its item, which validation then refuses.
    """
    text = text.strip("[]{} \t\n,;")
    if not re.search(r"[\s;、]", text):
        return [item for item in text.split(",") if item]
    items = [item for item in re.split(r"[\s;、]+|(?<!\d),|,(?!\d)", text) if item]
    return [item.replace(",", ".") if ";" in text and item.count(",") == 1 else item for item in items]


def as_text(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return repr(value).removesuffix(".0")
        case list():
            return ", ".join(map(as_text, value))
        case dict():
            return ", ".join(f"{as_text(float(key))} = {as_text(each)}" for key, each in value.items())
    return str(value)
