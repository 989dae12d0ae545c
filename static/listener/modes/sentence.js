// A typed sentence, or the empty answer, which says that the listener understood nothing.

import { isPlainEnter } from "../controls.js";
import { inRightScript, typed } from "./typing.js";

export { feedback } from "./typing.js";

export function answer(screen, step, hearing) {
  const form = screen.querySelector("form");
  const nothing = form.elements.nothing;
  let isHeard = false;
  const setHeard = (value) => nothing.setAttribute("aria-disabled", !(isHeard = value));
  const read = (text, button) => {
    const length = lengthOf(text, form.dataset.unit);
    if (button === nothing) return length ? { problem: "typed" } : isHeard ? { value: "" } : { problem: "early" };
    if (!length) return { problem: "empty" };
    return length > step.answer_limit ? { problem: "long" } : inRightScript(text);
  };
  setHeard(false);
  submitOnEnter(form.elements.answer);
  return typed(screen, hearing, read, () => setHeard(true));
}

// The same count as `length_of` in scoring/splitting.py.
export function lengthOf(text, unit) {
  const plain = text.replace(/[ʼ´]/g, " ").normalize("NFKC").replace(/\p{Cf}/gu, "");
  return plain.match(unit === "character" ? /[\p{L}\p{M}\p{N}]/gu : /[\p{L}\p{M}\p{N}]+/gu)?.length ?? 0;
}

// The field wraps a long answer, but takes no second line. A phone's keyboard may send a line break and no key.
function submitOnEnter(field) {
  const submit = (event) => {
    event.preventDefault();
    field.form.requestSubmit();
  };
  field.onkeydown = (event) => void (isPlainEnter(event) && submit(event));
  field.onbeforeinput = (event) => void ((event.inputType === "insertLineBreak" || event.data === "\n") && submit(event));
}
