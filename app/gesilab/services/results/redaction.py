"""Taking erased listeners out of a frozen analysis's zip file. The group's results stay as they were.

The exception is whatever would show an erased listener's audiogram, or a prediction that was made from it.

The file may come from any earlier release, so this relies only on what they all have in common: tables name
a listener in the column `listener`, and the report in a row of a table or in a sentence.
"""

import csv
import io
import json
import re
import shutil
import zipfile
from base64 import b64encode
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from operator import itemgetter
from typing import IO

from gesilab.report.csv_text import BOM
from gesilab.report.wording import counted

_NOTE_FILE = "ERASED.txt"
_HTML_NOTE = re.compile(r'<p id="erased".*?</p>')
_HTML_ROW = re.compile(r"<tr\b.*?</tr>", re.DOTALL)
_HTML_HEARING_LOSS = re.compile(r'<section id="hearing-loss">.*?</section>', re.DOTALL)
_HTML_PICTURE = re.compile(r'<img src="data:image/svg\+xml;base64,([^"]*)"[^>]*>')
# With the remaining rows, even these tables' other rows could be solved for the missing loss or predictions.
_FROM_OWN_EARS = "hearing_loss_srts.csv", "hearing_loss_errors.csv", "group_predictions.csv"
_SHOWS_OWN_EARS = re.compile(r"figures/(hearing_loss\..*|predicted.*\.(svg|pdf)|predicted_curves.*)")


def keeping_only(data: bytes, pseudonyms: Collection[str]) -> bytes:
    """The zip file without the rows of any other listener, and with a note that says so."""
    written = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(written, "w", zipfile.ZIP_DEFLATED) as new:
        erased = {row["listener"] for row in _rows(old, "listeners.csv")}.difference(pseudonyms)
        about = json.loads(old.read("study.json"))
        about["erased_listeners"] = about.get("erased_listeners", 0) + len(erased)
        had_audiogram = _any_audiogram_among(old, erased)
        if had_audiogram:
            about["erased_audiograms"] = True
        dropped = list(filter(_SHOWS_OWN_EARS.fullmatch, old.namelist())) if had_audiogram else []
        note = _note(about["erased_listeners"], about.get("erased_audiograms", False))
        rewritten = {
            "study.json": json.dumps(about, indent=2, ensure_ascii=False),
            "report.html": _report(old.read("report.html").decode(), erased, note),
        }
        if had_audiogram:
            rewritten["report.html"] = _without_own_ears(rewritten["report.html"], map(old.read, dropped))
            for name in set(_FROM_OWN_EARS).intersection(old.namelist()):
                rewritten[name] = old.read(name).decode().splitlines(keepends=True)[0]
        if "confusions.csv" in old.namelist():
            rewritten["confusions.csv"] = _confusions(old, erased)
        for member in old.infolist():
            if member.filename in rewritten:
                new.writestr(_like(member), rewritten[member.filename])
            elif member.filename not in (_NOTE_FILE, *dropped):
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


def _any_audiogram_among(archive: zipfile.ZipFile, erased: set[str]) -> bool:
    """Whether an erased listener's audiogram entered the group's results."""
    name = _FROM_OWN_EARS[0]
    return name in archive.namelist() and any(row["listener"] in erased for row in _rows(archive, name))


def _without_own_ears(html: str, figures: Iterable[bytes]) -> str:
    """The report without its section on hearing loss, and without these figures."""
    gone = {b64encode(each).decode() for each in figures}
    html = _HTML_PICTURE.sub(lambda image: "<p>Taken out.</p>" if image[1] in gone else image[0], html)
    return _HTML_HEARING_LOSS.sub("", html)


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


def _note(count: int, with_audiograms: bool) -> str:
    return (
        f"Since this analysis was frozen, the data of {counted(count, 'listener')} in it has been erased. "
        "Their rows have been taken out of the tables. The counts, the group’s results and the figures are "
        "as they were, so computing them again from the remaining rows may give other numbers."
    ) + with_audiograms * (
        " As an audiogram was among that data, the results against hearing loss, the group’s "
        "predictions and the figures of predictions have been taken out altogether."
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
