"""A study's settings in the terms that `gesilab.analysis` takes, as that package knows nothing of studies."""

from functools import lru_cache

from gesilab.analysis.pipeline import Plan
from gesilab.analysis.prediction.rho import RhoLine
from gesilab.analysis.summary import Rules
from gesilab.design import measures
from gesilab.design.study import Study


@lru_cache(maxsize=64)
def listener_rules(study: Study, has_audiogram: bool = False) -> Rules:
    """How a listener is scored, fitted and flagged.

    A hearing loss lowers the pip count. With the loss in GESI's ear too, a ρ from pips would count it twice.
    """
    settings, analysis = study.settings, study.settings.analysis
    by_pips = RhoLine(analysis.rho_at_15_pips, analysis.rho_per_pip)
    uses_pips = settings.design.tone_pips and not has_audiogram
    return Rules(
        key=study.answer_key,
        conditions=tuple(condition.name for condition in settings.conditions),
        rho_line=by_pips if uses_pips else RhoLine.stated(analysis.rho_without_pips),
        noise_before_s=settings.design.noise_before_s,
        fewest_pips=analysis.fewest_pips,
        most_pips=analysis.most_pips,
        exclude_flagged=analysis.exclude_flagged,
        steps_db=tuple(settings.snrs_db(each.name) for each in settings.conditions)
        if settings.design.is_adaptive
        else None,
        has_audiogram=has_audiogram,
        talkers=study.talkers,
    )


def group_plan(study: Study) -> Plan:
    """How the listeners are analysed together."""
    analysis, rules = study.settings.analysis, listener_rules(study)
    default = "unprocessed" if "unprocessed" in rules.conditions else rules.conditions[0]
    return Plan(
        rho_line=rules.rho_line,
        gesi_version=analysis.gesi_version,
        measures=measures.names(study),
        fit_conditions=[name for name in rules.conditions if name in (analysis.fit_conditions or [default])],
        fit_setting=analysis.fit_setting,
        fit_listeners=analysis.fit_listeners,
        fit_rho_line=analysis.fit_rho_line and study.settings.design.tone_pips,
        stated_rho=analysis.rho_without_pips,
        sigmoid_from=analysis.sigmoid_from,
        answering=study.mode.answering,
        adaptive=study.settings.design.is_adaptive,
    )
