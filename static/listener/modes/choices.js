// A closed set: the listener picks a choice at each place, may change it, and then confirms.
// Nothing can be picked until the sound has ended, so a double tap or a held key cannot answer the next item.

import { fill } from "../display.js";
import { once, PAUSE_BEFORE_SOUND_MS, sleep } from "../timing.js";
import { Columns } from "./columns.js";
import { Keypad } from "./keypad.js";

export async function answer(screen, step, hearing) {
  const form = screen.querySelector("form");
  const picker = new (Keypad.suits(step.choices) ? Keypad : Columns)(form, step.choices);
  fill(screen.querySelector("[data-feedback]"), {});
  fill(form.querySelector(".problems"), {});
  allow(form, {});
  screen.scrollIntoView({ block: "nearest" });
  await sleep(PAUSE_BEFORE_SOUND_MS);
  await hearing.play();
  allow(form, { picking: true, next: true });
  await withKeys(screen, picker, confirmed(form, picker));
  allow(form, {});
  return asAnswer(picker.chosen);
}

export async function feedback(screen, { correct, word }) {
  const form = screen.querySelector("form");
  fill(screen.querySelector("[data-feedback]"), { right: correct, wrong: !correct, word });
  screen.querySelector("[data-feedback]").scrollIntoView({ block: "nearest" });
  form.querySelector("[data-confirm]").focus();
  await sleep(PAUSE_BEFORE_SOUND_MS); // or a double tap would skip the feedback
  allow(form, { next: true });
  await once(form, "submit");
}

function allow(form, { picking = false, next = false }) {
  form.querySelector("[data-picker]").disabled = !picking;
  form.querySelector("[data-confirm]").setAttribute("aria-disabled", !next);
}

async function confirmed(form, picker) {
  const showProblem = (empty) => fill(form.querySelector(".problems"), { empty });
  form.onchange = () => showProblem(false);
  for (;;) {
    await once(form, "submit");
    if (!picker.chosen.includes(undefined)) return;
    showProblem(true);
    picker.focusGap();
  }
}

// Enter and the picker's keys work until `done`, wherever in the screen the focus is.
async function withKeys(screen, picker, done) {
  const onKey = (event) => {
    const isHere = screen.offsetParent && (event.target === document.body || screen.contains(event.target));
    if (!isHere || event.repeat || event.ctrlKey || event.altKey || event.metaKey) return;
    if (event.key === "Enter" && !event.target.matches("button")) screen.querySelector("[data-confirm]").click();
    else if (!picker.press(keyOf(event))) return;
    event.preventDefault();
  };
  addEventListener("keydown", onKey);
  await done;
  removeEventListener("keydown", onKey);
}

// The top row gives digits on any layout, such as the French one, where they would need Shift.
const keyOf = ({ code, key }) => code.match(/^Digit(\d)$/)?.[1] ?? key;

// The same text as `as_answer` in scoring/choice_key.py.
function asAnswer(chosen) {
  const quoted = (choice) => (/[ "]/.test(choice) ? `"${choice.replaceAll('"', '""')}"` : choice);
  return chosen.length === 1 ? chosen[0] : chosen.map(quoted).join(" ");
}
