"""The names of the study form's fields: which may be typed, and how those of rows are numbered."""

import re

from gesilab.design.editing import flat
from gesilab.design.editing.fields import study_settings
from gesilab.services.authoring.drafts import SLOTS
from gesilab.web.authoring import edits

# Only an upload names a file. A path that was typed would reach the server's own files.
NOT_TYPED = (*SLOTS, "results", "optional_studies")
MASKER_OF_ROW = re.compile(r"(conditions|extra_noises)\.[0-9]{1,4}\.masker")  # layout refuses paths
WAS = ".was"  # ends the name of a hidden field that has the stored name of a row's condition


def typed(fields: flat.Flat) -> flat.Flat:
    return {
        name: text
        for name, text in fields.items()
        if name.startswith("remove.")
        or MASKER_OF_ROW.fullmatch(name)
        or (name.rsplit(".", 1)[-1] not in NOT_TYPED and not name.endswith(WAS))
    }


def comparable(values: flat.Flat) -> dict[str, flat.Flat]:
    """By setting, what was typed and the names of the uploaded files."""
    files = {name: text for name, text in values.items() if name.removeprefix("speech.") in SLOTS}
    return edits.by_setting(typed(values) | files)


def lists_of_rows() -> list[str]:
    return [each.name for each in study_settings().members if each.kind == "sections"]


def renumbered(fields: dict[str, str]) -> flat.Flat:
    """Close the gaps that removed rows have left, so that an error's row is the one on the page."""
    prefixes = {
        (name, str(old)): f"{name}.{new}"
        for name in lists_of_rows()
        for new, old in enumerate(flat.rows(fields, name), start=1)
    }
    found = {}
    for key, text in fields.items():
        name, row, member = (*key.split(".", 2), "", "")[:3]
        found[f"{prefixes[name, row]}.{member}" if (name, row) in prefixes else key] = text
    return found
