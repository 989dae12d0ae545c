// Waiting.

export const PAUSE_BEFORE_SOUND_MS = 500;

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const once = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));

export const never = () => new Promise(() => {});

export async function untilVisible() {
  while (document.hidden) await once(document, "visibilitychange");
}
