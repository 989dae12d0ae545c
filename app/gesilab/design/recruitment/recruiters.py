"""How listeners arrive from a recruiter, and how they are sent back."""

import hmac
import re
import unicodedata
from collections.abc import Mapping
from typing import Literal, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from gesilab.design.settings import Recruiter
from gesilab.errors import Forbidden, Refusal

Outcome = Literal["completed", "screened_out", "no_consent"]

# The parameter that carries the ID, and what the recruiter is to be given after the study's link.
ID_PARAMETER = {"code": "id", "prolific": "PROLIFIC_PID", "sona": "survey_code", "laboratory": "id"}
LINK_QUERY = {
    "prolific": "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
    "sona": "?survey_code=%SURVEY_CODE%",
}

_PROLIFIC_EXIT = "https://app.prolific.com/submissions/complete?cc="
_PLACEHOLDER = re.compile(r"[{%]|PROLIFIC_PID|SURVEY_CODE")
_PLAIN_ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_USER_NAME = re.compile(r"[\w.@+・ -]{1,64}")


class Arrival(NamedTuple):
    recruiter_id: str
    setting: Literal["remote", "laboratory"] = "remote"
    details: Mapping[str, str] = {}


def fold_id(recruiter_id: str) -> str:
    """IDs are the same whatever their case, width and outer spaces."""
    return unicodedata.normalize("NFKC", recruiter_id).strip().casefold()


def arrival(recruiter: Recruiter, secret: str, query: Mapping[str, str]) -> Arrival | None:
    """Who has come by a link with these parameters; None if they have yet to type their ID."""
    if "key" in query or recruiter.kind == "laboratory":
        expected = laboratory_query(secret, query["id"])["key"] if query.get("id") else None
        if not expected or not hmac.compare_digest(query.get("key", "").encode(), expected.encode()):
            raise Forbidden("This study needs the personal link from the laboratory.", "bad_link")
        return Arrival(query["id"].strip(), "laboratory")
    given = query.get(ID_PARAMETER[recruiter.kind], "").strip()
    if (recruiter.kind != "code" and _PLACEHOLDER.search(given)) or (recruiter.kind == "sona" and not given):
        raise Refusal("The recruiter did not fill in the participant's ID in the link.", "bad_link")
    if not given:
        return None
    _require_id(given, _USER_NAME if recruiter.kind == "code" else _PLAIN_ID)
    details = {name: query.get(name, "") for name in ("STUDY_ID", "SESSION_ID")}
    return Arrival(
        given, details={name: text for name, text in details.items() if _PLAIN_ID.fullmatch(text.lower())}
    )


def laboratory_query(secret: str, participant: str) -> dict[str, str]:
    """The parameters of one participant's laboratory link."""
    _require_id(participant, _USER_NAME)
    signature = hmac.new(secret.encode(), fold_id(participant).encode(), "sha256").hexdigest()
    return {"id": participant.strip(), "key": signature[:24]}


def exit_link(recruiter: Recruiter, outcome: Outcome, recruiter_id: str = "") -> str | None:
    """Where to send a listener whose run has ended so."""
    if recruiter.kind == "prolific":
        return _PROLIFIC_EXIT + code if (code := prolific_code(recruiter, outcome)) else None
    if recruiter.kind == "sona" and outcome == "completed":
        url = urlsplit(str(recruiter.credit_url))
        return url._replace(
            query=urlencode(dict(parse_qsl(url.query)) | {"survey_code": recruiter_id})
        ).geturl()
    return None


def prolific_code(recruiter: Recruiter, outcome: Outcome) -> str | None:
    return {
        "completed": recruiter.completed_code,
        "screened_out": recruiter.screened_out_code,
        "no_consent": recruiter.no_consent_code,
    }[outcome]


def _require_id(given: str, pattern: re.Pattern[str]) -> None:
    if not pattern.fullmatch(fold_id(given)):
        raise Refusal(f"{given[:80]!r} is not an ID: use up to 64 letters, digits, _ and -.", "bad_id")
