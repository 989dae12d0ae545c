// Whether the listener can be taken to be listening. Nobody is after a long wait, whatever its cause.

const LONGEST_WAIT_MS = 3000;

let cuedAt = Date.now();

// Something has just happened that makes the listener expect a sound.
export function cue() {
  cuedAt = Date.now();
}

export const hasLapsed = () => Date.now() - cuedAt > LONGEST_WAIT_MS;

addEventListener("click", ({ target }) => target.closest?.("button") && cue(), { capture: true });
addEventListener("submit", cue, { capture: true });
