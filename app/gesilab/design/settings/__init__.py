"""A study's settings: the one model behind study.toml, the dashboard's form and the database.

`StudySettings` joins the sections. Its fields' order is that of the form and of study.toml.
"""

from gesilab.design.settings.admission import Screening
from gesilab.design.settings.design import Design
from gesilab.design.settings.recruiter import Recruiter
from gesilab.design.settings.scoring import Scoring
from gesilab.design.settings.speech import BUNDLED, MOST_WORDS, Speech
from gesilab.design.settings.study_settings import PAPER_CONDITIONS, StudySettings

__all__ = [
    "BUNDLED",
    "MOST_WORDS",
    "PAPER_CONDITIONS",
    "Design",
    "Recruiter",
    "Scoring",
    "Screening",
    "Speech",
    "StudySettings",
]
