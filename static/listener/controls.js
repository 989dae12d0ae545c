// The controls that several screens have: buttons that play, and forms that are checked before they count.

import * as audio from "./audio.js";
import { fill } from "./display.js";
import { once, sleep } from "./timing.js";

const LOOP_PAUSE_MS = 600;

// The Enter that confirms Japanese input must not submit. Safari marks it only by its key code.
// Nor must an Enter that is held down run through the screens.
export const isPlainEnter = (event) => event.key === "Enter" && !(event.isComposing || event.keyCode === 229 || event.repeat);
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !isPlainEnter(event)) event.preventDefault();
});
addEventListener("submit", (event) => event.preventDefault());

export const clicked = (screen) => once(screen.querySelector("[data-next]"), "click");

// Resolves with the first submitted text that `read` accepts.
// `read` is given the text and the button that was pressed, and returns { value } or { problem }.
export async function submitted(form, read) {
  const input = form.querySelector("input, textarea");
  const show = (problem) => {
    fill(form.querySelector(".problems"), { [problem]: true });
    input.setAttribute("aria-invalid", Boolean(problem));
  };
  show(null);
  for (;;) {
    const { submitter } = await once(form, "submit");
    const { value, problem } = read(input.value, submitter);
    show(problem);
    if (!problem) return value;
    input.focus();
  }
}

// Keeps the screen's answer controls off until its play button has played the sound through.
// With `again`, the button goes on working for as long as `answer` is pending.
export async function afterPlaying(screen, hearing, answer, { again = false } = {}) {
  const button = screen.querySelector("[data-play]");
  const answers = screen.querySelector("fieldset");
  const playThrough = async () => {
    answers.disabled = true;
    button.setAttribute("aria-disabled", "true");
    await hearing.play();
    answers.disabled = false;
    button.setAttribute("aria-disabled", !again);
    fill(button, { first: !again, again });
    (answers.querySelector("input, [data-next]") ?? answers).focus(); // favouring none of several choices
  };
  answers.disabled = true;
  button.setAttribute("aria-disabled", "false");
  fill(button, { first: true });
  button.onclick = () => button.getAttribute("aria-disabled") === "true" || playThrough();
  const value = await answer;
  button.onclick = null;
  return value;
}

// The play button repeats the sound until it is pressed again, or `answer` comes.
export async function whileLooping(screen, hearing, answer) {
  const button = screen.querySelector("[data-play]");
  const answers = screen.querySelector("fieldset");
  let loop = null;
  const stop = () => {
    loop = null;
    audio.stop();
    fill(button, { first: true });
  };
  const start = async () => {
    const mine = (loop = {});
    fill(button, { stop: true });
    while (loop === mine) {
      await hearing.play(() => (loop === mine ? (answers.disabled = false) : audio.stop()));
      await sleep(LOOP_PAUSE_MS);
    }
  };
  answers.disabled = true;
  stop();
  button.onclick = () => (loop ? stop() : start());
  const value = await answer;
  stop();
  return value;
}
