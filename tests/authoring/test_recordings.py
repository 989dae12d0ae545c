"""Recordings, archives and maskers as people have them."""

import unicodedata
import zipfile

import numpy as np
import pytest
from scipy.signal import resample_poly

from gesilab.errors import Refusal
from gesilab.services.authoring.inputs import file_index, maskers
from gesilab.services.authoring.inputs.file_index import FileIndex
from gesilab.services.authoring.inputs.words import read_speech
from gesilab.sound import mixing
from gesilab.sound.levels import SPEECH_DB, rms_db
from gesilab.sound.speech import SPAN
from tests.support.corpus import TINY, audio, corpus, noise, spoken, table, write, zipped

WORD, RATE = next(iter(spoken(1).values()))
HISS = np.random.default_rng(0).normal(0, 1e-4, len(WORD))


def speech(tmp_path, data):
    return read_speech(write(tmp_path, {"x": data}) / "x", "x.wav")


@pytest.mark.parametrize(
    "samples",
    [
        np.pad(WORD, (12_348, 30_000)),
        0.1 * WORD,
        WORD + 0.05,
        np.c_[WORD, WORD],
        np.c_[WORD, -WORD],
        np.c_[HISS, WORD],
    ],
    ids=["silence around it", "quiet", "offset", "stereo", "cancelling channels", "a dead channel"],
)
def test_the_word_is_the_same(tmp_path, samples):
    clean, other = (speech(tmp_path, audio(each, RATE, "FLOAT")) for each in (WORD, samples))
    assert rms_db(other[SPAN]) == pytest.approx(SPEECH_DB)
    assert len(other) == len(clean)
    assert rms_db(other - clean + 1e-12) < SPEECH_DB - 40


@pytest.mark.parametrize(
    ("rate", "subtype", "format"),
    [
        (16_000, "PCM_16", "WAV"),
        (44_100, "PCM_24", "AIFF"),
        (96_000, "PCM_24", "FLAC"),
        (22_050, "PCM_U8", "WAV"),
        (44_100, "MPEG_LAYER_III", "MP3"),
        (48_000, "VORBIS", "OGG"),
    ],
)
def test_any_common_format_gives_the_word_at_its_level(tmp_path, rate, subtype, format):
    word = speech(
        tmp_path, audio(resample_poly(0.8 * WORD / np.abs(WORD).max(), rate, RATE), rate, subtype, format)
    )
    assert rms_db(word[SPAN]) == pytest.approx(SPEECH_DB)
    assert len(word) == pytest.approx(len(speech(tmp_path, audio(WORD, RATE))), abs=0.03 * 48_000)


def test_a_peak_at_full_scale_is_not_clipping(tmp_path):
    assert speech(tmp_path, audio(WORD / np.abs(WORD).max(), RATE)).any()


def test_all_problems_come_at_once_by_row_and_file(folder, problems):
    rows, files = corpus(12)
    rows[8][1] = rows[9][1]
    (folder / "w001.wav").unlink()
    damaged = {
        "w002.wav": audio(np.zeros(9000), RATE),
        "w003.wav": audio(np.clip(8 * WORD, -1, 1), RATE),
        "w004.wav": b"not audio",
        "w005.wav": audio(np.tile(WORD, 20), RATE),
        "w007.wav": files["w006.wav"],
        "masker.wav": audio(noise(2), 48_000),
    }
    write(folder, damaged | {"words.csv": table(rows)})
    found = problems(design=TINY | {"words_per_cell": 4})
    expected = [
        f"words.csv, row 10: “{rows[9][1]}” is a duplicate",
        "Too few words: the design needs 16",
        "words.csv, row 2: w001.wav is missing",
        "words.csv, row 3: w002.wav is silent",
        "words.csv, row 4: w003.wav is clipped",
        "words.csv, row 5: w004.wav is damaged",
        "words.csv, row 6: w005.wav is too long",
        "words.csv, row 8: w007.wav is a duplicate of the recording of",
        "masker.wav is too short",
    ]
    assert [problem[: len(start)] for problem, start in zip(found, expected, strict=True)] == expected


def test_a_word_with_a_noise_beside_it_is_pointed_out(folder, prepare):
    file = prepare().materials.words[0].file
    write(folder, {file: audio(np.concatenate([WORD, np.zeros(2 * RATE), 1000 * HISS[:500]]), RATE)})
    [remark] = prepare().materials.remarks
    assert remark.endswith(f"a click beside the word: {file}.")


def test_a_masker_that_is_mostly_a_pause_is_too_short(folder, problems):
    write(folder, {"masker.wav": audio(np.concatenate([noise(2), np.zeros(200_000), noise(2)]), 48_000)})
    assert problems() == [
        "masker.wav is too short for a masker: 4.1 s once its pauses are shortened, and it needs 5 s."
    ]


def test_another_language_needs_its_own_sentence_and_masker(prepare, problems):
    sentence, masker = problems({"masker": None}, language="de")
    assert "its own `leading_sentence`" in sentence and "its own `masker` or `babble_from`" in masker
    assert len(prepare({"leading_sentence": "w001.wav"}, language="de").materials.words) == 9


def test_babble_never_holds_a_test_or_practice_word(folder, prepare, problems, monkeypatch):
    """The folder has the study's own files, and the same words by another talker."""
    used, real = [], mixing.babble
    monkeypatch.setattr(
        mixing, "babble", lambda pieces, seed: used.extend(pieces) or real(pieces, seed, seconds=6)
    )
    heard = {word.text for word in prepare().materials.words}
    write(
        folder / "other",
        {
            f"{word}.wav": audio(0.5 * sound, rate)
            for word, (sound, rate) in spoken(40).items()
            if word in heard
        },
    )
    write(folder / "other", corpus(40)[1])
    prepare({"masker": None, "babble_from": "other"})
    assert len(used) == 40 - len(heard)
    monkeypatch.setattr(maskers, "BABBLE_SPEECH_S", (100, 200))
    assert "babble needs 100 s" in problems({"masker": None, "babble_from": "other"})[0]


def legacy_zip(files, encoding):
    """A zip whose names are in this encoding and not marked, which `zipfile` cannot write."""
    names = {f"<{number}>".ljust(len(name.encode(encoding)), "_"): name for number, name in enumerate(files)}
    data = zipped({stand_in: files[name] for stand_in, name in names.items()})
    for stand_in, name in names.items():
        data = data.replace(stand_in.encode(), name.encode(encoding))
    return data


def test_japanese_zips_from_macos_and_windows_give_the_same_study(folder, prepare):
    files = {f"録音/{word}.wav": audio(*sound) for word, sound in spoken(12, "ja").items()}
    on_macos = {unicodedata.normalize("NFD", name): data for name, data in files.items()}
    on_macos |= {f"__MACOSX/{name.replace('/', '/._')}": b"resources" for name in on_macos} | {
        "録音/.DS_Store": b""
    }
    write(
        folder, files | {"mac.zip": legacy_zip(on_macos, "utf-8"), "windows.zip": legacy_zip(files, "cp932")}
    )
    clean, *others = (
        prepare({"words": each}, language="ja").materials for each in ("録音", "mac.zip", "windows.zip")
    )
    for other in others:
        assert [(word.text, word.recording) for word in other.words] == [
            (word.text, word.recording) for word in clean.words
        ]


def test_words_are_never_read_from_names_in_a_guessed_encoding(folder, prepare, problems):
    write(
        folder,
        {
            "fr.zip": legacy_zip(
                {f"ét{word}.wav": audio(*sound) for word, sound in spoken(9).items()}, "cp850"
            )
        },
    )
    assert "Set `zip_encoding`" in problems({"words": "fr.zip"})[0]
    assert prepare({"words": "fr.zip", "zip_encoding": "cp850"}).materials.words[0].text.startswith("ét")


def test_another_kind_of_archive_is_refused_as_such(folder, problems):
    write(folder, {"rec.7z": b"7z\xbc\xaf"})
    assert problems({"words": "rec.7z"}) == ["rec.7z is damaged, or is not a zip file."]


def test_a_list_inside_the_zip_is_used(folder, prepare):
    rows, files = corpus(12)
    write(
        folder,
        {
            "all.zip": zipped(
                {f"talker/{name}": data for name, data in files.items()} | {"list.csv": table(rows)}
            )
        },
    )
    assert prepare({"words": "all.zip"}).materials.words == prepare().materials.words


def test_files_are_found_as_people_name_them_but_never_in_another_folder(tmp_path):
    found = FileIndex(
        "x.zip", dict.fromkeys(["rec/male/A.WAV", "rec/male/b.wav", "rec/female/b.wav"], tmp_path)
    )
    assert {found.find(each) for each in ("a.wav", "A", r"C:\rec\male\a.wav", "./male/A.WAV")} == {
        "rec/male/A.WAV"
    }
    with pytest.raises(Refusal, match="missing"):
        found.find("female/a.wav")
    with pytest.raises(Refusal, match=r"could be rec/female/b\.wav or rec/male/b\.wav"):
        found.find("b.wav")


def test_neither_an_archive_nor_a_list_reaches_outside_its_folder(tmp_path, folder, problems):
    (scratch := tmp_path / "scratch").mkdir()
    write(tmp_path, {"odd.zip": zipped({"../../up.wav": b"1", f"{tmp_path}/absolute.wav": b"2"})})
    before = set(tmp_path.rglob("*"))
    FileIndex.open(tmp_path / "odd.zip", "odd.zip", scratch)
    assert all(scratch in path.parents for path in set(tmp_path.rglob("*")) - before)

    (folder / "w001.wav").rename(tmp_path / "outside.wav")
    write(folder, {"words.csv": table(corpus(12)[0]).replace(b"w001.wav", b"../outside.wav")})
    assert "../outside.wav is missing" in problems()[0]


@pytest.mark.parametrize(
    ("limit", "message"), [("MOST_FILES", "the limit is 2"), ("MOST_UNPACKED_BYTES", "unpacks to more")]
)
def test_an_archive_past_a_limit_is_refused_unopened(tmp_path, monkeypatch, limit, message):
    write(tmp_path, {"big.zip": zipped({f"{number}.wav": b"abc" for number in range(3)})})
    monkeypatch.setattr(file_index, limit, 2)
    monkeypatch.delattr(zipfile.ZipFile, "open")
    with pytest.raises(Refusal, match=message):
        FileIndex.open(tmp_path / "big.zip", "big.zip", tmp_path)
