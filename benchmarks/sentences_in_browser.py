"""Scripted listeners with known SRTs take a study of sentences in two noises in Chromium, from link to code.

python -m benchmarks.sentences_in_browser [LISTENERS]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import expect, sync_playwright

from gesilab.settings import Settings
from gesilab.store.store import Store
from tests.browser.person import Person
from tests.results.support import table
from tests.support.adaptive import render_all
from tests.support.needs import program
from tests.support.sentences import DESIGN, SentenceEars, add_sentence_study
from tests.support.server import server_in_thread

SRTS_DB = {"babble": -2.0, "steady": -5.0}
BETWEEN_LISTENERS_DB = 1.5
FORTY_SENTENCES = DESIGN | {"snrs_db": [-10, -7, -4, -1, 2], "words_per_cell": 4, "block_size": 10}


def take_part(store, link, count):
    """Each listener's true SRT by pseudonym and condition, and the keywords typed in each trial."""
    random, truth, sent = np.random.default_rng(0), {}, []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium-headless-shell", "chromium"))
        for number in range(count):
            own_db = random.normal(0, BETWEEN_LISTENERS_DB)
            ears = SentenceEars(
                srts_db={name: each + own_db for name, each in SRTS_DB.items()}, random=random
            )
            person = Person(browser.new_page(), store, ears).enter(link, f"person{number}").finish()
            listener = person.run.listener
            expect(person.page.locator(".code")).to_have_text(listener.completion_code)
            person.page.close()
            truth |= {(listener.pseudonym, name): srt_db for name, srt_db in ears.srts_db.items()}
            sent += ears.sent.values()
    return truth, sent


def main(count):
    expect.set_options(timeout=30_000)
    with tempfile.TemporaryDirectory() as folder:
        store = Store.open(Settings(data=Path(folder), database_url=None))
        render_all(store, study := add_sentence_study(store, design=FORTY_SENTENCES))
        with server_in_thread(store.settings) as server:
            truth, sent = take_part(store, f"{server.url}/s/pilot", count)
        agreeing = (table(store, study, "trials").n_correct == sent).sum()
        print(f"{count} listeners. {agreeing} of {len(sent)} sentences are scored as they were typed")
        for name in ("srt", "model_listeners"):
            found = table(store, study, name).set_index(["listener", "condition"]).loc[list(truth)]
            true_db = np.array(list(truth.values()))
            errors_db = found.srt_db - true_db
            held = ((found.ci_low_db <= true_db) & (true_db <= found.ci_high_db)).sum()
            print(
                f"{name}: bias {errors_db.mean():+.2f} dB, RMS error {(errors_db**2).mean() ** 0.5:.2f} dB, "
                f"{held} of {len(truth)} intervals hold the true SRT"
            )
        for row in table(store, study, "model_conditions").itertuples():
            true_db = np.mean([srt_db for (_, name), srt_db in truth.items() if name == row.condition])
            print(f"{row.condition}: {row.srt_db:.2f} dB, where these listeners' true mean is {true_db:.2f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 8)
