"""The form in which an audiogram is typed. It has a field for each ear and frequency, such as `left.500`."""

from collections.abc import Mapping
from typing import NamedTuple

from gesilab.auditory.hearing import NO_RESPONSE_DB_HL, SIDES, Ear, Hearing, Side, Threshold
from gesilab.design.audiogram_files.thresholds import threshold
from gesilab.design.editing.merging import fingerprints
from gesilab.services.audiograms import changes

USUAL_HZ = (125, 250, 500, 750, 1000, 1500, 2000, 3000, 4000, 6000, 8000)
EXTENDED_HZ = (9000, 10_000, 11_200, 12_500, 14_000, 16_000)


class AudiogramForm(NamedTuple):
    texts: dict[Side, dict[int, str]]
    seen: str
    problems: dict[str, str]  # by field, or by ear

    @property
    def no_response_db_hl(self) -> int:
        return NO_RESPONSE_DB_HL

    @property
    def frequencies_hz(self) -> list[int]:
        """The usual ones, and any others that an uploaded audiogram has."""
        return sorted({*USUAL_HZ, *EXTENDED_HZ}.union(*self.texts.values()))


def showing(hearing: Hearing | None) -> AudiogramForm:
    ears = hearing.ears if hearing else {}
    texts = {side: {hz: str(each) for hz, each in ear.thresholds} for side, ear in ears.items()}
    return AudiogramForm(texts, fingerprints(changes.shown(hearing)), {})


def read(fields: Mapping[str, str]) -> tuple[AudiogramForm, Hearing | None]:
    """The form as it was typed, and its audiogram unless it has problems."""
    form = AudiogramForm({side: _texts(fields, side) for side in SIDES}, fields.get("seen", ""), {})
    ears = [_ear(side, form.texts[side], form.problems) for side in SIDES]
    if not any(ears) and not form.problems:
        form.problems["both"] = "Type the thresholds of at least one ear."
    return form, None if form.problems else Hearing(*ears)


def _texts(fields: Mapping[str, str], side: Side) -> dict[int, str]:
    named = ((name.removeprefix(f"{side}."), text) for name, text in fields.items() if text.strip())
    return {int(hz): text for hz, text in named if hz.isdecimal() and len(hz) <= 5}


def _ear(side: Side, texts: dict[int, str], problems: dict[str, str]) -> Ear | None:
    levels: dict[int, Threshold] = {}
    wrong = {}
    for frequency_hz, text in texts.items():
        try:
            if value := threshold(text):
                levels[frequency_hz] = value
        except ValueError as error:
            wrong[f"{side}.{frequency_hz}"] = f"The {side} ear at {frequency_hz} Hz {error}."
    problems |= wrong
    try:
        return Ear.of(levels) if levels and not wrong else None
    except ValueError as error:
        problems[side] = f"On the {side}, {error}."
        return None
