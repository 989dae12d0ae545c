"""CSV cells."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gesilab.report.csv_text import csv_file


def written(*cells):
    return b"".join(csv_file(["a"], [cells])).decode()


def test_numbers_stay_numbers_and_missing_ones_are_empty():
    assert (
        written(-3.0, -0.0, 1, 1.0, True, None, float("nan"), "-3") == "\ufeffa\r\n-3.0,0.0,1,1.0,1,,,'-3\r\n"
    )


@pytest.mark.parametrize(
    "text", ["well-known", "a = b", "it's", "Mozilla/5.0 (X11; Linux)", 'say "ねこ", twice']
)
def test_other_text_is_unchanged(text):
    assert list(csv.reader(io.StringIO(written(text))))[1] == [text]


@given(st.text('=+-@＝;\t\r\n ",a1'), st.sampled_from(",;\t"))
def test_no_cell_starts_a_formula_whatever_delimiter_a_spreadsheet_expects(text, delimiter):
    rows = csv.reader(io.StringIO(written("x", text, "y"), newline=""), delimiter=delimiter)
    assert not any(cell.lstrip().startswith(tuple("=+-@＝")) for row in rows for cell in row)
