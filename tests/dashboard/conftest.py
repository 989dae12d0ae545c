"""An experimenter at the dashboard, and listeners who come to a study."""

import pytest

from gesilab.design.recruitment.recruiters import Arrival
from gesilab.services.participation import enrolment
from tests.support.ears import Ears
from tests.support.staff import Staff
from tests.support.visitor import Visitor


@pytest.fixture
def staff(client):
    return Staff(client.app)


@pytest.fixture
def arrive(client, store):
    """A listener of any cohort who has consented, answered the questions and, if let in, opened the page."""

    def arrive(study, recruiter_id, cohort="real", setting="remote", ears=None, **answers):
        visitor = Visitor(client, store, ears or Ears())
        visitor.token = enrolment.new_token()
        enrolment.enrol(store, study, Arrival(recruiter_id, setting), visitor.token, "I agree.", cohort)
        visitor.answer_questions(**answers).raise_for_status()
        visitor.open().raise_for_status()
        visitor.pseudonym = visitor.run.listener.pseudonym
        visitor.page = f"/studies/{study.name}/listeners/{visitor.pseudonym}"
        return visitor

    return arrive
