// The listening page: takes the listener through the steps that the server gives.

import * as audio from "./audio.js";
import { clicked } from "./controls.js";
import { show, showForGood, showProgress } from "./display.js";
import { Hearing } from "./hearing.js";
import { rememberRun } from "./memory.js";
import { feedback, screens } from "./screens.js";
import { Session } from "./session.js";

const { home, worker, assets } = document.body.dataset;
const SLOW_MS = 400;

const session = new Session(halt);

// These reasons have a screen of their own. For any other, the server knows which page comes next.
function halt(reason) {
  audio.close();
  if (["elsewhere", "full", "closed", "broken"].includes(reason)) return showForGood(reason);
  showForGood("waiting");
  rememberRun(); // again, as another tab may have erased the run and forgotten it
  location.reload();
}

async function withWaitingScreen(promise) {
  const timer = setTimeout(() => show("waiting"), SLOW_MS);
  const result = await promise;
  clearTimeout(timer);
  return result;
}

async function keepCopyForOffline() {
  await navigator.serviceWorker.register(worker);
  await (await caches.open("gesilab")).addAll([home, ...assets.split(" ")]);
}

async function run() {
  audio.open();
  rememberRun();
  await withWaitingScreen(session.open());
  let step = await session.nextStep();
  showProgress(step);
  if (step.kind === "word" || step.kind === "practice") await clicked(show("resume")); // a word plays unasked
  for (;;) {
    const hearing = new Hearing(session, step);
    const value = await screens[step.kind](step, hearing, session.sitting);
    const receipt = session.answer(step, hearing.facts(value));
    if (step.kind === "practice") await receipt.then((result) => result?.feedback && feedback(result.feedback));
    step = await withWaitingScreen(session.nextStep());
    showProgress(step);
  }
}

keepCopyForOffline().catch(() => {}); // only over HTTPS; the study works without it
run().catch((error) => {
  showForGood(error instanceof audio.UnsupportedError ? "unsupported" : "broken");
  session.reportError(error);
});
