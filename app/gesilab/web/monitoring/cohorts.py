"""Which of a study's listeners a page is about: the real ones or the simulated ones, never both."""

from typing import Annotated, NamedTuple

from fastapi import Depends

from gesilab.services.monitoring import roster
from gesilab.services.results.cohorts import Cohort
from gesilab.web.context import StoreDep, StudyDep


class Shown(NamedTuple):
    cohort: Cohort
    sizes: dict[str, int]


def _shown(store: StoreDep, study: StudyDep, cohort: Cohort | None = None) -> Shown:
    """Unless asked, the simulated listeners are shown only while there are no real ones."""
    sizes = roster.cohort_sizes(store, study)
    return Shown(cohort or ("simulated" if sizes["simulated"] and not sizes["real"] else "real"), sizes)


ShownDep = Annotated[Shown, Depends(_shown)]
