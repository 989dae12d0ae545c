// The Stimuli tab: play any stimulus, and follow the rendering.

import "./uploads.js";

const listen = document.querySelector("#listen");
const status = listen.querySelector("[role=status]");
let context, playing;

// A condition may have SNRs of its own. If it lacks the chosen one, its highest is chosen.
function offerItsSnrs() {
  const own = listen.elements.condition.selectedOptions[0]?.dataset.snrsDb.split(" ") ?? [];
  const snr = listen.elements.snr_db;
  for (const option of snr.options) option.hidden = option.disabled = !own.includes(option.value);
  if (!own.includes(snr.value)) snr.value = own.at(-1);
}

listen.elements.condition.addEventListener("change", offerItsSnrs);
offerItsSnrs();

listen.addEventListener("submit", async (event) => {
  event.preventDefault();
  context ??= new AudioContext();
  const query = new URLSearchParams([...new FormData(listen)].filter(([, value]) => value));
  try {
    const [response] = await Promise.all([fetch(`${listen.action}?${query}`), context.resume()]);
    if (!response.ok) throw new Error((await response.json()).detail);
    const buffer = await context.decodeAudioData(await response.arrayBuffer());
    playing?.stop();
    playing = new AudioBufferSourceNode(context, { buffer });
    playing.connect(context.destination);
    playing.start();
    const chosen = [...listen.querySelectorAll("option:checked")].map((option) => option.text);
    status.textContent = `Played: ${(query.has("word") ? chosen : chosen.slice(0, 2)).join(", ")}.`;
  } catch (error) {
    status.textContent = `It could not be played. ${error.message}`;
  }
});

for (let card; (card = document.querySelector("#rendering[data-again]")); ) {
  await new Promise((resolve) => setTimeout(resolve, 1500));
  const response = document.hidden ? null : await fetch(card.dataset.again).catch(() => null);
  if (response?.ok) card.outerHTML = await response.text();
  else if (response && response.status < 500) break; // signed out, or the study is gone
}
