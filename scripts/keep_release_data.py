"""At a release, keep a small backup and its exports, which every later release is tested to open.

Usage: python -m scripts.keep_release_data
"""

import tempfile
from importlib.metadata import version
from pathlib import Path

import soundfile
from fastapi.testclient import TestClient

from gesilab.bundled import bundled
from gesilab.design import recipes
from gesilab.services import backups
from gesilab.services.results import freezing
from gesilab.settings import Settings
from gesilab.store.store import Store
from gesilab.web.app import create_app
from tests.operations.test_backup import exported
from tests.support.ears import Ears
from tests.support.staff import Staff
from tests.support.studies import add_study, run_jobs
from tests.support.visitor import Visitor

release = Path(__file__).parents[1] / "tests/operations/releases" / version("gesilab")
release.mkdir(parents=True)

with tempfile.TemporaryDirectory() as folder:
    masker = Path(folder, "masker.flac")
    babble, rate_hz = soundfile.read(bundled("stimuli") / "en/babble.flac")
    soundfile.write(masker, babble[: 5 * rate_hz], rate_hz)
    store = Store.open(Settings(data=Path(folder), database_url=None))
    study = add_study(
        store,
        "kept",
        speech={"masker": str(masker)},
        design={"snrs_db": [0, 6], "words_per_cell": 1, "block_size": 2, "practice_words": 1},
        conditions=[{"name": "unprocessed"}, {"name": "80yr", "preset": "80yr"}],
    )
    client = TestClient(create_app(store))
    Staff(client.app, "admin")
    for pips in (10, 12):
        Visitor(client, store, Ears(pips=pips)).begin("kept").finish()
    Visitor(client, store).begin("kept").go_to("word", number=2)
    run_jobs(store)
    freezing.request(store, study, "first", "real")
    run_jobs(store)

    for recipe in recipes.common(study):  # they are large, and are made again when a listener needs them
        store.sounds.delete(recipes.key(recipe))
    backups.back_up(store, release / "backup.zip")
    for table in ("trials", "listeners", "pips", "srt", "predictions", "sittings", "headphones"):
        (release / f"{table}.csv").write_bytes(exported(store, "kept", table))
