"""One zip file with all that is needed to repeat an analysis."""

import io
import json
import time
import zipfile
from collections.abc import Iterable, Iterator
from importlib.metadata import version

from gesilab.services.export import catalogue, report
from gesilab.services.export.table import Export, iso

_SOFTWARE = ("gesilab", "numpy", "scipy", "pystoi")


def zip_file(export: Export, frozen_as: str | None = None) -> Iterator[bytes]:
    """Piece by piece, so that no table is ever held whole."""
    written = _Spout()
    with zipfile.ZipFile(written, "w") as archive:
        for name, chunks in _members(export, frozen_as):
            member = zipfile.ZipInfo(name, time.gmtime(export.snapshot.taken_at)[:6])
            member.compress_type, member.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
            with archive.open(member, "w") as file:
                for chunk in chunks:
                    file.write(chunk)
                    yield written.drain()
    yield written.drain()


def _members(export: Export, frozen_as: str | None) -> Iterator[tuple[str, Iterable[bytes]]]:
    snapshot = export.snapshot
    about = {
        "cohort": snapshot.cohort,
        "taken_at_utc": iso(snapshot.taken_at),
        "frozen_as": frozen_as,
        "included_only": export.included_only,
        "software": {name: version(name) for name in _SOFTWARE},
        "settings": snapshot.study.settings.model_dump(mode="json", exclude={"recruiter"}),  # IDs and secrets
    }
    yield "study.json", [json.dumps(about, indent=2, ensure_ascii=False).encode()]
    for name in catalogue.tables_of(snapshot.study, bool(snapshot.audiograms)):
        yield f"{name}.csv", catalogue.csv(export, name)
    figures = report.figure_files(snapshot, "svg", "pdf", "csv")
    yield "report.html", [report.report(snapshot, figures, frozen_as)]
    yield from ((f"figures/{name}", [data]) for name, data in figures.items())


class _Spout(io.RawIOBase):
    """A file that cannot seek, and gives up what has been written to it."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._written += data
        return len(data)

    def drain(self) -> bytes:
        data, self._written = bytes(self._written), bytearray()
        return data
