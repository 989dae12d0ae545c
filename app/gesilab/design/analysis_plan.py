"""A study's settings in the terms that `gesilab.analysis` takes, as that package knows nothing of studies."""

from collections import Counter
from functools import lru_cache

from gesilab.analysis.crossing import UNPROCESSED, Role, Roles, processing_names
from gesilab.analysis.plan import Plan
from gesilab.analysis.prediction.rho import RhoLine
from gesilab.analysis.summary import Rules
from gesilab.design import measures
from gesilab.design.settings import StudySettings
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
        fastest_answer_s=study.mode.fastest_answer_s(study.materials.word_s),
        answering=study.mode.answering,
        steps_db=tuple(settings.snrs_db(each.name) for each in settings.conditions)
        if settings.design.is_adaptive
        else None,
        has_audiogram=has_audiogram,
        talkers=study.talkers,
    )


def group_plan(study: Study) -> Plan:
    """How the listeners are analysed together."""
    analysis, rules = study.settings.analysis, listener_rules(study)
    fit_conditions = analysis.fit_conditions or _baselines(study.settings).values()
    return Plan(
        rho_line=rules.rho_line,
        gesi_version=analysis.gesi_version,
        measures=measures.names(study),
        fit_conditions=[name for name in rules.conditions if name in fit_conditions],
        fit_setting=analysis.fit_setting,
        fit_listeners=analysis.fit_listeners,
        fit_rho_line=analysis.fit_rho_line and study.settings.design.tone_pips,
        stated_rho=analysis.rho_without_pips,
        sigmoid_from=analysis.sigmoid_from,
        roles=condition_roles(study.settings),
        answering=study.mode.answering,
        adaptive=study.settings.design.is_adaptive,
    )


def condition_roles(settings: StudySettings) -> Roles:
    """Each condition's noise and reference, if there are several noises or WHIS follows an algorithm."""
    if len(settings.noises) == 1 and not any(each.external and each.ear for each in settings.conditions):
        return {}
    roles, baselines, processings = {}, _baselines(settings), _processings(settings)
    for name in (each.name for each in settings.conditions):
        noise, processing = settings.noise_of(name), processings[name]
        if settings.counterpart_of(name, noise) != name:  # it repeats an earlier condition
            processing += f" ({name})"
        reference = settings.reference_of(name) or baselines[noise]
        roles[name] = Role(noise, processing, None if name == baselines[noise] else reference)
    return roles if any(each.reference for each in roles.values()) else {}


def _processings(settings: StudySettings) -> dict[str, str]:
    """By condition, the name that it shares with its counterparts in other noises.

    An algorithm may be uploaded for each noise apart, as `nr` and `nr-ssn`. These are matched by name.
    """
    noises = {each.name: settings.noise_of(each.name) for each in settings.conditions}
    stated, by_name = {name: settings.processing_of(name) for name in noises}, processing_names(noises)
    apart = [
        each.name
        for its in settings.algorithms.values()
        if len({noises[each.name] for each in its}) == 1
        for each in its
    ]
    counts = Counter(by_name[name] for name in apart)
    matched = {name: by_name[name] for name in apart if counts[by_name[name]] > 1}
    taken = {processing for name, processing in stated.items() if name not in matched}
    return stated | {name: processing for name, processing in matched.items() if processing not in taken}


def _baselines(settings: StudySettings) -> dict[str, str]:
    """By noise: the condition named `unprocessed`, or else the first.

    Among several noises only one can have that name, so a condition that is unprocessed comes next.
    """

    def rank(name: str) -> tuple[bool, bool]:
        return name != UNPROCESSED, len(settings.noises) > 1 and settings.processing_of(name) != UNPROCESSED

    names = sorted((each.name for each in settings.conditions), key=rank)
    return {settings.noise_of(name): name for name in reversed(names)}
