"""Notes for the experimenter on how a study's levels differ from the paper's. There may be none."""

from typing import NamedTuple

from gesilab.design.study import Delays, ResultSummary, Study
from gesilab.report import conditions
from gesilab.report.wording import counted, number
from gesilab.sound.levels import SPEECH_DB_SPL
from gesilab.sound.pips import PIP_COUNT, pips_within_16_bits

_HIGHEST_COMFORTABLE_DB_SPL = 80


class Note(NamedTuple):
    text: str
    is_warning: bool = False

    @property
    def label(self) -> str:
        return "Warning" if self.is_warning else "Levels"


def level_notes(study: Study) -> list[Note]:
    notes = [_scale(study), _lowering(study), _lost_pips(study)]
    for algorithm in study.settings.algorithms:
        if summary := study.materials.result_summaries.get(algorithm):
            notes += _results(algorithm, summary)
    return [note for note in notes if note]


def _results(name: str, summary: ResultSummary) -> list[Note]:
    least, usual, most = (_signed(gain_db) for gain_db in summary.gains_db)
    level = f"{usual} dB" if least == most else f"{least} to {most} dB (median {usual} dB)"
    opening = f"{_delay(summary.delays)} The" if summary.delays else "the"
    notes = [Note(f"{name}: {opening} results' level is {level} relative to their mixtures.")]
    if summary.normalised:
        warning = (
            f"{name}: the results have evidently been normalised, as all have the same peak or RMS level. "
            "Level is part of the experiment, so unless your algorithm does this, save them again without it."
        )
        notes.append(Note(warning, is_warning=True))
    if summary.missing:
        warning = (
            f"{name}: results are kept, but the design now needs {counted(summary.missing, 'more file')}. "
            "Download the mixtures again, and upload the results of all, or of only the new ones."
        )
        notes.append(Note(warning, is_warning=True))
    return notes


def _scale(study: Study) -> Note | None:
    """Which level is fixed, and how loud the study gets."""
    fixed, raised_db = study.settings.design.fixed_level, study.volume_db - study.materials.loudest_db
    if fixed == "speech" and not (study.lowered_db or raised_db):
        return None
    loudest_db_spl = SPEECH_DB_SPL + study.loudest_above_reference_db
    cause = f" An algorithm's results raise it by {raised_db:.1f} dB." if raised_db else ""
    is_loud = loudest_db_spl > _HIGHEST_COMFORTABLE_DB_SPL
    caution = " In a laboratory that is calibrated to this scale, it may be uncomfortably loud."
    return Note(
        f"The {fixed} keeps its level, which is taken as {SPEECH_DB_SPL:g} dB SPL. The loudest sound is then "
        f"at {loudest_db_spl:.0f} dB SPL.{cause} Remote listeners set their volume by it.{caution * is_loud}",
        is_warning=is_loud,
    )


def _lowering(study: Study) -> Note | None:
    if not study.lowered_db:
        return None
    pips, counts = (", the tone pips", "pip counts and ") if study.settings.design.tone_pips else ("", "")
    return Note(
        f"Every sound is lowered by {study.lowered_db} dB, so that none clips. That includes the volume "
        f"sound{pips} and the calibration tone, so {counts}levels in dB SPL keep their meaning."
    )


def _lost_pips(study: Study) -> Note | None:
    design, audible = study.settings.design, pips_within_16_bits(study.lowered_db)
    if audible == PIP_COUNT or not design.tone_pips:
        return None
    snrs_db = [each for snrs_db in conditions.by_snrs(study.settings) for each in snrs_db]
    noise_is_the_cause = (
        design.fixed_level == "speech"
        and -min(snrs_db) > max(snrs_db)
        and pips_within_16_bits(study.materials.lowered_db) < PIP_COUNT
    )
    advice = (
        " To keep the low SNRs comfortable and lower the study less, let the noise keep its level: under "
        'Design, set the fixed level to noise (`fixed_level = "noise"`).'
    )
    text = f"A 16-bit device may then play only {audible} of the {PIP_COUNT} tone pips, and so cap the count."
    return Note(text + advice * noise_is_the_cause, is_warning=True)


def _delay(delays: Delays) -> str:
    least, most = number(delays.least_ms), number(delays.most_ms)
    text = f"a delay of {least if least == most else f'{least} to {most}'} ms is allowed for."
    method = " It was found from envelopes, as the results do not keep the mixtures' waveforms."
    return text + method * delays.from_envelopes


def _signed(gain_db: float) -> str:
    return "+" * (round(gain_db, 1) > 0) + number(gain_db)
