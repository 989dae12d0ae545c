"""Which files a model command reads and writes."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from gesilab.sound.files import AUDIO_SUFFIXES, output_format

_PICTURE_SUFFIXES = (".png", ".svg", ".pdf")


@dataclass(frozen=True)
class Task:
    """The work on one file: REF and TEST, or IN and OUT. With a `refusal` it is reported and not run."""

    first: Path
    second: Path
    picture: Path | None
    refusal: str | None = None


def gesi_tasks(reference: Path, test: Path, plot: Path | None) -> list[Task]:
    """Pair each test with the one reference, or with the one of its name, whatever the suffix."""
    namesakes = defaultdict(list)
    for name, path in _sounds(reference).items():
        namesakes[name.with_suffix("")].append(path)
    tasks = []
    for name, path in _sounds(test).items():
        matches = namesakes[name.with_suffix("")] if reference.is_dir() else [reference]
        matches = [match for match in matches if match.suffix == name.suffix] or matches
        picture = _picture(plot, name, test)
        if len(matches) == 1:
            tasks.append(Task(matches[0], path, picture))
        else:
            problem = "more than one reference" if matches else "no reference"
            tasks.append(Task(reference, path, picture, f"{path} has {problem} of that name in {reference}"))
    return tasks


def unpaired_references(reference: Path, test: Path) -> list[Path]:
    """Those in a folder of references that a folder of tests has no namesake for."""
    if not (reference.is_dir() and test.is_dir()):
        return []
    tested = {name.with_suffix("") for name in _sounds(test)}
    return [path for name, path in _sounds(reference).items() if name.with_suffix("") not in tested]


def whis_tasks(source: Path, target: Path, plot: Path | None) -> list[Task]:
    """Name each input's output. No output may be an input, by any name or link."""
    sounds = _sounds(source)
    if source.is_dir() and (target.is_file() or target.suffix.lower() in AUDIO_SUFFIXES):
        raise ValueError(f"{source} is a folder, so {target} must be one too")
    if source.is_dir() and target.exists() and target.samefile(source):
        raise ValueError(f"{target} is the input folder, and an input is never overwritten")
    if source.is_dir() or target.is_dir() or not target.suffix:
        outputs = {name: target / name.with_suffix(".wav") for name in sounds}
    else:
        output_format(target)
        outputs = dict.fromkeys(sounds, target)
    if source.resolve() in target.resolve().parents and any(
        target.resolve() in path.resolve().parents for path in sounds.values()
    ):
        raise ValueError(f"{target} is inside the input folder and holds sounds; choose another folder")

    inputs = {_identity(path) for path in sounds.values() if path.exists()}
    claims = Counter(outputs.values())

    def refusal(path: Path, output: Path) -> str | None:
        if output.exists() and _identity(output) in inputs:
            return f"{output} is an input, and an input is never overwritten"
        return f"{path} and another input would both become {output}" if claims[output] > 1 else None

    return [
        Task(path, outputs[name], _picture(plot, name, source), refusal(path, outputs[name]))
        for name, path in sounds.items()
    ]


def _sounds(place: Path) -> dict[Path, Path]:
    """A file, or the audio files in and below a folder, by their names relative to it."""
    if not place.exists():
        raise ValueError(f"{place} does not exist")
    if not place.is_dir():
        return {Path(place.name): place}
    found = {
        path.relative_to(place): path
        for path in sorted(place.rglob("*"))
        if path.suffix.lower() in AUDIO_SUFFIXES and not path.is_dir() and not path.name.startswith(".")
    }
    if not found:
        raise ValueError(f"{place} holds no WAV, FLAC, AIFF, Ogg or MP3 files")
    return found


def _picture(plot: Path | None, name: Path, place: Path) -> Path | None:
    if plot is None:
        return None
    if plot.is_dir() or not (plot.suffix or plot.exists()):
        return plot / f"{name}.png"
    if place.is_dir():
        raise ValueError(f"{place} is a folder, so --plot must be one too, not {plot}")
    if plot.suffix.lower() not in _PICTURE_SUFFIXES:
        raise ValueError(
            f"--plot must be a folder or end in one of {', '.join(_PICTURE_SUFFIXES)}, not {plot}"
        )
    return plot


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
