// Keeps the element with `data-live` up to date, without disturbing someone who is typing, selecting or tabbing through it.

const PAUSE_MS = 4000;

function isInUse(node) {
  const selection = getSelection();
  const isTypedIn = node.contains(document.activeElement) && document.activeElement.matches("input, textarea, select");
  return isTypedIn || (!selection.isCollapsed && selection.containsNode(node, true));
}

// Change as little as will make `shown` like `fresh`, so that scrolling and half-typed text stay too.
// A form changes whole or not at all: its hidden fields must go with what it shows.
function update(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  const isSameElement = shown.nodeType === Node.ELEMENT_NODE && shown.cloneNode().isEqualNode(fresh.cloneNode());
  if (isSameElement && !shown.matches("form") && shown.childNodes.length === fresh.childNodes.length) {
    const children = [...fresh.childNodes];
    [...shown.childNodes].forEach((child, index) => update(child, children[index]));
  } else if (!isInUse(shown)) {
    shown.replaceWith(fresh);
  }
}

// The focus goes back to the same link or button, and never to one that now does something else.
function keepingFocus(change) {
  const focused = document.activeElement;
  const meaning = (control) => control.getAttribute("href") ?? `${control.form?.action} ${control.textContent}`;
  const wanted = focused.matches("a, button") && meaning(focused);
  change();
  if (!wanted || focused.isConnected) return;
  [...document.querySelectorAll("[data-live] :is(a, button)")].find((each) => meaning(each) === wanted)?.focus({ preventScroll: true });
}

async function refresh() {
  const headers = { "x-page-id": document.body.dataset.pageId };
  const response = await fetch(location.href, { headers, signal: AbortSignal.timeout(20_000) });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const [live, fresh] = [document, page].map((each) => each.querySelector("[data-live]"));
  keepingFocus(() => update(live, fresh));
}

async function follow() {
  while (true) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    if (document.hidden) continue;
    document.querySelector("[data-stale]").hidden = await refresh().then(() => true, () => false);
  }
}

if (document.querySelector("[data-live]")) follow();
