"""A researcher's files, made from the bundled words."""

import io
import zipfile

import numpy as np
import openpyxl
import soundfile

from gesilab.bundled import bundled
from gesilab.design import procedures, recipes
from gesilab.design.editing.validation import validated
from gesilab.services.authoring.inputs import bundled_lists

TINY = {"snrs_db": [0, 6], "words_per_cell": 2, "block_size": 2, "practice_words": 1}
TWO_CONDITIONS = [{"name": "plain"}, {"name": "quiet", "attenuation_db": 20}]


def spoken(count, language="en"):
    """That many words, each with its samples and their rate."""
    folder = bundled("stimuli") / language
    return {each.text: soundfile.read(folder / each.file) for each in bundled_lists.entries(language)[:count]}


def audio(samples, rate, subtype="PCM_16", format="WAV"):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, subtype, format=format)
    return file.getvalue()


def corpus(count, language="en"):
    """The rows of a word list, header first, and the recordings by name."""
    words = spoken(count, language)
    files = {f"w{number:03}.wav": audio(*sound) for number, sound in enumerate(words.values(), start=1)}
    return [["file", "word"], *map(list, zip(files, words, strict=True))], files


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def table(rows, delimiter=",", line_end="\n", encoding="utf-8"):
    return "".join(delimiter.join(map(str, row)) + line_end for row in rows).encode(encoding)


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def noise(seconds=6.0, seed=0):
    return np.random.default_rng(seed).normal(0, 0.05, round(seconds * 48_000))


def tiny_settings(speech=None, **sections):
    """Eight test words and one for practice, in the noise of `masker.wav`."""
    defaults = {"name": "tiny", "design": TINY, "conditions": TWO_CONDITIONS}
    return validated(defaults | {"speech": {"masker": "masker.wav"} | (speech or {})} | sections)


def all_recipes(study):
    words = range(len(study.materials.words))
    trials = [trial for word in words for trial in procedures.trials_of_word(study, word)]
    return [*recipes.common(study), *((trial, recipes.stimulus(study, trial)) for trial in trials)]
