"""The sentences of a methods paragraph that only an adaptive study has."""

from gesilab.design.procedures.tracks import FEWEST_IN_CROWD
from gesilab.design.settings import StudySettings
from gesilab.report import conditions
from gesilab.report.wording import stated_db


def placement(settings: StudySettings, noun: str) -> str:
    has_one_condition = len(settings.conditions) == 1
    middle_db, *others = {settings.middle_snr_db(each.name) for each in settings.conditions}
    centre = "the middle of each condition’s steps" if others else stated_db(middle_db)
    its, every = ("", "") if has_one_condition else (" in its condition", " in all conditions")
    return (
        f"The SNR was adaptive, in {conditions.snrs(settings)}. "
        f"Each {noun} was played at the step nearest to the median "
        f"of the posterior for the listener’s SRT{its}, given their answers{every} up "
        f"to the last {noun} but one. The prior was centred on {centre}. For "
        f"listeners who began once a mixed model of at least {FEWEST_IN_CROWD} others was available, it came "
        f"from that model, and the SNR was raised or lowered by an allowance for the {noun}’s difficulty."
    )
