"""The presets with the bundled speech: how large each is, and a folder of one for someone to edit."""

import re
import shutil
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gesilab.design import duration
from gesilab.design.editing import study_file
from gesilab.design.editing.presets import PRESETS, Preset
from gesilab.design.settings import BUNDLED, StudySettings
from gesilab.design.words import kinds
from gesilab.errors import Refusal
from gesilab.services.authoring.bundles import WORD_LIST
from gesilab.services.authoring.inputs import bundled_lists, words


class Size(NamedTuple):
    name: str
    preset: Preset
    items: str  # such as "80 sentences"
    minutes: int


@cache
def sizes() -> list[Size]:
    found = []
    for name, preset in PRESETS.items():
        mode = words.listed_mode(settings := preset.settings(name).with_speech(words=BUNDLED), Path())
        minutes = duration.expected_minutes(settings, duration.item_seconds(mode))
        found.append(Size(name, preset, f"{settings.word_count} {mode.item_noun}s", minutes))
    return found


def write_starter(
    folder: Path, language: str, preset: str | None, all_settings: bool = False
) -> StudySettings:
    """Write a study of bundled speech for someone to edit. The default preset is the first that fits."""
    if language not in (languages := bundled_lists.languages()):
        raise Refusal(f"Words are bundled in {' and '.join(languages)}, not {language!r}.")
    name = re.sub(r"[^a-z0-9]+", "-", folder.resolve().name.lower()).strip("-")[:40] or "study"
    preset = preset or _presets_that_fit(language)[0]
    settings = _fitting_preset(preset, language).settings(name, language)
    kind = kinds.of(settings.speech.response)
    own, files = (
        bundled_lists.path(language, kind),
        [each.file for each in bundled_lists.entries(language, kind)],
    )
    if present := [
        each for each in ("study.toml", WORD_LIST, Path(files[0]).parent) if (folder / each).exists()
    ]:
        raise Refusal(f"{folder / present[0]} exists already. Choose a new folder.")
    (folder / files[0]).parent.mkdir(parents=True)
    for file in files:
        shutil.copyfile(own.parent / file, folder / file)
    (folder / WORD_LIST).write_text(own.read_text("utf-8-sig"), "utf-8-sig")  # for Excel
    (folder / "study.toml").write_text(study_file.text(settings, all_settings), "utf-8")
    return settings


def _presets_that_fit(language: str) -> list[str]:
    return [
        name
        for name, preset in PRESETS.items()
        if preset.settings(name).word_count + preset.design.practice_words
        <= len(bundled_lists.entries(language, kinds.of(preset.response)))
    ]


def _fitting_preset(name: str, language: str) -> Preset:
    if name in (fitting := _presets_that_fit(language)):
        return PRESETS[name]
    if name not in PRESETS:
        raise Refusal(f"The preset is {' or '.join(fitting)}, not {name!r}.")
    kind = kinds.of(PRESETS[name].response)
    count = len(bundled_lists.entries(language, kind)) or "no"
    raise Refusal(
        f"With {count} {kind.holds} bundled in {language}, the preset is {' or '.join(fitting)}, "
        f"not {name!r}."
    )
