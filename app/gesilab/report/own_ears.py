"""The methods' sentences on listeners who are predicted with their own ears."""

from collections.abc import Iterator

from gesilab.analysis.findings import Findings
from gesilab.auditory.listener import Listener
from gesilab.design import measures
from gesilab.design.study import Study
from gesilab.report.wording import METRIC_LABELS, counted, listed


def methods(study: Study, findings: Findings) -> Iterator[str]:
    """There are none unless an included listener has an audiogram, or reports hearing difficulty."""
    unmeasured = findings.views["all"].n_unmeasured_losses
    if not (count := findings.views["all"].n_audiograms):
        if unmeasured:
            some = counted(unmeasured, "listener")
            yield f"GESI took normal ears for the {some} who reported hearing difficulty."
        return
    settings, item = study.settings, study.mode.item_noun
    health = Listener([0] * 7).compression_health  # the default, which an audiogram's ears have
    yield (
        f"For the {counted(count, 'listener')} with an audiogram, GESI instead analysed the stimulus as "
        f"heard with each of their own ears (compression health {health:g}), at ρ = "
        f"{settings.analysis.rho_without_pips:g}, and took the higher index for each {item}."
    )
    if settings.design.tone_pips:
        yield "Their pip counts set no ρ, and withheld no prediction."
    if simulated := [each.name for each in settings.conditions if each.ear]:
        yield f"In {listed(simulated)}, they heard WHIS’s loss on top of their own, and GESI had both."
    if others := [METRIC_LABELS[each] for each in measures.metrics_of_hearing(study)]:
        yield f"{listed(others)} had the same audiograms, and also took the better ear."
    yield "An audiogram kept nobody out of the group’s SRTs or of GESI’s calibration."
    if unmeasured:
        yield (
            f"The calibration left out {counted(unmeasured, 'listener')} who reported hearing difficulty and "
            "had no audiogram, and whom GESI predicted with normal ears."
        )
