"""study.toml: reading it, and writing it with every setting explained."""

import textwrap
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomlkit

from gesilab.design.editing.fields import Setting, study_settings
from gesilab.design.editing.on_request import offered
from gesilab.design.editing.validation import InvalidSettings, missing_codes, validated
from gesilab.design.settings import StudySettings
from gesilab.design.study import Study
from gesilab.design.words import kinds
from gesilab.errors import Refusal

MOST_BYTES = 5_000_000
_WIDTH = 100
_MORE = "# `gesilab new --all-settings` also writes those for sentences, closed sets and several noises."


def read(path: Path) -> StudySettings:
    """`path` is a study.toml, or a folder that has one."""
    return checked(load(path))


def load(path: Path) -> dict[str, Any]:
    """The file's settings as they are written."""
    path = located(path)
    try:
        if path.stat().st_size > MOST_BYTES:
            raise Refusal(f"{path} is too large for a study.toml: the limit is {MOST_BYTES // 10**6} MB.")
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeError as error:
        raise Refusal(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise Refusal(f"{path} is not valid TOML: {error}.") from error


def checked(given: dict[str, Any]) -> StudySettings:
    settings = validated(given)
    if faults := missing_codes(settings):
        raise InvalidSettings(faults)
    return settings


def located(path: Path) -> Path:
    return path / "study.toml" if path.is_dir() else path


def recreating(study: Study) -> StudySettings:
    """The study's settings, with the spellings that have been accepted or withdrawn since.

    The other studies that they name become optional, as those may not be where it is created again.
    Its response mode is stated, unless it is plainly a study of words.
    """
    words, speech = study.materials.words, study.settings.speech
    changed = study.mode.spellings.changed if study.mode.spellings else {}
    response = speech.response or kinds.to_state(study.materials.response, words)
    others = tuple(sorted(set[str]().union(*study.settings.other_studies.values())))
    settings = study.settings.with_speech(alternatives=changed, response=response)
    return settings.model_copy(update={"optional_studies": others})


def text(settings: StudySettings, all_settings: bool = False) -> str:
    """Defaults are written out, so that the file means the same to a later release.

    Those of the settings on request are not, as their defaults leave a capability unused.
    """
    values = settings.model_dump(mode="json")
    heading = [
        "# A gesilab study. `gesilab check study.toml` checks it, and `gesilab create study.toml` adds it.",
        *([] if all_settings else [_MORE]),
    ]
    return (
        "\n".join([*heading, *_lines(study_settings() if all_settings else offered(values), values, "")])
        + "\n"
    )


def _shown(section: Setting) -> list[Setting]:
    return [each for each in section.members if not each.is_hidden]


def _lines(section: Setting, values: dict[str, Any], prefix: str) -> Iterator[str]:
    tables_last = sorted(_shown(section), key=lambda each: each.kind in ("table", "section", "sections"))
    for each in tables_last:
        name, value = prefix + each.name, values[each.name]
        yield from ["", ""] if each.members else [""]
        yield from _comment(_explained(each))
        match each.kind:
            case "section":
                yield f"[{name}]"
                yield from _lines(each, value, f"{name}.")
            case "sections":
                yield from _rows(each, name, value)
            case "table":
                yield f"[{name}]"
                yield from (_assignment(*pair) for pair in value.items())
            case _ if value is None:
                yield f"# {each.name} = " + ("20" if each.kind == "number" else '""')
            case _:
                yield _assignment(each.name, value)


def _rows(setting: Setting, name: str, rows: list[dict[str, Any]]) -> Iterator[str]:
    for member in _shown(setting):
        yield from _comment(f"  {member.name}: {_explained(member)}", indent="    ")
    if not rows:
        yield f"# [[{name}]]"
        yield from (f'# {each.name} = ""' for each in setting.members if "default" not in each.schema)
    for row in rows:
        yield f"\n[[{name}]]"
        yield from (
            _assignment(key, value) for key, value in row.items() if value != setting.member(key).default
        )


def _explained(setting: Setting) -> str:
    return setting.help + (f" Choices: {', '.join(setting.choices)}." if setting.choices else "")


def _comment(sentence: str, indent: str = "") -> list[str]:
    return textwrap.wrap(sentence, _WIDTH, initial_indent="# ", subsequent_indent=f"# {indent}")


def _assignment(key: str, value: Any) -> str:
    written: Any = value
    if isinstance(value, dict):
        written = tomlkit.inline_table()
        written.update(value)
    elif isinstance(value, list):
        written = tomlkit.array().multiline(len(value) > 12)
        written.extend(value)
    elif isinstance(value, str) and "\r" not in value:
        written = tomlkit.string(value, multiline="\n" in value)
    return tomlkit.dumps({key: written}).rstrip("\n")
