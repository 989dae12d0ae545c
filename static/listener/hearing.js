// One step's sound, and the facts about its playing that go with the answer.

import * as attention from "./attention.js";
import * as audio from "./audio.js";
import { clicked } from "./controls.js";
import { interrupt } from "./display.js";
import { PlayCount } from "./memory.js";
import { never, PAUSE_BEFORE_SOUND_MS, sleep, untilVisible } from "./timing.js";

let hidden = false;
document.addEventListener("visibilitychange", () => (hidden ||= document.hidden));

export class Hearing {
  #session;
  #step;
  #plays;
  #startedAt = performance.now();
  #answeredAt = null;

  constructor(session, step) {
    this.#session = session;
    this.#step = step;
    this.#plays = new PlayCount(session.sitting, step);
    hidden = document.hidden;
  }

  // Resolves once the sound has been played through. Until then, each failure is shown and reported.
  async play(onStart = () => {}) {
    for (;;) {
      try {
        const sound = await audio.decode(await this.#session.soundFile(this.#step));
        await this.#untilListening();
        await audio.play(sound, () => {
          this.#plays.add();
          this.#startedAt = performance.now();
          onStart();
        });
        return attention.cue();
      } catch (error) {
        if (!(error instanceof audio.PlaybackError)) throw error;
        await this.#offerRetry(error);
      }
    }
  }

  // An answer that is given while the sound still plays is timed here, not when the step ends.
  markAnswered() {
    this.#answeredAt = performance.now();
  }

  facts(value) {
    const elapsed = Math.round((this.#answeredAt ?? performance.now()) - this.#startedAt);
    return { value, response_ms: Math.min(Math.max(elapsed, 0), 2 ** 31 - 1), plays: this.#plays.value, hidden };
  }

  // A sound that played by itself after an outage would go unheard, and the forced guess would count.
  async #untilListening() {
    await untilVisible();
    await this.#session.requirePresence();
    if (!attention.hasLapsed()) return;
    await interrupt("ready", clicked);
    await sleep(PAUSE_BEFORE_SOUND_MS);
    await this.#untilListening();
  }

  async #offerRetry(error) {
    if (audio.isClosed()) return never();
    this.#session.reportError(error);
    if (error instanceof audio.DecodingError) this.#session.forgetSound(this.#step);
    const panel = document.querySelector("#playback-error");
    const button = panel.querySelector("button");
    const focused = document.activeElement;
    panel.hidden = false;
    button.focus();
    await new Promise((resolve) => (button.onclick = () => resolve(audio.reopen())));
    panel.hidden = true;
    focused?.focus();
  }
}
