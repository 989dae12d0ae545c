"""Which reference a test file gets, by its name or from a table."""

from pathlib import Path

import pytest

from gesilab.cli.models.pair_table import listed_pairs
from gesilab.cli.models.pairing import named_pairs


def paired(folder, references, test):
    for name in (*(f"clean/{each}" for each in references.split()), f"test/{test}"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    (pair,) = named_pairs(folder / "clean", [folder / "test"])
    return pair.refusal or pair.reference.relative_to(folder / "clean").as_posix()


@pytest.mark.parametrize(
    ("references", "test", "expected"),
    [
        ("p232_001.wav p232_0011.wav", "p232_001_enhanced.wav", "p232_001.wav"),
        ("p232_001.flac p233_001.flac", "Enhanced-P232_001.wav", "p232_001.flac"),
        ("p232_001_clean.wav p232_002_clean.wav", "p232_002_dnn.wav", "p232_002_clean.wav"),
        ("clean_fileid_7.wav clean_fileid_70.wav", "book_70_snr5_tl-25_fileid_7.wav", "clean_fileid_7.wav"),
        ("a.wav a_1.wav", "a_1.wav", "a_1.wav"),
        ("a.wav a.flac", "a.flac", "a.flac"),
        ("5.wav 7.wav", "7_snr5.wav", "7.wav"),
        ("a.wav b.wav", "snr5/a.wav", "a.wav"),
        ("man/a.wav woman/a.wav", "woman/a_dnn.wav", "woman/a.wav"),
        ("がっこう.wav さかな.wav", "か\u3099っこう_dnn.wav", "がっこう.wav"),
    ],
)
def test_names_pair_as_the_common_test_sets_have_them(tmp_path, references, test, expected):
    assert paired(tmp_path, references, test) == expected


@pytest.mark.parametrize(
    ("references", "test", "cause"),
    [
        ("a.wav a_1.wav", "a_1_enhanced.wav", "more than one reference"),
        ("a.wav a.flac", "a.ogg", "more than one reference"),
        ("cat.wav babble.wav", "cat_babble.wav", "more than one reference"),
        ("p232_001.wav", "p232_0011.wav", "no reference"),
        ("5.wav", "17_snr_5.wav", "no reference"),
        ("a.wav woman/a.wav", "man/a.wav", "no reference"),
    ],
)
def test_a_reference_is_never_guessed(tmp_path, references, test, cause):
    assert cause in paired(tmp_path, references, test)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("reference,test\nclean/髪.wav,b.wav\n", "utf-8"),
        ('\r\n Test ; Reference ;notes\r\n"b.wav"; clean\\髪.wav \r\n;;\r\n', "utf-8-sig"),
        ("reference\ttest\rclean/髪.wav\tb.wav", "utf-16"),
    ],
)
def test_a_table_is_read_as_spreadsheets_save_it(tmp_path, text, encoding):
    (tmp_path / "pairs.csv").write_bytes(text.encode(encoding))
    (pair,) = listed_pairs(tmp_path / "pairs.csv")
    assert (pair.reference, pair.test) == (tmp_path / "clean/髪.wav", tmp_path / "b.wav")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "must name the columns"),
        (b"a.wav,b.wav\n", "must name the columns"),
        (b"reference,test\n", "no pairs"),
        (b"reference,test\na.wav\n", "row 2 .* empty cell in the column test"),
        (b"reference,test,system\na.wav,b.wav,\n", "row 2 .* empty cell in the column system"),
        (b"reference,test,Test\na.wav,b.wav,c.wav\n", "names a column twice"),
        (b"reference,test\na.wav,b.wav\na.wav,b.wav\n", "row 3 .* repeats"),
        ("reference,test\n髪.wav,b.wav\n".encode("shift_jis"), "not UTF-8"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, data, cause):
    Path(tmp_path, "pairs.csv").write_bytes(data)
    with pytest.raises(ValueError, match=cause):
        listed_pairs(tmp_path / "pairs.csv")
