"""At a release, keep a small backup and its exports, which every later release is tested to open.

It has a study of each kind, each with two finishers and a listener in the middle of a block.

Usage: python -m scripts.keep_release_data
"""

import tempfile
from importlib.metadata import version
from pathlib import Path

import soundfile
from fastapi.testclient import TestClient

from gesilab.auditory.hearing import Hearing
from gesilab.bundled import bundled
from gesilab.design import recipes
from gesilab.design.editing import study_file
from gesilab.services import backups
from gesilab.services.audiograms import changes
from gesilab.services.export.catalogue import tables_of
from gesilab.services.participation import enrolment
from gesilab.services.results import freezing
from gesilab.settings import Settings
from gesilab.store.store import Store
from gesilab.web.app import create_app
from tests.support.releases import RELEASES, AnyModeEars, as_kept, exported
from tests.support.staff import Staff
from tests.support.studies import add_study, run_jobs
from tests.support.visitor import Visitor

KEPT_TABLES = (
    *("trials", "listeners", "pips", "srt", "predictions", "sittings", "headphones"),
    *("keywords", "choices", "audiograms", "own_indices"),
)
SMALL = {"snrs_db": [0, 6], "words_per_cell": 1, "block_size": 2, "practice_words": 1}
BARE = {"screening": {"headphones": "off"}, "analysis": {"metrics": []}}
STUDIES = {
    "kept": {"design": SMALL, "conditions": [{"name": "unprocessed"}, {"name": "80yr", "preset": "80yr"}]},
    "sentences": {
        "speech": {"response": "sentence"},
        "design": SMALL | {"tone_pips": False, "practice_words": 0},
        "conditions": [{"name": "unprocessed", "snrs_db": [-3, 3]}],
        "scoring": {"plurals": True},
        **BARE,
    },
    "rhymes": {
        "speech": {"response": "choices"},
        "design": SMALL | {"procedure": "adaptive", "words_per_cell": 4, "tone_pips": False},
        "conditions": [{"name": "unprocessed"}],
        **BARE,
    },
}

release = RELEASES / version("gesilab")
release.mkdir(parents=True)

with tempfile.TemporaryDirectory() as folder:
    masker = Path(folder, "masker.flac")
    babble, rate_hz = soundfile.read(bundled("stimuli") / "en/babble.flac")
    soundfile.write(masker, babble[: 5 * rate_hz], rate_hz)
    store = Store.open(Settings(data=Path(folder), database_url=None))
    client = TestClient(create_app(store))
    Staff(client.app, "admin")
    added = []
    for name, sections in STUDIES.items():
        speech = {"words": "bundled", "masker": str(masker)} | sections.get("speech", {})
        added.append(study := add_study(store, name, **sections | {"speech": speech}))
        Visitor(client, store, AnyModeEars(pips=10)).begin(name).finish()
        in_the_laboratory = enrolment.laboratory_query(store, study, "P1")
        Visitor(client, store, AnyModeEars(pips=12)).begin(name, **in_the_laboratory).finish()
        changes.save(store, study, "P1", Hearing.of({500: 20, 4000: 50}, {500: 35, 4000: 70}))
        Visitor(client, store, AnyModeEars()).begin(name).go_to("word", number=2)
        run_jobs(store)
        freezing.request(store, study, "first", "real")
        run_jobs(store)

    for study in added:
        for recipe in recipes.common(study):  # they are large, and are made again when a listener needs them
            store.sounds.delete(recipes.key(recipe))
    backups.back_up(store, release / "backup.zip")
    for study in added:
        (kept := release / study.name).mkdir()
        (kept / "study.toml").write_text(study_file.text(as_kept(study)), encoding="utf-8")
        for table in set(KEPT_TABLES) & set(tables_of(study, True)):
            if (text := exported(store, study.name, table)).count(b"\n") > 1:
                (kept / f"{table}.csv").write_bytes(text)
