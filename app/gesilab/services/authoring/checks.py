"""Checks of a study that store nothing. When a study is refused, they find all its other faults too."""

import tempfile
from pathlib import Path

from gesilab.design.editing import changes
from gesilab.design.editing.every_problem import Check
from gesilab.design.editing.validation import InvalidSettings, missing_codes
from gesilab.design.settings import StudySettings
from gesilab.design.study import Study
from gesilab.services import studies
from gesilab.services.authoring import creation, drafts, layout
from gesilab.services.authoring.inputs import materials
from gesilab.services.authoring.layout import Uploads
from gesilab.store.store import Store


def of_new_study(store: Store) -> list[Check]:
    return [
        of_codes,
        lambda settings: studies.require_free_name(store, settings.name),
        lambda settings: creation.require_known_studies(store, settings),
    ]


def of_codes(settings: StudySettings) -> None:
    if faults := missing_codes(settings):
        raise InvalidSettings(faults)


def of_folder(folder: Path) -> Check:
    def check(settings: StudySettings) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            materials.prepare(settings, folder, Path(scratch))

    return check


def of_uploads(store: Store, uploads: Uploads, original: Study | None) -> Check:
    def check(settings: StudySettings) -> None:
        if uploads or not original or changes.alters_sounds(original.settings, settings):
            with drafts.scratch(store) as scratch:
                layout.read(store, settings, uploads, original, scratch)

    return check


def of_revision(store: Store, uploads: Uploads, study: Study) -> list[Check]:
    """Once a listener has started, the files cannot change, so their faults do not matter."""
    files = [] if creation.has_started(store, study) else [of_uploads(store, uploads, study)]
    return [lambda settings: creation.require_known_studies(store, settings, study.settings), *files]
