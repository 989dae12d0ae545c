"""The methods paragraph of a table's report, and its references."""

import gesilab
from gesilab.analysis.psychometric import CENSORING_MARGIN_DB, LAPSE_RATE
from gesilab.auditory.metrics import METRICS
from gesilab.report.hearing_loss import text as loss_text
from gesilab.report.mixed import text as model_text
from gesilab.report.references import MIXED_MODEL, SPLIT_HALF, references
from gesilab.report.wording import GUESSES_CENSORED, METRIC_LABELS, counted, likelihood, listed
from gesilab.table_analysis import text
from gesilab.table_analysis.findings import Findings
from gesilab.table_analysis.predictions import Predictions


def paragraph(findings: Findings) -> str:
    table, options = findings.table, findings.options
    guessing = bool(table.rows["guess_rate"].any())
    model = model_text.methods(
        findings.model,
        text.noun(findings),
        guessing=guessing,
        fixed_lapse=options.lapse is not None,
        one_spread=options.one_spread,
    )
    sentences = [f"The data were analysed with gesilab {gesilab.__version__}.", model]
    if findings.fitted_alone:
        has_parts = any(fit.correlation for fit in findings.fitted_alone.values())
        sentences.append(
            "Each listener’s SRT in each condition was also fitted alone, as a cumulative Gaussian with "
            f"{LAPSE_RATE:.0%} lapses, {likelihood(has_parts)}. One that lay more than "
            f"{CENSORING_MARGIN_DB:g} dB outside the tested range was censored."
        )
        sentences += [GUESSES_CENSORED] * guessing
    if findings.predictions:
        sentences += _prediction_methods(findings, findings.predictions)
    sentences += loss_text.methods(None if table.simulated else findings.hearing_loss)
    return " ".join(filter(None, sentences))


def cited(findings: Findings) -> list[str]:
    """The references for the methods that were used."""
    scoring, found = findings.options.scoring, findings.predictions
    keys = [] if findings.model.reason else [*MIXED_MODEL]
    if model_text.uses_holm(findings.model) or (found and found.comparison.n_tests > 1):
        keys.append("holm")
    if not findings.reliability.reason:
        keys += SPLIT_HALF
    if found:
        keys += [f"gesi_{scoring.version}", *scoring.metrics]
    return references(keys)


def _prediction_methods(findings: Findings, found: Predictions) -> list[str]:
    scoring, table = findings.options.scoring, findings.table
    rho = "each trial’s own ρ" if table.has("rho") else f"ρ = {scoring.rho:g}"
    others = [METRIC_LABELS[metric] for metric in scoring.metrics]
    own = [METRIC_LABELS[metric] for metric in scoring.metrics if METRICS[metric].minds_hearing]
    n_own = len(table.audiograms.by_listener)
    sentences = [
        f"GESI (version {scoring.version}) compared each test sound with its reference, at {rho}, "
        f"{'' if n_own else 'for normal hearing and '}with the reference at {scoring.level_db_spl:g} dB SPL.",
        f"For {counted(n_own, 'listener')}, {listed(['GESI', *own])} heard each sound with the audiogram of "
        "each ear, and the better ear counted." * bool(n_own),
        "The others were taken to have normal hearing." * (0 < n_own < len(table.names.listeners)),
        "Each test sound was first brought to its reference’s level." * scoring.match_level,
        f"The aligned sounds were also measured with {listed(others)}." * bool(others),
    ]
    if found.comparison.predicting:
        sentences += [
            f"A cell held one listener’s trials in one condition {found.cell_shares}.",
            "Its score was corrected for guessing." * bool(table.rows["guess_rate"].any()),
            "The score was predicted from the cell’s mean index d as 100/(1 + exp(a·d + b)), fitted by least "
            f"squares on {listed(table.fit_conditions) or 'all conditions'}.",
            "Each listener was predicted by the sigmoid that was fitted on the others.",
        ]
    if found.srts:
        goal = "its mean at the observed SRTs" if table.adaptive else "the midpoint of all listeners’ sigmoid"
        sentences.append(
            f"A predicted SRT is where GESI’s index, interpolated between the SNRs, reached {goal}."
        )
    if n_tests := found.comparison.n_tests:
        how = "paired t-tests, with Holm’s correction" if n_tests > 1 else "a paired t-test"
        sentences.append(f"The listeners’ RMS errors were compared with GESI’s by {how}.")
    return sentences
