// Showing one screen at a time. All wording is in the page, translated by the server.

import { outbox } from "./memory.js";
import { connection } from "./network.js";

let frozen = false;
let interruption = null;

// `values` fill the {names} in each data-text, and decide which data-if elements show.
export function show(name, values = {}) {
  const screen = document.querySelector(`[data-screen="${name}"]`);
  if (frozen) return screen;
  for (const other of document.querySelectorAll("[data-screen]")) other.hidden = other !== screen;
  fill(screen, values);
  const heading = screen.querySelector("h1");
  screen.setAttribute("aria-label", heading.textContent); // a screen reader says it as the focus enters
  (screen.querySelector("[data-focus]") ?? heading).focus();
  return screen;
}

export function fill(element, values) {
  for (const each of element.querySelectorAll("[data-text]")) {
    each.textContent = each.dataset.text.replace(/\{(\w+)\}/g, (_, name) => values[name] ?? "");
  }
  for (const each of element.querySelectorAll("[data-if]")) each.hidden = !values[each.dataset.if];
}

// Shows a screen until `until(screen)` resolves, and then goes back to the one before, as it was.
// A second call in the meantime waits for the same interruption.
export function interrupt(name, until) {
  return (interruption ??= showThenGoBack(name, until).finally(() => (interruption = null)));
}

async function showThenGoBack(name, until) {
  const before = document.querySelector("[data-screen]:not([hidden])");
  const screen = show(name);
  await until(screen);
  screen.hidden = true;
  before.hidden = false;
  before.querySelector("[data-focus]")?.focus();
}

export function showForGood(name) {
  show(name);
  frozen = true;
  document.querySelector("#notices").hidden = true;
}

export function showProgress(step) {
  document.querySelector("progress").value = step.progress;
  for (const stage of document.querySelectorAll("[data-kinds]")) {
    if (stage.dataset.kinds.split(" ").includes(step.kind)) stage.setAttribute("aria-current", "step");
    else stage.removeAttribute("aria-current");
  }
}

function showStatus() {
  const { trouble } = connection;
  const count = outbox.all().length;
  const offline = trouble === "offline" || !navigator.onLine;
  fill(document.querySelector("#status"), { offline, count, unsent: count > 0, preparing: trouble === "preparing" });
}

connection.addEventListener("change", showStatus);
addEventListener("online", showStatus);
addEventListener("offline", showStatus);
