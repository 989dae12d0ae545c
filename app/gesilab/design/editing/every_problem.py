"""Listing at once all that is wrong with a study, although a fault in its settings stops it early."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from gesilab.design.editing import changes
from gesilab.design.editing.fields import study_settings
from gesilab.design.editing.validation import InvalidSettings, validated
from gesilab.design.settings import StudySettings
from gesilab.errors import Refusal

Check = Callable[[StudySettings], object]  # it raises a Refusal, and changes nothing

_SMALLEST_DESIGN = {"snrs_db": [30, 40], "words_per_cell": 1, "block_size": 2, "practice_words": 0}
_UNNAMED = "unnamed-0b7c1e"  # in place of a faulty name; no study is likely to have it


@contextmanager
def listed_at_once(given: Mapping[str, Any], *checks: Check) -> Iterator[None]:
    """If the block refuses a setting or a name, add what the checks find with the rest of the settings."""
    try:
        yield
    except Refusal as first:
        if not (first_faults := _faults(first)):
            raise
        settings, faults = _usable_part(given)
        problems = []
        for check in checks:
            try:
                check(settings)
            except Refusal as refusal:
                faults |= _faults(refusal)
                problems += [] if _faults(refusal) else str(refusal).splitlines()
        if not problems and faults.keys() <= first_faults.keys():
            raise
        raise InvalidSettings(first_faults | faults, problems) from first


def _faults(refusal: Refusal) -> dict[str, str]:
    if refusal.code == "name_taken":
        return {"name": str(refusal)[0].lower() + str(refusal)[1:].rstrip(".")}
    return refusal.faults if type(refusal) is InvalidSettings else {}


def _usable_part(given: Mapping[str, Any]) -> tuple[StudySettings, dict[str, str]]:
    """Settings without the faulty ones, and the faults. Some show only once others are out of the way."""
    faults: dict[str, str] = {}
    usable = dict(given)
    while True:
        try:
            return validated(usable), faults
        except InvalidSettings as invalid:
            faults = invalid.faults | faults
            for name in invalid.faults:
                usable = _without(usable, name)


def _without(given: dict[str, Any], faulty: str) -> dict[str, Any]:
    """The settings with a faulty one replaced by something that cannot cause a problem of its own."""
    section, _, setting = faulty.partition(".")
    rest = {name: value for name, value in given.items() if name != section}
    if section == "name":
        return rest | {"name": _UNNAMED}
    if (
        section
        and section not in changes.HEARD
        and any(each.name == section for each in study_settings().members)
    ):
        return rest
    # The fault may bear on which words are chosen, so nothing is asked of their number or of any results.
    speech = dict(given["speech"]) if isinstance(given.get("speech"), Mapping) else {}
    if section == "speech":
        wrong = setting.partition(".")[0] or "babble_from"  # which clashes with `masker`
        speech = {name: value for name, value in speech.items() if name != wrong} if wrong in speech else {}
    return (rest if section else {name: given[name] for name in given.keys() & {"name", "language"}}) | {
        "speech": speech | {"keep_lists_whole": False},
        "design": _SMALLEST_DESIGN,
        "conditions": [{"name": "unprocessed"}],
        "analysis": {},
    }
