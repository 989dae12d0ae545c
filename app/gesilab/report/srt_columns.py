"""The columns that give one fitted SRT in a table."""

from gesilab.analysis.psychometric import SrtFit
from gesilab.report.table import Columns, Row, rounded

SRT_FIT: Columns = {
    "srt_db": "The SNR midway between guessing and all correct. Empty if there is a reason.",
    "ci_low_db": "The lower end of its 95% interval.",
    "ci_high_db": "The upper end.",
    "spread_db": "The σ of the fitted cumulative Gaussian.",
    "bound_db": "If censored, the SNR that the SRT lies beyond. A study's means use it in place of the SRT, "
    "unless it is that of a score at chance and lies under 3 dB above the SNRs.",
    "reason": "below range or above range if censored; too few trials; or scores do not rise.",
}


def srt_cells(fit: SrtFit) -> Row:
    return *rounded(fit.srt_db, *(fit.ci_db or (None, None)), fit.spread_db, fit.bound_db), fit.reason
