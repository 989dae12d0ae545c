"""The one form that makes, copies and changes a study."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError
from starlette.datastructures import UploadFile

from gesilab.design.conditions import Condition
from gesilab.design.editing import flat, merging, study_file
from gesilab.design.editing.fields import study_settings
from gesilab.design.editing.presets import PRESETS, Preset
from gesilab.design.editing.validation import InvalidSettings, missing_codes, validated
from gesilab.design.maskers import BABBLE, BUILT_IN, SPEECH_SHAPED
from gesilab.design.settings import BUNDLED, PAPER_CONDITIONS, StudySettings
from gesilab.design.study import Study
from gesilab.errors import Problems, Refusal
from gesilab.services.authoring import layout
from gesilab.services.authoring.discarding import WouldDiscard
from gesilab.services.authoring.drafts import SLOTS, Draft
from gesilab.store.store import Store
from gesilab.web.authoring import edits
from gesilab.web.authoring.field_names import MASKER_OF_ROW, WAS, comparable, lists_of_rows, renumbered, typed

_FOLDED_OF_RECRUITER = ("recruiter.admit", "recruiter.refuse", "recruiter.not_from_studies")
_IN_PLAIN_VIEW = ("speech.words", "speech.recordings", "speech.response")
_SET_BY_PRESET = {name for each in PRESETS.values() for name in each.design.model_fields_set}


@dataclass
class StudyForm:
    """`values` has the settings by dotted name, and `preset`, `source`, `speech_shaped` and `remove.SLOT`."""

    draft: Draft
    original: Study | None
    values: flat.Flat
    seen: str  # fingerprints of the stored settings, by which the next request tells what was changed
    posted: flat.Flat = field(default_factory=dict)  # only what the user changed, if the form had `seen`
    clashes: list[merging.Clash] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)  # those that belong to a field
    would_discard: WouldDiscard | None = None
    kept_maskers: dict[str, Path] = field(default_factory=dict)  # the original's, by name

    @classmethod
    def opened(cls, store: Store, original: Study | None, token: str = "") -> Self:
        values = flat.flattened(study_settings(), _starting_point(original))
        if not original:  # left empty, these follow the preset
            values |= {"preset": next(iter(PRESETS))} | {f"design.{name}": "" for name in _SET_BY_PRESET}
        values["source"] = BUNDLED if values["speech.words"] == BUNDLED else "own"
        values["speech_shaped"] = flat.as_text(values["speech.masker"] == SPEECH_SHAPED)
        seen, maskers = (
            merging.fingerprints(comparable(values)),
            layout.kept_maskers(store, original) if original else {},
        )
        return cls(Draft(store, token), original, values, seen, kept_maskers=maskers)

    @classmethod
    def received(
        cls, store: Store, original: Study | None, fields: dict[str, str], uploads: dict[str, UploadFile]
    ) -> Self:
        form = cls.opened(store, original, fields.get("draft", ""))
        seen = fields.get("seen", "")
        fields = fields | form._take_maskers(uploads)
        form.posted = edits.edited_fields(seen, typed(renumbered(fields)))
        for slot in SLOTS:
            if upload := uploads.get(f"upload.{slot}"):
                form.draft.put(slot, upload.filename or "", upload.file)
                form.posted.pop(f"remove.{slot}", None)
            elif f"remove.{slot}" in form.posted:
                form.draft.remove(slot)
        files = {f"speech.{slot}": "" for slot in SLOTS if f"remove.{slot}" in form.posted}
        files |= {f"speech.{slot}": path.name for slot, path in form.draft.files.items()}
        form.clashes = merging.clashes(seen, comparable(form.posted | files), comparable(form.values))
        replaced = tuple(f"{name}." for name in lists_of_rows() if name in form.posted)
        form.values = {name: text for name, text in form.values.items() if not name.startswith(replaced)}
        form.values |= form.posted
        if "conditions" in form.posted:
            form.values |= {name: text for name, text in renumbered(fields).items() if name.endswith(WAS)}
        return form

    @property
    def uploads(self) -> dict[str, Path]:
        unwanted = ("words", "recordings") if self.values["source"] == BUNDLED else ()
        chosen = {text for name, text in self.values.items() if MASKER_OF_ROW.fullmatch(name)}
        maskers = {
            layout.OF_CONDITIONS + name: path for name, path in self.draft.maskers.items() if name in chosen
        }
        return {slot: path for slot, path in self.draft.files.items() if slot not in unwanted} | maskers

    @property
    def masker_choices(self) -> list[str]:
        return [*BUILT_IN, *(self.kept_maskers | self.draft.maskers)]

    @property
    def stored_files(self) -> Mapping[str, str]:
        """By slot, the name of the original's file."""
        return layout.kept_files(self.original) if self.original else {}

    @property
    def files(self) -> dict[str, str]:
        """By slot, the name of the file that is there already: uploaded before, or the original's."""
        kept = {slot: name for slot, name in self.stored_files.items() if f"remove.{slot}" not in self.values}
        return kept | {slot: path.name for slot, path in self.draft.files.items()}

    @property
    def renamed(self) -> dict[str, str]:
        """By a condition's new name, the name that it is stored under."""
        rows = [f"conditions.{row}" for row in self.rows("conditions")]
        names = {self.values.get(f"{row}.name", "").strip(): self.values.get(row + WAS, "") for row in rows}
        stored = [each.name for each in self.original.settings.conditions] if self.original else []
        return {new: old for new, old in names.items() if old in stored and old != new}

    def rows(self, name: str) -> list[int]:
        return flat.rows(self.values, name)

    def is_faulty(self, section: str) -> bool:
        """Whether the part of a section that is folded away has a fault."""
        if section == "recruiter":
            return any(name in self.faults for name in _FOLDED_OF_RECRUITER)
        return any(name.split(".")[0] == section and name not in _IN_PLAIN_VIEW for name in self.faults)

    def settings(self) -> StudySettings:
        if self.clashes:
            raise edits.ClashingSettings(self.clashes)
        if self.values["speech_shaped"] == "true" and self.uploads.keys() & {"masker", "babble_from"}:
            raise InvalidSettings({"speech.masker": "choose speech-shaped noise or an upload, not both"})
        settings = validated(self.given())
        if faults := self._newly_missing_codes(settings):
            raise InvalidSettings(faults)
        return settings

    def given(self) -> dict[str, Any]:
        """The settings as the form gives them, before they are validated."""
        given = flat.nested(study_settings(), self.posted, _starting_point(self.original))
        if self.original:
            _keep_shared_algorithms(given["conditions"], self.renamed)
            _keep_results(given["conditions"], self.original)
        elif preset := PRESETS.get(self.values["preset"]):
            _follow_preset(given, preset)
        self._choose_sources(given["speech"])
        return given

    def refused(self, refusal: Refusal) -> Self:
        self.problems = str(refusal).splitlines()
        if isinstance(refusal, InvalidSettings):
            self.problems, self.faults = refusal.labelled()
        elif isinstance(refusal, WouldDiscard):
            self.would_discard = refusal
        elif refusal.code == "name_taken":
            self.faults = {"name": "Choose another name."}
        elif isinstance(refusal, Problems):
            self.problems, self.faults = InvalidSettings({}, refusal.problems).labelled()
        return self

    def _choose_sources(self, speech: dict[str, Any]) -> None:
        """Make the settings that name files agree with the uploads and the choices beside them."""
        stays = {*self.files, *["masker"] * (speech.get("masker") == BABBLE)}
        speech |= {slot: None for slot in ("leading_sentence", "masker", "babble_from") if slot not in stays}
        if self.values["speech_shaped"] == "true":
            speech |= {"masker": SPEECH_SHAPED, "babble_from": None}
        if self.values["source"] == BUNDLED:
            speech |= {"words": BUNDLED, "recordings": None}
        elif speech["words"] == BUNDLED or not self.original or "remove.words" in self.values:
            speech["words"] = layout.NO_LIST

    def _take_maskers(self, uploads: dict[str, UploadFile]) -> flat.Flat:
        """Keep the maskers that were uploaded in rows. Each row's field then names its upload."""
        by_field = {name.removeprefix("upload."): each for name, each in uploads.items()}
        return {
            name: self.draft.put_masker(each.filename or "", each.file, self.kept_maskers)
            for name, each in by_field.items()
            if MASKER_OF_ROW.fullmatch(name)
        }

    def _newly_missing_codes(self, settings: StudySettings) -> dict[str, str]:
        """A stored study that has run without a code can still be saved without it. A copy cannot."""
        stored = self.original.settings if self.original and self.original.name == settings.name else None
        excused = missing_codes(stored) if stored else {}
        return {name: fault for name, fault in missing_codes(settings).items() if name not in excused}


def _starting_point(original: Study | None) -> dict[str, Any]:
    if original:
        stored = original.settings  # only a download states the mode, and adds to the optional studies
        settings = study_file.recreating(original).with_speech(response=stored.speech.response)
        return settings.model_dump(mode="json") | {"optional_studies": stored.optional_studies}
    defaults = StudySettings(name="new").model_dump(mode="json")
    del defaults["name"]
    return defaults | {"design": {}}


def _follow_preset(given: dict[str, Any], preset: Preset) -> None:
    """The preset decides whatever the user has left as the form showed it."""
    given["design"] = preset.design.model_dump(exclude_unset=True) | given["design"]
    given["speech"]["response"] = given["speech"].get("response") or preset.response
    if _are_the_papers(given["conditions"]):
        given["conditions"] = [each.model_dump() for each in preset.conditions]


def _keep_results(conditions: list[dict[str, Any]], original: Study) -> None:
    """The form has no field for `results`, so a condition keeps its own while it has the same algorithm."""
    results: dict[object, str | None] = {
        (each.name, each.algorithm): each.results for each in original.settings.conditions
    }
    for row in conditions:
        row["results"] = results.get((row.get("name"), row.get("algorithm"))) if _is_external(row) else None


def _is_external(row: dict[str, Any]) -> bool:
    return row.get("external") in (True, "true")


def _keep_shared_algorithms(conditions: list[dict[str, Any]], renamed: Mapping[str, str]) -> None:
    """An algorithm is renamed with its condition, unless other conditions name it: that would split it."""
    shared = {row.get("algorithm") for row in conditions} - {None}
    for row in conditions:
        was = renamed.get(row.get("name", ""))
        if was in shared and _is_external(row) and not row.get("algorithm"):
            row["algorithm"] = was


def _are_the_papers(conditions: list[dict[str, Any]]) -> bool:
    try:
        return tuple(map(Condition.model_validate, conditions)) == PAPER_CONDITIONS
    except ValidationError:
        return False
