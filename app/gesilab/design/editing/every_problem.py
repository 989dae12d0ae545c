"""Listing at once all that is wrong with a study, although a fault in its settings stops it early."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import reduce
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
        raise InvalidSettings(faults | first_faults, problems) from first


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
            mended = reduce(_without, invalid.faults, usable)
            usable = mended if mended != usable else _with_smallest_design({"name": _UNNAMED})


def _without(given: dict[str, Any], faulty: str) -> dict[str, Any]:
    """The settings with a faulty one replaced by something that cannot cause a problem of its own."""
    section, _, setting = faulty.partition(".")
    match section:
        case "name":
            return given | {"name": _UNNAMED}
        case "recruiter":  # without its kind, it needs no other setting
            needs_kind = setting in ("", "completed_code", "credit_url")
            return given | {section: _less(given.get(section), setting, "kind" if needs_kind else "")}
        case "speech":  # a fault of the whole section is that both `masker` and `babble_from` are given
            wrong = setting.partition(".")[0] or "babble_from"
            return _with_smallest_design(given | {section: _less(given.get(section), wrong)})
        case "":  # names that clash among the conditions or the questions
            return _with_smallest_design(_less(given, "questions"))
    is_misspelled = all(each.name != section for each in study_settings().members)
    rest = _less(given, section)
    return _with_smallest_design(rest) if section in changes.HEARD or is_misspelled else rest


def _with_smallest_design(given: dict[str, Any]) -> dict[str, Any]:
    """Where a fault may bear on the choice of words, nothing is asked of their number or of any results."""
    return _less(given, "analysis", "extra_noises") | {
        "speech": _less(given.get("speech")) | {"keep_lists_whole": False},
        "design": _SMALLEST_DESIGN,
        "conditions": [{"name": "unprocessed"}],
    }


def _less(section: object, *names: str) -> dict[str, Any]:
    settings = section if isinstance(section, Mapping) else {}
    return {name: value for name, value in settings.items() if name not in names}
