// What this browser remembers of a run, through reloads and across its tabs.

const prefix = `gesilab/${document.body.dataset.listener}/`;
const keys = (start) => Object.keys(localStorage).filter((key) => key.startsWith(prefix + start));
const padded = (number) => String(number).padStart(6, "0");
const outboxKey = (reply) => `${prefix}outbox/${padded(reply.sitting)}/${padded(reply.step)}`;

export function randomId() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function deviceId() {
  return (localStorage[`${prefix}device`] ??= randomId());
}

// Answers that the server has not acknowledged, oldest first. Each has its own key, so tabs cannot clash.
export const outbox = {
  all: () => keys("outbox/").sort().map((key) => JSON.parse(localStorage.getItem(key))).filter(Boolean),
  add: (reply) => localStorage.setItem(outboxKey(reply), JSON.stringify(reply)),
  remove: (reply) => localStorage.removeItem(outboxKey(reply)),
};

// How often the present sound has been played. A word's count carries over into the next sitting.
export class PlayCount {
  constructor(sitting, step) {
    this.key = `${prefix}plays/${step.kind === "word" ? "word" : sitting}/${step.index}`;
  }
  get value() {
    return Number(localStorage.getItem(this.key));
  }
  add() {
    localStorage.setItem(this.key, this.value + 1);
  }
}

export function takeOver(tab, whenTakenOver) {
  localStorage.setItem(`${prefix}tab`, tab);
  addEventListener("storage", (event) => event.key === `${prefix}tab` && event.newValue && whenTakenOver());
}

// Lets any later page find this run, in order to forget it once it is over.
export function rememberRun() {
  localStorage.setItem(`${prefix}home`, document.body.dataset.home);
}

export function rememberedRuns() {
  const found = Object.keys(localStorage).map((key) => key.match(/^gesilab\/(\w+)\/home$/));
  return found.filter(Boolean).map(([key, listener]) => ({ listener, home: localStorage.getItem(key) }));
}

export function forgetRun(listener) {
  const theirs = Object.keys(localStorage).filter((key) => key.startsWith(`gesilab/${listener}/`));
  theirs.forEach((key) => localStorage.removeItem(key));
}
