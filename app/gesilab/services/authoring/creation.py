"""Creating a study, copying one, and changing its settings."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from sqlalchemy import Connection, delete, select

from gesilab.design.editing import changes, on_request
from gesilab.design.editing.validation import InvalidSettings
from gesilab.design.items import recordings_of
from gesilab.design.settings import StudySettings
from gesilab.design.study import Study
from gesilab.errors import Conflict, Refusal
from gesilab.scoring.words import fold
from gesilab.services import collector, offload, studies
from gesilab.services.authoring import discarding, drafts, layout, previews
from gesilab.services.authoring.inputs import external, materials
from gesilab.services.authoring.inputs.materials import Prepared
from gesilab.services.authoring.layout import Uploads
from gesilab.services.jobs import queue, scheduling
from gesilab.services.results import borrowing, cohorts
from gesilab.store import tables
from gesilab.store.store import Store


def create_from_folder(store: Store, settings: StudySettings, folder: Path, state: studies.State) -> Study:
    studies.require_free_name(store, settings.name)
    require_known_studies(store, settings)
    with drafts.scratch(store) as scratch:
        prepared = materials.prepare(settings, folder, scratch)
        with collector.keeping(store, prepared.materials, prepared.files):
            return studies.add(store, settings, prepared.materials, state)


def create(
    store: Store,
    settings: StudySettings,
    uploads: Uploads,
    original: Study | None = None,
    renamed: external.Renamed | None = None,
) -> Study:
    """A paused study. A copy takes from its original the files that have not been uploaded anew."""
    studies.require_free_name(store, settings.name)
    require_known_studies(store, settings)
    if original and not uploads and not changes.alters_sounds(original.settings, settings):
        on_request.require_used(settings, original.materials.response)
        with _reading_recordings(store, original):
            return studies.add(store, settings, original.materials, "paused")
    with (
        _reading_recordings(store, original) if original else nullcontext(),
        drafts.scratch(store) as scratch,
    ):
        settings, prepared = _prepare(store, settings, uploads, original, scratch, renamed or {})
        with collector.keeping(store, prepared.materials, prepared.files):
            return studies.add(store, settings, prepared.materials, "paused")


def revise(
    store: Store,
    study: Study,
    settings: StudySettings,
    uploads: Uploads,
    renamed: external.Renamed | None = None,
    discard: str = "",
) -> None:
    """Change a study in place. Once a listener has started, only what they do not hear can change.

    A condition that is `renamed` keeps its uploaded results. A change that would discard uploaded results
    is refused with `WouldDiscard`, and goes through when that error's confirmation is passed as `discard`.
    """
    if settings.name != study.name:
        raise Refusal("A study keeps its name, which is in its link. Copy it to give it another.")
    require_known_studies(store, settings, study.settings)
    if not uploads and not changes.alters_sounds(study.settings, settings):
        on_request.require_used(settings, study.materials.response)
        with store.database.writing() as connection:
            now = _still_as_edited(connection, study, settings)
            _replace(connection, now, replace(now, settings=settings))
        return
    with store.database.reading() as connection:
        _require_unstarted(connection, study, changes.locked_changes(study.settings, settings) or ["speech"])
    with _reading_recordings(store, study), drafts.scratch(store) as scratch:
        settings, prepared = _prepare(store, settings, uploads, study, scratch, renamed or {})
        discarding.require_confirmed(study.materials, prepared.materials, discard)
        with (
            collector.keeping(store, prepared.materials, prepared.files),
            store.database.writing() as connection,
        ):
            now = _still_as_edited(connection, study, settings)
            _replace(connection, now, Study(study.id, settings, prepared.materials))


def add_results(store: Store, study: Study, whose: str, source: Path, name: str) -> None:
    """Store an algorithm's results, from a folder or zip. `whose` names it, or one of its conditions."""
    known = study.settings.algorithms
    by_condition = {each.name: algorithm for algorithm, its in known.items() for each in its}
    if not (algorithm := whose if whose in known else by_condition.get(whose)):
        raise Refusal(f"{whose!r} is not an external condition. The study has {', '.join(known) or 'none'}.")
    with store.database.reading() as connection:
        _require_unstarted(connection, study, [algorithm])
    with drafts.scratch(store) as scratch:
        with _reading_recordings(store, study):
            made, files = offload.call(
                materials.prepare_results, store.settings, study, algorithm, source, name, scratch
            )
        with collector.keeping(store, made, files), store.database.writing() as connection:
            now = _unchanged(connection, study)
            if now.materials.external.get(algorithm) != study.materials.external.get(algorithm):
                raise _changed_meanwhile()
            updated = now.materials.with_results(
                algorithm, made.external[algorithm], made.result_summaries[algorithm]
            )
            _replace(connection, now, replace(now, materials=updated))


def has_started(store: Store, study: Study) -> bool:
    with store.database.reading() as connection:
        return _has_listeners(connection, study)


def require_known_studies(store: Store, settings: StudySettings, saved: StudySettings | None = None) -> None:
    """Refuse settings that name another study that does not exist, which is probably a typing mistake.

    Names that are already in the `saved` settings pass, as their studies may have been erased since.
    """
    others = [name for name in studies.names(store) if name != settings.name]
    known = f"the others are {', '.join(others)}" if others else "there are no others"
    faults = {}
    for setting, names in settings.other_studies.items():
        excused = {*settings.optional_studies, *(saved.other_studies[setting] if saved else ())}
        if unknown := sorted(names.difference(others, excused)):
            faults[setting] = f"there is no other study named {' or '.join(map(repr, unknown))}; {known}"
    if faults:
        raise InvalidSettings(faults)


def _require_unstarted(connection: Connection, study: Study, changed: list[str]) -> None:
    if changed and _has_listeners(connection, study):
        names = ", ".join(f"`{name}`" for name in changed)
        raise Conflict(f"Listeners have started, so {names} cannot change. Copy the study instead.", "locked")


def _has_listeners(connection: Connection, study: Study) -> bool:
    first = select(tables.listeners.c.id).where(cohorts.of_cohort(study, "real")).limit(1)
    return connection.execute(first).first() is not None


def _unchanged(connection: Connection, study: Study) -> Study:
    """Lock the study's row and return the study. Refuse if its sounds have changed during the request."""
    now = studies.for_update(connection, study.id)
    if changes.alters_sounds(study.settings, now.settings) or _recordings(now) != _recordings(study):
        raise _changed_meanwhile()
    return now


def _changed_meanwhile() -> Conflict:
    return Conflict("Someone has changed the study meanwhile. Open its page again.", "changed")


def _still_as_edited(connection: Connection, study: Study, settings: StudySettings) -> Study:
    """Like `_unchanged`, but also refuse if storing `settings` would undo someone else's change."""
    now = _unchanged(connection, study)
    if now.settings not in (study.settings, settings) or now.materials.external != study.materials.external:
        raise Conflict("Someone else changed the study just now. Save again to add your changes.", "changed")
    return now


@contextmanager
def _reading_recordings(store: Store, study: Study) -> Iterator[None]:
    """The study's recordings stay for the block, even if someone changes or erases the study meanwhile."""
    with collector.paused(store):
        with store.database.writing() as connection:
            _unchanged(connection, study)
        yield


def _recordings(study: Study) -> tuple[object, ...]:
    return (
        recordings_of(study.materials.words),
        study.materials.masker,
        study.materials.maskers,
        study.materials.leading_sentence,
        study.materials.upload,
    )


def _replace(connection: Connection, old: Study, new: Study) -> None:
    """Store a revision of a study whose row is locked, and discard the jobs and pilots that it outdates."""
    sounds_differ = changes.alters_sounds(old.settings, new.settings) or old.materials != new.materials
    locked = changes.locked_changes(old.settings, new.settings)
    _require_unstarted(connection, old, locked or ["speech"] * sounds_differ)
    studies.revise(connection, new)
    if old.settings.analysis.sigmoid_from != new.settings.analysis.sigmoid_from:
        borrowing.drop_kept(connection, old)
    if sounds_differ or changes.alters_steps(old.settings, new.settings):
        previews.erase_stand_ins(connection, old)
    if sounds_differ:
        collector.release(connection, old.materials.recordings)
        kinds = [kind.name for kind in (*queue.RENDERING, *queue.MEASURING)]
        connection.execute(
            delete(tables.jobs).filter_by(study_id=old.id).where(tables.jobs.c.kind.in_(kinds))
        )
        studies.request_rendering(connection, new)
    if sounds_differ or old.settings.analysis != new.settings.analysis:
        scheduling.settings_changed(connection, new)


def _prepare(
    store: Store,
    settings: StudySettings,
    uploads: Uploads,
    original: Study | None,
    scratch: Path,
    renamed: external.Renamed,
) -> tuple[StudySettings, Prepared]:
    """Read the uploads and the original's other files, and keep those of its results that still fit."""
    settings, prepared = layout.read(store, settings, uploads, original, scratch)
    if not original:
        return settings, prepared
    study = Study(0, settings, prepared.materials)
    if settings.speech.babble_from and "babble_from" not in uploads:
        _require_no_new_words(original, study)
    if original.materials.external:
        carried = offload.call(
            materials.carry_results_over, store.settings, original.materials, study, prepared.files, renamed
        )
        prepared = prepared._replace(materials=carried)
    return settings, prepared


def _require_no_new_words(original: Study, study: Study) -> None:
    language = study.settings.language
    old, new = ({fold(word.text, language) for word in each.materials.words} for each in (original, study))
    if new - old:
        raise Refusal("The babble may hold some of the new words. Upload the speech to make it from again.")
