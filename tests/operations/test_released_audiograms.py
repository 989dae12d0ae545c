"""A study from 0.1.0 keeps the sounds that its audiogram gave then. A new study hears every frequency."""

import numpy as np
from alembic.migration import MigrationContext
from alembic.operations import Operations
from alembic.script import ScriptDirectory

from gesilab import Listener
from gesilab.design import recipes
from gesilab.services import rendering, studies
from gesilab.store.migrations import alembic_config
from tests.support.studies import add_study

NOTCH = {500: -5, 3000: 55, 4000: 15, 6000: 60}
CONDITIONS = [{"name": "notch", "audiogram": NOTCH}, {"name": "octaves", "audiogram": {500: 10, 4000: 62.5}}]
RELEASED_KEYS = {"notch": "cfda4c21289c612ed415559b793d94ae", "octaves": "ca72a4985959f973dd81eca2609d6fb7"}


def keys(study):
    return {
        name: recipes.key(recipes.leading_sentence(study, name)._replace(source=recipes.Sentence("x")))
        for name in RELEASED_KEYS
    }


def test_only_a_study_that_was_stored_before_the_upgrade_keeps_to_the_octaves(empty_store):
    new = add_study(empty_store, conditions=CONDITIONS)
    assert keys(new)["octaves"] == RELEASED_KEYS["octaves"]
    assert keys(new)["notch"] != RELEASED_KEYS["notch"]
    recipe = recipes.leading_sentence(new, "notch")
    sentence = rendering.samples(empty_store, recipe.source)
    expected = rendering.through_whis(sentence, Listener(NOTCH))
    assert np.array_equal(rendering.samples(empty_store, recipe), expected)

    with (
        empty_store.database.writing() as connection,
        Operations.context(MigrationContext.configure(connection)),
    ):
        ScriptDirectory.from_config(alembic_config(connection)).get_revision("0003").module.upgrade()

    upgraded = studies.by_name(empty_store, new.name)
    assert keys(upgraded) == RELEASED_KEYS
    assert upgraded.settings.condition("octaves") == new.settings.condition("octaves")
    assert "notch was given as 500 = -5, 3000 = 55, 4000 = 15, 6000 = 60" in upgraded.materials.remarks[-1]
