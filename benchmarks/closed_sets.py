"""Scripted listeners with known SRTs take a rhyme test in Chromium, from the link to the code.

    python -m benchmarks.closed_sets [--listeners 6] [--no-browser]

Each hears a word with the probability that their SRT gives, and otherwise guesses. Every other listener taps
on a 320 px screen, and the rest use the keyboard. Sounds are played at many times their speed.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from fastapi.testclient import TestClient
from playwright.sync_api import sync_playwright

from gesilab.settings import Settings
from gesilab.store.store import Store
from gesilab.web.app import create_app
from tests.browser.chooser import PHONE, Chooser
from tests.results.support import table
from tests.support.adaptive import render_all
from tests.support.closed_sets import GuessingEars, add_rhyme_test
from tests.support.needs import program
from tests.support.server import server_in_thread
from tests.support.visitor import Visitor

DESIGN = {"snrs_db": [-14, -11, -8, -5, -2], "words_per_cell": 8, "block_size": 20, "practice_words": 2}
CONDITIONS = [{"name": "plain"}, {"name": "quiet", "attenuation_db": 20}]
MEAN_SRTS_DB = {"plain": -10.0, "quiet": -6.0}
BETWEEN_LISTENERS_DB = 1.5


def in_chromium(store, study, everyone):
    """Yields each listener's pseudonym."""
    render_all(store, study)
    with server_in_thread(store.settings) as server, sync_playwright() as playwright:
        path = program("chromium-headless-shell", "chromium")
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        for number, ears in enumerate(everyone):
            with browser.new_context(**PHONE if number % 2 else {}) as context:
                person = Chooser(context.new_page(), store, ears)
                person.touch = bool(number % 2)
                listener = person.enter(f"{server.url}/s/pilot?id=L{number}").finish().run.listener
                assert person.page.locator(".code").inner_text() == listener.completion_code
            yield listener.pseudonym


def without_a_browser(store, study, everyone):
    with TestClient(create_app(store)) as client:
        for ears in everyone:
            yield Visitor(client, store, ears).begin(study.name).finish().run.listener.pseudonym


def main(count, take_the_test):
    random = np.random.default_rng(0)
    everyone = [
        GuessingEars(
            srts_db={name: mean_db + own_db for name, mean_db in MEAN_SRTS_DB.items()}, random=random
        )
        for own_db in random.normal(0, BETWEEN_LISTENERS_DB, count)
    ]
    with tempfile.TemporaryDirectory() as folder:
        store = Store.open(Settings(data=Path(folder) / "data"))
        study = add_rhyme_test(store, DESIGN, conditions=CONDITIONS)
        true_db = pd.DataFrame(
            [each.srts_db for each in everyone], list(take_the_test(store, study, everyone))
        )
        truth = true_db.stack().rename("true_db").rename_axis(["listener", "condition"])
        for name in ("srt", "model_listeners"):
            found = table(store, study, name).join(truth, on=truth.index.names)
            errors_db = (found.srt_db - found.true_db).dropna()
            covered = found.true_db.between(found.ci_low_db, found.ci_high_db).sum()
            print(
                f"{name}: {len(errors_db)} of {len(found)} SRTs, mean error {errors_db.mean():+.2f} dB, "
                f"RMS {np.sqrt((errors_db**2).mean()):.2f} dB; {covered} intervals hold the truth"
            )
        means = table(store, study, "model_conditions").join(
            truth.groupby("condition").mean(), on="condition"
        )
        print(means[["condition", "true_db", "srt_db", "ci_low_db", "ci_high_db"]].round(2).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listeners", type=int, default=6)
    parser.add_argument(
        "--no-browser", action="store_true", help="send the same answers straight to the server"
    )
    options = parser.parse_args()
    main(options.listeners, without_a_browser if options.no_browser else in_chromium)
