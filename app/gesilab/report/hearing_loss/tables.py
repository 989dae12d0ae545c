"""The tables of SRTs against hearing loss."""

from collections.abc import Iterator

from gesilab.analysis.group_srt import FEWEST_LISTENERS
from gesilab.analysis.prediction.hearing_loss import CENSORED, PREDICTORS, HearingLoss
from gesilab.analysis.prediction.srt import FARTHEST_EXTRAPOLATION_DB
from gesilab.report.table import ResultTable, Row, rounded
from gesilab.report.wording import AT_THE_EDGE

_CENSORED = {side: reason for reason, side in CENSORED.items()}


def _srts(found: HearingLoss) -> Iterator[Row]:
    for each in found.srts:
        observed = *rounded(each.loss_db, each.srt_db), _CENSORED.get(each.censored)
        predicted = rounded(*(each.predicted_db[name] for name in PREDICTORS))
        snrs_db = rounded(*each.snrs_db)
        yield each.listener, each.condition, *observed, *predicted, each.gesi_status.label, *snrs_db


def _errors(found: HearingLoss) -> Iterator[Row]:
    for contest in found.contests:
        for name, each in contest.errors.items():
            own = each.mean_db, each.rms_db, *(each.ci_db or (None, None))
            gain = each.gesi_gain_db, *(each.gain_ci_db or (None, None))
            yield contest.condition, name, contest.n_listeners, contest.n_srts, *rounded(*own, *gain)


SRTS = ResultTable(
    "One row for each included listener with an audiogram, and condition: their SRT, and three predictions "
    "of it from what the other listeners did.",
    {
        "listener": "Who listened.",
        "condition": "The condition's name.",
        "average_loss_db": "The better ear's mean threshold at 0.5, 1, 2 and 4 kHz, in dB HL.",
        "srt_or_bound_db": "The observed SRT, fitted alone, or its bound if it is censored.",
        "censored": "below range or above range, if it is.",
        "gesi_srt_db": "GESI's, with their own ears and a calibration that was fitted without them. With "
        "fixed SNRs, it is fitted to GESI's predicted scores, just as the observed SRT is to the answers.",
        "line_srt_db": "That of the straight line through the others' SRTs against their average losses. "
        "An SRT beyond the tested SNRs enters it as a bound at their edge.",
        "mean_srt_db": "The mean SRT of the others with an audiogram, which ignores this one. An SRT beyond "
        "the tested SNRs enters it at their edge.",
        "gesi_status": "Whether GESI's index reaches the midpoint within the SNRs, or why there is no SRT. "
        f"Far means over {FARTHEST_EXTRAPOLATION_DB:g} dB outside, where an SRT that is not fitted is put.",
        "lowest_snr_db": "The lowest SNR tested in this condition. Errors are taken within these two.",
        "highest_snr_db": "The highest.",
    },
    _srts,
)
ERRORS = ResultTable(
    "One row for each condition and predictor: its error on held-out listeners with an audiogram.",
    {
        "condition": "Empty in the rows for all conditions together.",
        "predictor": "gesi; line, on the better ear's average loss; or mean, which ignores the audiogram.",
        "n_listeners": "How many listeners it rests on.",
        "n_srts": "How many of their SRTs: those that every predictor listed here predicts.",
        "mean_error_db": f"The mean of predicted minus observed. {AT_THE_EDGE} A prediction beyond a "
        "censored SRT has no error.",
        "rms_error_db": "The RMS error. It includes the uncertainty of the observed SRTs.",
        "ci_low_db": f"The lower end of its 95% interval. Empty with under {FEWEST_LISTENERS} listeners.",
        "ci_high_db": "The upper end.",
        "gesi_gain_db": "This RMS error minus GESI's. Positive favours GESI.",
        "gain_ci_low_db": "The lower end of that gain's 95% interval.",
        "gain_ci_high_db": "The upper end.",
    },
    _errors,
)
HEARING_LOSS_TABLES = {"hearing_loss_srts": SRTS, "hearing_loss_errors": ERRORS}
