"""A small study over the full 4 × 5 design, and running its jobs."""

from sqlalchemy import select, update

from gesilab.bundled import bundled
from gesilab.design.settings import StudySettings
from gesilab.services import studies
from gesilab.services.authoring.inputs import materials
from gesilab.services.jobs import queue, runners
from gesilab.store.tables import listeners

SMALL = {"words_per_cell": 1, "block_size": 5, "practice_words": 2}


def add_study(store, name="pilot", **sections):
    """20 words in 4 blocks of 5. Keywords are sections of study.toml."""
    settings = StudySettings.model_validate({"name": name, "design": SMALL} | sections)
    folder = bundled("stimuli") / settings.language
    return studies.add(store, settings, materials.gather(store, settings, folder))


def run_jobs(store):
    """Do in this process what a worker would, until nothing is due."""
    while job := queue.claim(store, "test"):
        runners.run(store, job)


def rows(store, table, **where):
    with store.database.reading() as connection:
        query = select(table).filter_by(**where).order_by(*table.primary_key)
        return connection.execute(query).all()


def pass_minutes(store, token, minutes):
    """Make it so that this long has gone by since the listener was last active."""
    with store.database.writing() as connection:
        earlier = listeners.c.active_at - 60 * minutes
        connection.execute(update(listeners).where(listeners.c.token == token).values(active_at=earlier))
