// One function for each kind of step. Each shows its screen and resolves with the listener's answer.

import { afterPlaying, clicked, submitted, whileLooping } from "./controls.js";
import { show } from "./display.js";
import * as choices from "./modes/choices.js";
import * as sentence from "./modes/sentence.js";
import * as word from "./modes/word.js";
import { once } from "./timing.js";

// Each response mode has `answer`, which plays an item and resolves with the answer, and `feedback`.
const MODES = { word, sentence, choices };
const mode = MODES[document.body.dataset.response];

async function notice(step) {
  await clicked(show(step.kind));
  return "";
}

async function volume(step, hearing, sitting) {
  const screen = show("volume", { back: sitting > 1 });
  await whileLooping(screen, hearing, clicked(screen));
  return "";
}

function calibration(step, hearing, sitting) {
  const screen = show("calibration", { back: sitting > 1 });
  return whileLooping(screen, hearing, number(screen.querySelector("form"), /^\d\d(\.\d{1,3})?$/));
}

async function headphonesIntro(step, hearing) {
  const screen = show("headphones_intro", { retry: step.number > 1 });
  await afterPlaying(screen, hearing, clicked(screen), { again: true });
  return "";
}

async function headphones(step, hearing) {
  const screen = show("headphones", step);
  return (await afterPlaying(screen, hearing, once(screen.querySelector("form"), "submit"))).submitter.value;
}

function pips(step, hearing) {
  const screen = show("pips", { ...step, descending: !step.ascending });
  return afterPlaying(screen, hearing, number(screen.querySelector("form"), /^\d\d?$/), { again: true });
}

async function block(step, hearing) {
  const screen = show("block", { ...step, first: step.number === 1, later: step.number > 1 });
  const button = screen.querySelector("[data-next]");
  button.setAttribute("aria-disabled", "false");
  await clicked(screen);
  button.setAttribute("aria-disabled", "true");
  await hearing.play();
  return "";
}

function item(step, hearing) {
  return mode.answer(show("word", { ...step, [step.kind]: true }), step, hearing);
}

export function feedback(result) {
  return mode.feedback(document.querySelector('[data-screen="word"]'), result);
}

function number(form, pattern) {
  const { lowest, highest } = form.dataset;
  form.reset();
  return submitted(form, (text) => {
    const value = text.normalize("NFKC").trim().replace(",", ".");
    return pattern.test(value) && +value >= +lowest && +value <= +highest ? { value } : { problem: "range" };
  });
}

export const screens = {
  volume,
  calibration,
  headphones_intro: headphonesIntro,
  headphones,
  pips_intro: notice,
  pips,
  practice_intro: notice,
  practice: item,
  block,
  word: item,
  closing_intro: notice,
  closing_pips: pips,
};
