// One function for each kind of step. Each shows its screen and resolves with the listener's answer.

import { afterPlaying, clicked, submitted, whileLooping } from "./controls.js";
import { fill, show } from "./display.js";
import { once, PAUSE_BEFORE_SOUND_MS, sleep } from "./timing.js";

const KANA = /^(?=.*[ぁ-ゖァ-ヶ])[ぁ-ゖァ-ヶー~\s\p{P}]+$/u;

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

// The listener may type while the word plays, but the step ends only when the sound has.
async function word(step, hearing) {
  const screen = show("word", { ...step, [step.kind]: true });
  const form = screen.querySelector("form");
  const input = form.querySelector("input");
  form.reset();
  input.readOnly = false;
  fill(screen.querySelector("[data-feedback]"), {});
  await sleep(PAUSE_BEFORE_SOUND_MS);
  let played;
  await new Promise((started) => (played = hearing.play(started)));
  const value = await submitted(form, readWord);
  hearing.markAnswered();
  input.readOnly = true;
  await played;
  return value;
}

export async function feedback({ correct, word }) {
  const screen = document.querySelector('[data-screen="word"]');
  fill(screen.querySelector("[data-feedback]"), { right: correct, wrong: !correct, word });
  await once(screen.querySelector("form"), "submit");
}

function readWord(text) {
  const value = text.replace(/[\p{Cc}\p{Cs}]/gu, " ");
  if (!value.trim()) return { problem: "empty" };
  const kana = document.body.dataset.words === "ja";
  return kana && !KANA.test(value.normalize("NFKC")) ? { problem: "kana" } : { value };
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
  practice: word,
  block,
  word,
  closing_intro: notice,
  closing_pips: pips,
};
