// Leaves nothing in this browser of a run that has ended or been erased, here or anywhere else.

import { forgetRun, rememberedRuns } from "./memory.js";

const { root, listener, home } = document.body.dataset;

async function forget(run) {
  forgetRun(run.listener);
  await (await window.caches?.open("gesilab"))?.delete(run.home);
}

// A link that no longer works is no proof: it may have been replaced, and the new one will send the waiting answers.
async function forgetIfOver(run) {
  const response = await fetch(`${root}/r/status?listener=${run.listener}`);
  if (["ended", "erased"].includes((await response.json()).status)) await forget(run);
}

async function tidy() {
  if ("ended" in document.body.dataset) await forget({ listener, home });
  const ours = rememberedRuns().filter((run) => run.home.startsWith(`${root}/r/`)); // one host may serve several
  await Promise.all(ours.map(forgetIfOver));
}

tidy().catch(() => {}); // the next page tries again
