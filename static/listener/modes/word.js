// One typed word. A guess is required.

import { inRightScript, typed } from "./typing.js";

export { feedback } from "./typing.js";

export function answer(screen, step, hearing) {
  return typed(screen, hearing, (text) => (text.trim() ? inRightScript(text) : { problem: "empty" }));
}
