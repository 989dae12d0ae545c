"""What a listener may answer at each step, and what is recorded of the sound beside the answer."""

import re
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from gesilab.design.modes import MODES, ResponseMode
from gesilab.design.recipes import Catch, Huggins, Pips
from gesilab.design.steps.path import Step
from gesilab.errors import Refusal

MOST_PIPS_REPORTED = 20
CALIBRATION_DB_SPL = (40, 85)

Secret = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{16,64}$")]
Count = Annotated[int, Field(ge=0, lt=2**31)]
SafeText = Annotated[str, StringConstraints(pattern=r"^[^\x00-\x1f]*$")]


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class Opening(Message):
    """What a listening page sends when it opens. From then on, only that page may answer."""

    tab: Secret
    device: Secret
    sample_rate_hz: int = Field(ge=3000, le=768_000)


class Reply(Message):
    tab: Secret
    sitting: Count
    step: Count
    value: SafeText = Field(max_length=max(mode.longest_answer for mode in MODES.values()))
    response_ms: Count = 0
    plays: int = Field(default=1, ge=0, le=10_000)
    hidden: bool = False
    age_ms: Count = 0  # how long it waited in the browser


def require_valid(step: Step, reply: Reply, mode: ResponseMode) -> None:
    """Refuse an answer that is not of the kind that the step asks for."""
    value = reply.value
    if step.sound is not None and not reply.plays:
        raise Refusal("This step's sound must be played before it is answered.")
    match step.kind:
        case "word" | "practice" if step.trial:
            if len(value) > mode.longest_answer:
                raise Refusal(f"An answer has at most {mode.longest_answer} characters.")
            mode.require_valid(step.trial.word, value)
        case "pips" | "closing_pips":
            if not re.fullmatch(r"[0-9]{1,2}", value) or int(value) > MOST_PIPS_REPORTED:
                raise Refusal(f"A pip count is a whole number from 0 to {MOST_PIPS_REPORTED}.")
        case "headphones":
            if value not in ("1", "2", "3"):
                raise Refusal("The answer is 1, 2 or 3.")
        case "calibration":
            lowest, highest = CALIBRATION_DB_SPL
            if not re.fullmatch(r"[0-9]{2}(\.[0-9]+)?", value) or not lowest <= float(value) <= highest:
                raise Refusal(f"The measured level is a number from {lowest} to {highest} dB SPL.")
        case _:
            if value:
                raise Refusal("This step takes no answer.")


def what_was_heard(step: Step) -> dict[str, object]:
    """The columns of the table of responses that describe this step's sound."""
    match step.sound:
        case Pips(frequency_hz, ascending):
            return {"frequency_hz": frequency_hz, "ascending": ascending}
        case Catch(frequency_hz, pips):
            return {"frequency_hz": frequency_hz, "expected": pips}
        case Huggins(target) if step.kind == "headphones":
            return {"expected": target}
    return step.trial._asdict() if step.trial else {}
