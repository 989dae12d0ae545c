"""SRTs against hearing loss, in words."""

from gesilab.analysis.group_srt import FEWEST_LISTENERS
from gesilab.analysis.prediction.hearing_loss import Contest, HearingLoss, Predictor
from gesilab.analysis.prediction.held_out import FEWEST_FOR_A_LINE, MOST_FOLDS
from gesilab.analysis.prediction.srt import Status
from gesilab.report.wording import counted, listed, number

TITLE = "SRT against hearing loss"
LABELS: dict[Predictor, str] = {
    "gesi": "GESI",
    "line": "a straight line on the average loss",
    "mean": "ignoring the audiogram",
}
UNCHECKED = "Apart from your own listeners, no prediction has been checked against people with this software."


def answer(found: HearingLoss) -> str:
    """The errors, what they rest on, and whether GESI's is clearly the smaller."""
    overall = found.overall
    if not overall.errors:
        return (
            f"No SRT of the {counted(found.n_listeners, 'listener')} with an audiogram can be compared yet."
        )
    first, *others = (f"{number(each.rms_db)} dB for {LABELS[name]}" for name, each in overall.errors.items())
    return (
        f"On held-out listeners, the RMS error of the SRT is {first}{', against ' * bool(others)}"
        f"{listed(others)}. This rests on {counted(overall.n_srts, 'SRT')} of "
        f"{counted(overall.n_listeners, 'listener')}{_verdict(overall)}."
    )


def notes(found: HearingLoss) -> list[str]:
    """What the errors lack, and why."""
    sentences, made = [], found.overall.errors
    if missing := [each.gesi_status for each in found.srts if each.predicted_db["gesi"] is None]:
        reasons = listed([_why(each) for each in dict.fromkeys(missing)], "or")
        sentences.append(f"GESI does not predict {_some(len(missing), found)}, because {reasons}.")
    if "line" not in made:
        sentences.append(
            f"The straight line takes {FEWEST_FOR_A_LINE + 1} listeners with an audiogram and an SRT in the "
            f"same condition{'' if 'mean' in made else ', and ignoring the audiogram takes 2'}."
        )
    if n_bounds := sum(each.is_a_bound for each in found.srts):
        sentences.append(
            f"Only a bound is known for {_some(n_bounds, found)}, as the SNRs do not reach far enough. "
            "Any prediction beyond that bound counts as right, so the true errors may be larger."
        )
    return sentences


def methods(found: HearingLoss | None) -> list[str]:
    """The sentences for a methods paragraph."""
    if not (found and found.overall.errors):
        return []
    how: dict[Predictor, str] = {
        "gesi": "by GESI",
        "line": "by a least-squares line on the better ear’s mean loss at 0.5, 1, 2 and 4 kHz",
        "mean": "by the mean SRT",
    }
    held_out = "that listener" if found.n_listeners <= MOST_FOLDS else f"their fold, of {MOST_FOLDS},"
    sentences = [
        "The SRTs of each listener with an audiogram were predicted "
        f"{listed([how[name] for name in found.overall.errors])}, with {held_out} held out of every fit.",
        "Where the SNRs were fixed, GESI’s SRT was fitted to its predicted scores in the same way as the "
        "observed one." * ("gesi" in found.overall.errors),
        "Observed and predicted SRTs beyond the tested SNRs counted as at their edge.",
        "A prediction beyond a censored SRT had no error." * any(each.censored for each in found.srts),
        "RMS errors were taken over the SRTs that all of these predicted"
        + ", with intervals by the jackknife over listeners" * (found.overall.n_listeners >= FEWEST_LISTENERS)
        + ".",
    ]
    return list(filter(None, sentences))


def _verdict(overall: Contest) -> str:
    if overall.n_listeners < FEWEST_LISTENERS:
        return ", too few to say how uncertain it is"
    verdicts = [
        f"{'better than' if low > 0 else 'worse than' if high < 0 else 'not clearly different from'} "
        + LABELS[name].replace(" on the average loss", "")
        for name, each in overall.errors.items()
        if each.gain_ci_db
        for low, high in [each.gain_ci_db]
    ]
    return f". GESI is {listed(verdicts)}" if verdicts else ""


def _some(count: int, found: HearingLoss) -> str:
    total = len(found.srts)
    return f"{count:,} of the {total:,} SRTs" if total > 1 else "the one SRT"


def _why(status: Status) -> str:
    return {
        Status.uncalibrated: "the other listeners are too few, or too alike, to calibrate it",
        Status.no_prediction: "sounds have not been measured with that listener’s ears",
        Status.index_falls_with_snr: "its index falls as the SNR rises",
    }.get(status, f"there are {status.label}")
