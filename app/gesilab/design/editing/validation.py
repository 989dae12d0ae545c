"""Validating settings, with messages for the people who typed them."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from gesilab.design.editing.fields import leaves, study_settings
from gesilab.design.recruitment.recruiters import impossible_ids
from gesilab.design.settings import StudySettings
from gesilab.errors import Problems

_PATTERNS = {  # by how each begins
    "^[a-z0-9]": "use up to 40 lower-case letters, digits, - and _, and begin with a letter or digit",
    "^[A-Za-z0-9]": "use up to 40 letters and digits",
    "^[A-Za-z]": "give only the parameter's name, such as participantId",
    "^[a-z]": "use a language's code, such as en or ja",
    "^[^": "remove the line breaks and control characters",
}


class InvalidSettings(Problems):
    def __init__(self, faults: dict[str, str], others: Sequence[str] = ()) -> None:
        """`faults` is by dotted name, such as `conditions.2.name`, with rows counted from 1.

        `others` are the problems that belong to no one setting, such as those of the files.
        """
        named = [f"`{name}`: {fault}." if name else f"{fault}." for name, fault in faults.items()]
        super().__init__([*named, *others])
        self.faults, self.others = faults, others

    def labelled(self) -> tuple[list[str], dict[str, str]]:
        """The problems, and by setting a sentence to show beside it, with the form's labels for names."""
        labels = {setting.name: f"“{setting.label}”" for _, setting in leaves(study_settings())}
        faults = {name: _with_labels(fault, labels) for name, fault in self.faults.items()}
        problems = [f"{_place(name)}: {fault}." if name else f"{fault}." for name, fault in faults.items()]
        beside = {name: f"{fault[:1].upper()}{fault[1:]}." for name, fault in faults.items()}
        # A problem with the files names in backticks the settings that would mend it.
        of_files = {
            setting.name: name
            for name, setting in leaves(study_settings())
            if name.startswith(("speech.", "design.", "language"))
        }
        for problem in self.others:
            problems.append(sentence := _with_labels(problem, {name: labels[name] for name in of_files}))
            for named in of_files.keys() & re.findall(r"`(\w+)`", problem):
                beside.setdefault(of_files[named], sentence)
        return problems, beside


def validated(given: Mapping[str, object]) -> StudySettings:
    try:
        settings = StudySettings.model_validate(given)
    except ValidationError as error:
        faults: dict[str, str] = {}
        for each in error.errors():
            name = _name(each)
            follows_from_others = each["type"] == "too_short" and any(key.startswith(name) for key in faults)
            if not follows_from_others:
                faults.setdefault(name, _fault(each))
        raise InvalidSettings(faults) from error
    if faults := _impossible_ids(settings):
        raise InvalidSettings(faults)
    return settings


def missing_codes(settings: StudySettings) -> dict[str, str]:
    """Faults, by setting, for the codes that Prolific's listeners would need and not get.

    This is not part of the model, because a stored study may lack them and must still run.
    """
    recruiter, faults = settings.recruiter, {}
    if recruiter.kind == "prolific":
        if settings.screening.has_gates and not recruiter.screened_out_code:
            faults["recruiter.screened_out_code"] = "give Prolific's code for those whom the gates screen out"
        if not recruiter.no_consent_code:
            faults["recruiter.no_consent_code"] = "give Prolific's code for those who do not consent"
    return faults


def _impossible_ids(settings: StudySettings) -> dict[str, str]:
    """Like `missing_codes`, this is not part of the model, so that every stored study opens."""
    recruiter, faults = settings.recruiter, {}
    for name, ids in (("admit", recruiter.admit), ("refuse", recruiter.refuse)):
        if impossible := impossible_ids(recruiter, ids):
            more = f", or {len(impossible) - 1:,} more of these" if len(impossible) > 1 else ""
            faults[f"recruiter.{name}"] = (
                f"no listener can have the ID {impossible[0]!r:.80}{more}; give each ID alone on its line"
            )
    return faults


def _with_labels(message: str, labels: Mapping[str, str]) -> str:
    return re.sub(r"`(\w+)`", lambda found: labels.get(found[1], found[0]), message)


def _place(name: str) -> str:
    """Such as "Conditions, row 2, Name" for `conditions.2.name`."""
    setting, labels = study_settings(), []
    for part in name.split("."):
        setting = next((each for each in setting.members if each.name == part), setting)
        labels.append(setting.label if setting.name == part else f"row {part}" if part.isdigit() else part)
    return ", ".join(labels)


def _name(error: ErrorDetails) -> str:
    """The error's place, down to a setting and no further."""
    setting, parts = study_settings(), []
    for part in error["loc"]:
        if not setting.members:
            break
        parts.append(str(part + 1) if isinstance(part, int) else part)
        setting = next((each for each in setting.members if each.name == part), setting)
    return ".".join(parts)


def _fault(error: ErrorDetails) -> str:
    given, context = error["input"], error.get("ctx", {})
    match error["type"]:
        case "extra_forbidden":
            known = {name.rsplit(".", 1)[-1]: name for name, _ in leaves(study_settings())}
            known |= {each.name: each.name for each in study_settings().members}
            near = get_close_matches(str(error["loc"][-1]).lower(), known, n=1)
            return "there is no such setting here" + (f"; the nearest is `{known[near[0]]}`" if near else "")
        case "missing":
            return "this must be given"
        case "value_error":
            return str(context["error"])
        case "string_pattern_mismatch":
            known_hints = (hint for start, hint in _PATTERNS.items() if context["pattern"].startswith(start))
            return f"{given!r:.60} will not do: {next(known_hints, 'its form is wrong')}"
        case "too_short":
            return f"give at least {context['min_length']}"
        case "too_long":
            return f"give at most {context['max_length']:,}"
        case "float_parsing" if "," in str(given):
            return f"{given!r:.60} is unclear: write decimals with a point, and a space between numbers"
        case "string_type":
            return f"put {given!r:.60} in quotation marks"
        case "tuple_type":
            return "should be a list, in [square brackets]"
        case "model_type":
            return "should be a section of settings"
    message = error["msg"].removeprefix("Input ").removeprefix("String ").split(", unable")[0]
    return f"{message}, not {given!r:.60}"
