// What the screens for typing a word and a sentence share.

import { submitted } from "../controls.js";
import { fill } from "../display.js";
import { once, PAUSE_BEFORE_SOUND_MS, sleep } from "../timing.js";

const KANA = /^(?=.*[ぁ-ゖァ-ヶ])[ぁ-ゖァ-ヶー~\s\p{P}]+$/u;

// The listener may type while the sound plays, but the step ends only when the sound has.
// `read` is as for `submitted`. `onHeard` is called once the sound has ended.
export async function typed(screen, hearing, read, onHeard = () => {}) {
  const form = screen.querySelector("form");
  const field = form.querySelector(".answer");
  form.reset();
  field.readOnly = false;
  fill(screen.querySelector("[data-feedback]"), {});
  await sleep(PAUSE_BEFORE_SOUND_MS);
  let played;
  await new Promise((started) => (played = hearing.play(started).then(onHeard)));
  const value = await submitted(form, (text, button) => read(text.replace(/[\p{Cc}\p{Cs}]/gu, " "), button));
  hearing.markAnswered();
  field.readOnly = true;
  await played;
  return value;
}

export function inRightScript(value) {
  const kana = document.body.dataset.words === "ja";
  return kana && !KANA.test(value.normalize("NFKC")) ? { problem: "kana" } : { value };
}

export async function feedback(screen, { correct, word }) {
  fill(screen.querySelector("[data-feedback]"), { right: correct, wrong: !correct, word });
  screen.querySelector("[data-feedback]").scrollIntoView({ block: "nearest" });
  await once(screen.querySelector("form"), "submit");
}
