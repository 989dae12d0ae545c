"""Audiograms are read as people have them, or the problems are listed by row."""

import json

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gesilab.auditory.hearing import NO_RESPONSE, Hearing, Threshold
from gesilab.design.audiogram_files import gathering, reader
from gesilab.design.audiogram_files.labels import label
from gesilab.design.audiogram_files.thresholds import threshold
from gesilab.errors import Refusal

EXPECTED = {
    "P01": Hearing.of({500: 20, 4000: 62.5}, {500: -5, 4000: NO_RESPONSE}),
    "P02": Hearing.of(left={500: 40, 4000: Threshold(110, no_response=True)}),
}
BY_PERSON = "P01,20,62.5,-5,NR\nP02,,,40,>110"
TABLES = {
    "a row for each person": f"ID,R500,R4000,L500,L4000\n{BY_PERSON}",
    "words": f"Participant,Right 500 Hz,Right 4k,Left ear .5 kHz (dB HL),left_4kHz\n{BY_PERSON}",
    "Latin": f"subject_id,500AD,4000AD,AS 500,AS 4000\n{BY_PERSON}",
    "a row of units": "ID,R500,R4000,L500,L4000\n,dB,dB HL,(dB),dB\nP01,2.0E+01,62.5,-5,NR\nP02,,,40,>110",
    "bare kHz": f"ID,R0.5,R4,L0.5,L4\n{BY_PERSON}",
    "a title and decimal commas": (
        "Thresholds as measured;;;;\n;;;;\nListener;R_0,5kHz;R_4kHz;L_0,5kHz;L_4kHz\n"
        "P01;20;62,5;−5;n.r.\n;;;;\nP02;-;NA;40 dB;110+\nP03;;;;"
    ),
    "other columns": (
        "No,ID,age,L1,L2,BC_R500,ACR500,ACR4000,R4000 UCL,ACL500,ACL4000,LBC4000,PTA4_R,Notes\n"
        "1,P01,70,English,French,5,20,62.5,100,-5,NR,0,41,x\n2,P02,81,Welsh,,5,,,100,40,>110,0,,"
    ),
    "grouped columns": (
        "ID,Air conduction,,,,Bone conduction,\n"
        ",Right ear,,Left ear,,Right ear,\n,500,4000,500,4000,500,1000\n"
        "P01,20,62.5,-5,NR,0,0\nP02,,,40,>110,0,0"
    ),
    "ears under frequencies": "ID,500 Hz,,4 kHz,\n,L,R,L,R\nP01,-5,20,NR,62.5\nP02,40,,>110,",
    "German, with spaced thousands": f"ID,Re 500,Re 4 000 Hz,Li 500,Li 4'000\n{BY_PERSON}",
    "averages of tones and of people": (
        "Patient no,Study ID,R500,R4000,L500,L4000,R PTA (0.5-4 kHz),L 500-4000\n"
        "1,P01,20,62.5,-5,NR,41,50\n2,P02,,,40,>110,,70\n,Mean:,20,62,17,110\n,SD,0,0,9,9\nTotal,,20,62,35,230"
    ),
    "a row for each ear": (
        "ID\tEar\t500 Hz\t4,000 Hz\nP01\tAD\t20\t62.5\n\tAS\t-5\tNR\nP02\tLeft\t40\tNR 110\n\tRight"
    ),
    "rows of other tests": (
        "ID,side,Air/Bone,X500,X4000,X1000\nP01,R,AC,20,62.5\nP01,R,BC,0,0,0\np01,L,AC,-5,NR\nP02,L,air,40,110↓"
    ),
    "a row for each frequency": (
        "ID,Freq (kHz),Right,Left\nP01,0.5,20,-5\nP01,4,62.5,NR\nP02,.5,,40\nP02,4,,>110"
    ),
    "a row for each threshold": (
        "listener,ear,frequency_hz,threshold_db_hl,no_response\nP01,right,500,20,0\nP01,right,4000,62.5,0\n"
        "P01,left,500,-5,0\nP01,left,4000,,1\nP02,left,500,40,0\nP02,left,4000,110,1"
    ),
}


@pytest.fixture
def read(tmp_path):
    def read(text, name="audiograms.csv"):
        if text is not None:
            (tmp_path / name).write_text(text, "utf-8")
        return {each.participant: each.hearing for each in reader.read(tmp_path / name)}

    return read


@pytest.mark.parametrize("table", TABLES)
def test_every_layout_gives_the_same_audiograms(read, table):
    assert read(TABLES[table]) == EXPECTED


@pytest.mark.parametrize(
    ("frequency_hz", "headings"),
    [
        (250, "R.25 R025 R0250 R.250 r0,25k"),
        (500, "R.5k R05 R0_5k Right.0.5kHz Right.500.Hz 右500"),
        (1500, "R1.5 R1k5 R_1_5k R1,500Hz"),
        (12_500, "R12_5k R12.5 R12'500"),
        (4000, "Right.4k R.4000 R4.000 R04k RE4kHz"),
    ],
)
def test_no_spelling_of_a_frequency_moves_its_decimal_point(frequency_hz, headings):
    assert {(label(each).side, label(each).frequency_hz) for each in headings.split()} == {
        ("right", frequency_hz)
    }


def test_a_workbook_is_read_without_its_sheet_of_bone_conduction(read, tmp_path):
    book = openpyxl.Workbook()
    for sheet in book.create_sheet("Bone"), book.create_sheet("Visit 1"):
        sheet.append(["ID", "Ear", 500, 4000])
        sheet.append([7, "R", 20, 30 if sheet.title == "Bone" else 60.0])
    book.save(tmp_path / "a.xlsx")
    assert read(None, "a.xlsx") == {"7": Hearing.of({500: 20, 4000: 60})}
    book["Bone"].title = "Visit 2"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(Refusal, match="sheets Visit 2, Visit 1"):
        read(None, "a.xlsx")


def test_a_workbook_may_have_a_sheet_for_each_ear(read, tmp_path):
    book = openpyxl.Workbook()
    for name, level in ("Left ear", 10), ("Right", 80):
        sheet = book.create_sheet(name)
        sheet.append(["ID", 500, 4000])
        sheet.append(["Max", level, level + 5])
    book.save(tmp_path / "a.xlsx")
    assert read(None, "a.xlsx") == {"Max": Hearing.of(right={500: 80, 4000: 85}, left={500: 10, 4000: 15})}
    book["Right"]["B2"] = 800
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(Refusal, match="The right ear's row 2: 500 must be"):
        read(None, "a.xlsx")


def test_the_clarity_challenges_file_is_read(read):
    fields = {"audiogram_cfs": [250, 6000], "audiogram_levels_l": [10, 55], "audiogram_levels_r": [15, 70]}
    text = json.dumps({"L0001": {"name": "L0001", **fields}})
    assert read(text, "listeners.json") == {"L0001": Hearing.of({250: 15, 6000: 70}, {250: 10, 6000: 55})}
    with pytest.raises(Refusal, match="Listener 1: audiogram_levels_l must have one level for each of the 2"):
        read(text.replace("10, 55", "10"), "listeners.json")
    with pytest.raises(Refusal, match="Listener 2: 'L0001' already has another threshold"):
        read(f"{text[:-1]}, {text[1:].replace('70', '75')}", "listeners.json")


def test_every_problem_is_listed_with_its_row(read):
    with pytest.raises(Refusal) as refusal:
        read("ID,R500,R1000\nP01,20,999\nP02,20,30\nP02,20,35\n,20,30\nP03,20,\nP04,22,5,30\nP05,(5),2O")
    assert [each[:44] for each in refusal.value.problems] == [
        "Row 2: R1000 must be a level from -30 to 130",
        "Row 4: 'P02' already has another threshold f",
        "Row 5: it has no ID.",
        "Row 6: for 'P03', an ear needs thresholds at",
        "Row 7: it has more cells than the header. Gi",
        "Row 8: R500 must be a level from -30 to 130 ",
        "Row 8: R1000 must be a level from -30 to 130",
    ]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "no columns of air-conduction"),
        ("ID,BC R500,BC R1000\nP01,5,5", "no columns of air-conduction"),
        ("ID,500,1000\nP01,5,5", "“500” names no ear"),
        ("who,R500,R1000\nP01,5,5", "no column is headed participant"),
        ("ID,R500,R1000,R0.5k\nP01,5,5,5", "a frequency twice"),
        ("ID,R500,R1000,R2000 retest\nP01,5,5,5", "unclear whether “R2000 retest”"),
        ("ID,Rt500,Rt1000,Lft500,Lft1000\nP01,5,5,5,5", "unclear whether “Lft500”"),
        ("ID,R500,R1000,Rigth 4k\nP01,5,5,5", "unclear whether “Rigth 4k”"),
        ("ID,R500,R1000,R4000 (1)\nP01,5,5,5", "unclear whether “R4000"),
        (
            "Right ear\nID,500,1000\nP01,5,5\nLeft ear\nID,500,1000\nP02,5,5",
            "Row 4: “Left ear” begins another",
        ),
        ("ID,R500,R1000\nP01,5,5\nBone conduction\nP02,5,5", "Row 3: “Bone conduction” begins another"),
        ("ID,R500,R1000,R40000\nP01,5,5,5", "“R40000” is not at one of an audiometer's"),
        ("ID,ear,500,1000\nP01,both,5,5", "Row 2: the ear must be right or left"),
        ("ID,ear,test,500,1000\nP01,R,bone,5,5", "needs air-conduction thresholds"),
        ('ID,R500,R1000,note\nP01,5,5,"a\nP02,5,5,b', "quotation mark"),
        ("ID,R500,R1000\nP01,,", "has no thresholds"),
    ],
)
def test_what_could_be_misread_is_refused(read, text, says):
    with pytest.raises(Refusal, match=says):
        read(text)


def test_the_number_of_people_is_limited(read, monkeypatch):
    monkeypatch.setattr(gathering, "MOST_PEOPLE", 1)
    with pytest.raises(Refusal, match="more than 1 people"):
        read(TABLES["words"])


@settings(max_examples=50)
@given(st.integers(-60, 260), st.booleans(), st.text("RLk0.,_5 hzbc", max_size=12))
def test_a_threshold_is_read_as_it_is_written_and_any_heading_can_be_read(half_db, no_response, heading):
    written = Threshold(half_db / 2, no_response)
    assert threshold(str(written)) == written
    assert label(f"bone {heading}").is_other_test
