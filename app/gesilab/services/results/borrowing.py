"""A study that names another in `sigmoid_from` borrows its sigmoids, and keeps them if that one is erased."""

from collections.abc import Mapping

from pydantic import TypeAdapter
from sqlalchemy import Connection, delete, insert, select

from gesilab.analysis.findings import Sigmoids
from gesilab.design.study import Study
from gesilab.services.jobs import queue
from gesilab.store.tables import kept_sigmoids, studies

_SIGMOIDS = TypeAdapter(Sigmoids)


def borrowers(connection: Connection, lender: Study, cohort: str) -> list[int]:
    """The ids of the studies that follow this one's sigmoids in the cohort.

    A study that has kept them from an erased study of the same name does not.
    """
    borrows = studies.c.settings[("analysis", "sigmoid_from")].as_string() == lender.name
    has_kept = studies.c.id.in_(select(kept_sigmoids.c.study_id).filter_by(cohort=cohort))
    return list(connection.execute(select(studies.c.id).where(borrows, ~has_kept)).scalars())


def refit_borrowers(connection: Connection, lender: Study, cohort: str) -> None:
    for borrower in borrowers(connection, lender, cohort):
        queue.request(connection, borrower, queue.Kind.study_results, [cohort])


def hand_over(connection: Connection, lender: Study, by_cohort: Mapping[str, Sigmoids]) -> None:
    """Give each borrower a copy of the sigmoids, in the transaction that erases the lender."""
    for cohort, sigmoids in by_cohort.items():
        copy = _SIGMOIDS.dump_python(sigmoids, mode="json")
        for borrower in borrowers(connection, lender, cohort):
            connection.execute(insert(kept_sigmoids).values(study_id=borrower, cohort=cohort, sigmoids=copy))
            queue.request(connection, borrower, queue.Kind.study_results, [cohort])


def kept(connection: Connection, borrower: Study, cohort: str) -> Sigmoids | None:
    query = select(kept_sigmoids.c.sigmoids).filter_by(study_id=borrower.id, cohort=cohort)
    found = connection.execute(query).scalar()
    return _SIGMOIDS.validate_python(found) if found else None


def drop_kept(connection: Connection, borrower: Study) -> None:
    """Delete the study's copy of an erased lender's sigmoids, because its `sigmoid_from` has changed."""
    connection.execute(delete(kept_sigmoids).filter_by(study_id=borrower.id))
