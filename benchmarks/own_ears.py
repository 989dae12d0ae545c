"""How soon a laboratory participant's 400 words are predicted with their two ears.

    python -m benchmarks.own_ears

A server of the benchmark's own, with its two workers, first renders a full-size study. Participants then
answer over HTTP. The clock runs from the last answer, or from an audiogram that comes after it, until the
stored analysis that the pages show has all of that participant's predictions, and until an export has them.
"""

import argparse
import csv
import io
import tempfile
import time
from pathlib import Path

import httpx2
import numpy as np

from gesilab.analysis.cells import Cells
from gesilab.auditory.hearing import Hearing
from gesilab.services import accounts
from gesilab.services.audiograms import changes
from gesilab.services.jobs import backlog
from gesilab.services.jobs.queue import Kind
from gesilab.services.participation import enrolment
from gesilab.services.results import stored_results
from gesilab.settings import Settings
from gesilab.store.store import Store
from tests.results.support import with_analysis
from tests.support.ears import Ears
from tests.support.server import Server, eventually
from tests.support.studies import add_study
from tests.support.visitor import Visitor

HEARING = Hearing.of(
    right={250: 20, 1000: 30, 4000: 55, 8000: 70}, left={250: 25, 1000: 25, 4000: 60, 8000: 75}
)


def is_on_the_pages(store, study, pseudonym):
    if not (stored := stored_results.analysis(store, study, "real", with_cells=True)):
        return False
    cells = Cells.from_bytes(stored.cells)
    theirs = cells.of((cells.pseudonyms == pseudonym) & cells.has_audiogram)
    return len(theirs) and np.isfinite(theirs.predicted_pct["gesi"]).all()


def timed(store, study, client, participant, audiogram_first):
    """They answer as fast as the server lets them, so far less can be done during the sitting than usual."""
    visitor = Visitor(client, store, Ears(level_db_spl="70"))
    visitor.begin(**enrolment.laboratory_query(store, study, participant))
    if audiogram_first:
        changes.save(store, study, participant, HEARING)
    pseudonym = visitor.finish().run.listener.pseudonym
    start = time.monotonic()
    if not audiogram_first:
        changes.save(store, study, participant, HEARING)
    eventually(lambda: is_on_the_pages(store, study, pseudonym))
    on_pages_s = time.monotonic() - start
    text = client.get(f"/api/studies/{study.name}/export/own_indices.csv").raise_for_status().content
    exported_s = time.monotonic() - start
    rows = [
        row for row in csv.DictReader(io.StringIO(text.decode("utf-8-sig"))) if row["listener"] == pseudonym
    ]
    assert len(rows) == 400 and all(row["gesi_d_left"] and row["gesi_d_right"] for row in rows)
    return f"on the pages after {on_pages_s:.1f} s, and then exported after {exported_s:.1f} s"


def main(folder):
    store = Store.open(Settings(data=Path(folder)))
    study = add_study(store, design={})
    token = accounts.issue_token(
        store, accounts.add_user(store, "analyst", "correct horse battery", "analyst"), "benchmark"
    )
    with Server(store.settings, "serve") as server:
        client = httpx2.Client(base_url=server.url, follow_redirects=True, timeout=60)
        client.headers["authorization"] = f"Bearer {token}"
        eventually(lambda: not backlog.count_pending(store, study, [Kind.word]), 600)
        for haspi in (False, True):  # the workers are busy with the study's other metrics meanwhile
            metrics = "With HASPI" if haspi else "Default metrics"
            if haspi:
                study = with_analysis(store, study, metrics=["stoi", "estoi", "haspi_v2"])
            for first in (True, False):
                found = timed(store, study, client, f"P-{haspi}-{first}", first)
                print(f"{metrics}, audiogram {'first' if first else 'last'}: {found}", flush=True)


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
