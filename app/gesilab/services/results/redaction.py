"""Taking erased listeners out of a frozen analysis's zip file. The group's results stay as they were.

The file may come from any earlier release, so this relies only on what they all have in common: tables name
a listener in the column `listener`, and the report in a row of a table or in a sentence.
"""

import csv
import io
import json
import re
import shutil
import zipfile
from collections import Counter
from collections.abc import Collection, Iterator
from operator import itemgetter
from typing import IO

from gesilab.report.csv_text import BOM
from gesilab.report.wording import counted

_NOTE_FILE = "ERASED.txt"
_HTML_NOTE = re.compile(r'<p id="erased".*?</p>')
_HTML_ROW = re.compile(r"<tr\b.*?</tr>", re.DOTALL)


def keeping_only(data: bytes, pseudonyms: Collection[str]) -> bytes:
    """The zip file without the rows of any other listener, and with a note that says so."""
    written = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(written, "w", zipfile.ZIP_DEFLATED) as new:
        erased = {row["listener"] for row in _rows(old, "listeners.csv")}.difference(pseudonyms)
        about = json.loads(old.read("study.json"))
        about["erased_listeners"] = about.get("erased_listeners", 0) + len(erased)
        note = _note(about["erased_listeners"])
        rewritten = {
            "study.json": json.dumps(about, indent=2, ensure_ascii=False),
            "report.html": _report(old.read("report.html").decode(), erased, note),
        }
        if "confusions.csv" in old.namelist():
            rewritten["confusions.csv"] = _confusions(old, erased)
        for member in old.infolist():
            if member.filename in rewritten:
                new.writestr(_like(member), rewritten[member.filename])
            elif member.filename != _NOTE_FILE:
                with old.open(member) as source, new.open(_like(member), "w") as target:
                    if member.filename.endswith(".csv"):
                        _copy_table(source, target, erased)
                    else:
                        shutil.copyfileobj(source, target)
        new.writestr(_like(old.getinfo("study.json"), _NOTE_FILE), f"{note}\n")
    return written.getvalue()


def _rows(archive: zipfile.ZipFile, name: str) -> Iterator[dict[str, str]]:
    with io.TextIOWrapper(archive.open(name), "utf-8-sig", newline="") as text:
        yield from csv.DictReader(text)


def _confusions(archive: zipfile.ZipFile, erased: set[str]) -> str:
    """Counted again, or their difference from the remaining choices would be an erased listener's answers."""
    names = "study", "cohort", "condition", "place", "spoken", "chosen"
    confusion = itemgetter(*names)
    counts = Counter(
        confusion(row)
        for row in _rows(archive, "choices.csv")
        if row["listener"] not in erased and row["included"] == row["counted"] == "1"
    )
    in_order = map(confusion, _rows(archive, "confusions.csv"))
    text = io.StringIO()
    csv.writer(text).writerows(
        [(*names, "count"), *((*each, counts[each]) for each in in_order if counts[each])]
    )
    return BOM + text.getvalue()


def _note(count: int) -> str:
    return (
        f"Since this analysis was frozen, the data of {counted(count, 'listener')} in it has been erased. "
        "Their rows have been taken out of the tables. The counts, the group’s results and the figures are "
        "as they were, so computing them again from the remaining rows may give other numbers."
    )


def _like(member: zipfile.ZipInfo, name: str = "") -> zipfile.ZipInfo:
    copy = zipfile.ZipInfo(name or member.filename, member.date_time)
    copy.compress_type, copy.external_attr = member.compress_type, member.external_attr
    return copy


def _copy_table(source: IO[bytes], target: IO[bytes], erased: set[str]) -> None:
    """The cells are copied as they are: they were made safe for spreadsheets when they were frozen."""
    rows = csv.reader(io.TextIOWrapper(source, "utf-8-sig", newline=""))
    header = next(rows)
    column = header.index("listener") if "listener" in header else None
    with io.TextIOWrapper(target, "utf-8-sig", newline="") as text:
        writer = csv.writer(text)
        writer.writerow(header)
        writer.writerows(row for row in rows if column is None or row[column] not in erased)


def _report(html: str, erased: set[str], note: str) -> str:
    html = _HTML_ROW.sub(lambda row: "" if any(each in row[0] for each in erased) else row[0], html)
    for pseudonym in erased:
        html = html.replace(pseudonym, "an erased listener")
    return _HTML_NOTE.sub("", html).replace("</h1>", f'</h1><p id="erased" class="notice warn">{note}</p>', 1)
