"""How listeners arrive from a recruiter, and how they are sent back."""

import hmac
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from gesilab.design.settings import Recruiter
from gesilab.errors import Forbidden, Refusal

Outcome = Literal["completed", "screened_out", "no_consent"]

# What to add to the study's link, so that the recruiter fills in each listener's ID.
LINK_QUERY = {
    "prolific": "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
    "sona": "?survey_code=%SURVEY_CODE%",
}

_PROLIFIC_EXIT = "https://app.prolific.com/submissions/complete?cc="
_PLACEHOLDER = re.compile(r"[{%]|PROLIFIC_PID|SURVEY_CODE")
_PLAIN_ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_LONGEST_ID = 64
# The last two are invisible joiners, which Persian and the Indic scripts need within words.
_NAME_PUNCTUATION = " _-.@+'・\u200c\u200d"


class Arrival(NamedTuple):
    recruiter_id: str
    setting: Literal["remote", "laboratory"] = "remote"
    details: Mapping[str, str] = {}


class WayBack(NamedTuple):
    """What a listener takes back to the recruiter: a code to hand in, a link to follow, both or neither."""

    code: str | None = None
    link: str | None = None


def fold_id(recruiter_id: str) -> str:
    """The form in which IDs are compared. It ignores case, width, outer spaces and the kind of apostrophe."""
    return unicodedata.normalize("NFKC", recruiter_id).strip().casefold().replace("’", "'")


def arrival(recruiter: Recruiter, secret: str, query: Mapping[str, str]) -> Arrival | None:
    """Who has come by a link with these parameters; None if they have yet to type their ID."""
    if "key" in query or recruiter.kind == "laboratory":
        expected = laboratory_query(secret, query["id"])["key"] if query.get("id") else None
        if not expected or not hmac.compare_digest(query.get("key", "").encode(), expected.encode()):
            raise Forbidden("This study needs the personal link from the laboratory.", "bad_link")
        return Arrival(query["id"].strip(), "laboratory")
    given = query.get(recruiter.link_parameter, "").strip()
    if (recruiter.kind != "code" and _PLACEHOLDER.search(given)) or (recruiter.kind == "sona" and not given):
        raise Refusal("The recruiter did not fill in the participant's ID in the link.", "bad_link")
    if not given:
        return None
    _require_id(given, _id_rule(recruiter))
    details = {name: query.get(name, "") for name in ("STUDY_ID", "SESSION_ID")}
    return Arrival(
        given, details={name: text for name, text in details.items() if _PLAIN_ID.fullmatch(text.lower())}
    )


def laboratory_query(secret: str, participant: str) -> dict[str, str]:
    """The parameters of one participant's laboratory link."""
    _require_id(participant, _is_user_name)
    signature = hmac.new(secret.encode(), fold_id(participant).encode(), "sha256").hexdigest()
    return {"id": participant.strip(), "key": signature[:24]}


def keyed_hash(secret: str, purpose: str, recruiter_id: str) -> str:
    """What is stored in place of an ID. No ID has a colon, so it never signs a laboratory link."""
    return hmac.new(secret.encode(), f"{purpose}:{fold_id(recruiter_id)}".encode(), "sha256").hexdigest()


def way_back(
    recruiter: Recruiter, outcome: Outcome, recruiter_id: str = "", personal_code: str | None = None
) -> WayBack:
    """The code and link for a listener with this outcome. It does not apply to laboratory listeners."""
    code, url = {
        "completed": (recruiter.completed_code, recruiter.completed_url),
        "screened_out": (recruiter.screened_out_code, recruiter.screened_out_url),
        "no_consent": (recruiter.no_consent_code, None),
    }[outcome]
    match recruiter.kind:
        case "prolific" if code:
            return WayBack(code, _PROLIFIC_EXIT + code)
        case "sona" if outcome == "completed":
            credit = urlsplit(str(recruiter.credit_url))
            query = urlencode(dict(parse_qsl(credit.query)) | {"survey_code": recruiter_id})
            return WayBack(link=credit._replace(query=query).geturl())
        case "code" if outcome == "completed" and recruiter.gives_personal_codes:
            return WayBack(personal_code)
        case "code":
            return WayBack(code, str(url) if url else None)
    return WayBack()


def impossible_ids(recruiter: Recruiter, ids: Iterable[str]) -> list[str]:
    """The IDs that this recruiter could never give to a listener, and which would therefore match nobody."""
    is_valid = _id_rule(recruiter)
    return [each for each in ids if not is_valid(fold_id(each))]


def _id_rule(recruiter: Recruiter) -> Callable[[str], object]:
    return _PLAIN_ID.fullmatch if recruiter.kind in ("prolific", "sona") else _is_user_name


def _is_user_name(name: str) -> bool:
    """Whether the name can be an ID. Combining marks are allowed, as many scripts write vowels with them."""
    categories = {unicodedata.category(each)[0] for each in name if each not in _NAME_PUNCTUATION}
    return 0 < len(name) <= _LONGEST_ID and categories <= {"L", "M", "N"}


def _require_id(given: str, is_valid: Callable[[str], object]) -> None:
    if not is_valid(fold_id(given)):
        raise Refusal(f"{given[:80]!r} is not an ID: use up to 64 letters, digits, _ and -.", "bad_id")
