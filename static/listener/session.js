// This page's dealings with the server: which steps come next, their sounds, and delivering the answers.

import * as audio from "./audio.js";
import { deviceId, outbox, randomId, takeOver } from "./memory.js";
import { connection, download, post, Refused } from "./network.js";
import { never, once } from "./timing.js";

export class Session extends EventTarget {
  #tab = randomId();
  #steps = []; // known and not yet answered, the present one first
  #sounds = new Map(); // step index → promise of the file
  #downloads = Promise.resolve(); // one at a time, so that the nearest sound comes first
  #deliveries = Promise.resolve();
  #receipt = null; // of the latest answer that was delivered
  #activeAt;
  #halt;
  sitting = 0;

  // `halt(code)` is called when this page can go no further.
  constructor(halt) {
    super();
    this.#halt = halt;
  }

  // Other tabs stop first, and their answers go next: once this page is open, the server would refuse them.
  async open() {
    const opening = { tab: this.#tab, device: deviceId(), sample_rate_hz: audio.sampleRateHz() };
    takeOver(this.#tab, () => this.#halt("elsewhere"));
    await this.delivered();
    const view = await post("open", () => opening).catch((error) => this.#stop(error));
    this.#activeAt = Date.now() - 1000 * view.idle_s;
    this.#learn(view);
  }

  // After a long absence nothing may be played, because the volume has to be set again.
  async requirePresence() {
    if (this.#isAway) await this.#stop(new Refused("away"));
  }

  get #isAway() {
    return Date.now() - this.#activeAt > 1000 * document.body.dataset.awayS;
  }

  async nextStep() {
    while (!this.#steps.length) await once(this, "steps");
    return this.#steps[0];
  }

  soundFile(step) {
    if (!this.#sounds.has(step.index)) {
      const file = this.#downloads.then(() => download(`sounds/${this.sitting}/${step.index}`, { "x-tab": this.#tab }));
      this.#downloads = file.catch(() => {});
      const sound = file.catch((error) => this.delivered().then(() => this.#stop(error)));
      sound.catch(() => {}); // it is reported when the sound is needed
      this.#sounds.set(step.index, sound);
    }
    return this.#sounds.get(step.index);
  }

  forgetSound(step) {
    this.#sounds.delete(step.index);
  }

  // Keeps the answer in the browser at once, and resolves with the server's receipt.
  answer(step, facts) {
    outbox.add({ ...facts, tab: this.#tab, sitting: this.sitting, step: step.index, at: Date.now() });
    this.#steps = this.#steps.filter(({ index }) => index !== step.index);
    this.forgetSound(step);
    if (!this.#isAway) this.#activeAt = Date.now();
    connection.dispatchEvent(new Event("change"));
    return this.delivered();
  }

  delivered() {
    return (this.#deliveries = this.#deliveries.then(() => this.#deliver()));
  }

  reportError(error) {
    post("errors", () => ({ detail: error.message.replace(/\p{Cc}/gu, " ").slice(0, 300) })).catch(() => {});
  }

  async #deliver() {
    for (let entry; (entry = outbox.all()[0]); ) {
      const { at, ...reply } = entry;
      const age = () => Math.min(Math.max(Date.now() - at, 0), 2 ** 31 - 1);
      try {
        this.#receipt = await post("answers", () => ({ ...reply, age_ms: age() }));
      } catch (error) {
        if (error.code === "no_run") await this.#stop(error); // keep the answers for the link that replaces this one
        this.#receipt = { state: error.code };
      }
      outbox.remove(entry);
      connection.dispatchEvent(new Event("change"));
      if (reply.tab === this.#tab && (this.#receipt.state === "running" || !outbox.all().length)) this.#learn(this.#receipt);
    }
    return this.#receipt;
  }

  #learn(view) {
    if (view.state !== "running") return this.#halt(view.state);
    const answered = new Set(outbox.all().map((reply) => reply.step));
    this.sitting = view.sitting;
    this.#steps = view.steps.filter((step) => !answered.has(step.index));
    this.#steps.filter((step) => step.has_sound).forEach((step) => this.soundFile(step));
    this.dispatchEvent(new Event("steps"));
  }

  #stop(error) {
    if (!(error instanceof Refused)) throw error;
    this.#halt(error.code);
    return never();
  }
}
