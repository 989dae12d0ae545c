// Playback: one AudioContext at a time, at the device's own rate, with gain 1 and the same in both ears.

import { once, sleep } from "./timing.js";

const FILE_RATE_HZ = 48_000;
const RESAMPLING_TOLERANCE_S = 0.002;
const START_MS = 2500;
const OVERRUN_MS = 3000;
const PULSEAUDIO_LATENCY_S = 0.05;

export class UnsupportedError extends Error {}
export class PlaybackError extends Error {}
export class DecodingError extends PlaybackError {}

let context = null;
let source = null;

// Safari starts audio only from within a click.
addEventListener("click", () => context?.resume().catch(() => {}), { capture: true });

export function open() {
  try {
    if (navigator.audioSession) navigator.audioSession.type = "playback"; // else an iPhone's silent switch mutes us
    context = new AudioContext();
  } catch (error) {
    throw new UnsupportedError(`The browser has no Web Audio: ${error?.message}`);
  }
}

// Call this within a click. After a phone call, iOS can leave a context that never sounds again.
export function reopen() {
  close();
  open();
  context.resume().catch(() => {});
}

export function close() {
  context?.close().catch(() => {});
  context = null;
}

export const isClosed = () => !context;

export const sampleRateHz = () => Math.round(context.sampleRate);

// A FLAC file that was cut short decodes without complaint, so compare it with the length in its header.
// It may be longer by one block, because a decoder may fill up the last block with silence.
export async function decode(file) {
  try {
    const header = new DataView(file);
    const [blockS, expectedS] = [header.getUint16(10) / FILE_RATE_HZ, header.getUint32(22) / FILE_RATE_HZ];
    const sound = await context.decodeAudioData(file.slice(0)); // decoding empties the buffer that it is given
    const excessS = sound.duration - expectedS;
    if (excessS < -RESAMPLING_TOLERANCE_S || excessS > blockS + RESAMPLING_TOLERANCE_S) {
      throw new Error(`${sound.duration} s instead of ${expectedS} s`);
    }
    return sound;
  } catch (error) {
    throw new DecodingError(`The sound could not be decoded: ${error?.message}`);
  }
}

// Resolves once the end of the sound has left the headphones.
export async function play(sound, onStart) {
  if (context?.state === "suspended" || context?.state === "interrupted") {
    await Promise.race([context.resume().catch(() => {}), sleep(START_MS)]);
  }
  if (context?.state !== "running") throw new PlaybackError(`The browser's audio is ${context?.state}.`);
  stop();
  const playing = (source = new AudioBufferSourceNode(context, { buffer: sound }));
  playing.connect(context.destination);
  playing.start();
  onStart();
  document.body.classList.add("sounding");
  try {
    await playedThrough(playing);
  } finally {
    playing.disconnect();
    if (source === playing) document.body.classList.remove("sounding");
  }
}

export function stop() {
  source?.stop();
}

// A sound that breaks off has failed, even if the browser would go on with it a moment later.
async function playedThrough(playing) {
  const { context } = playing;
  const brokenOff = new Promise((resolve) => (context.onstatechange = () => context.state !== "running" && resolve()));
  const ended = await Promise.race([once(playing, "ended"), brokenOff, sleep(1000 * playing.buffer.duration + OVERRUN_MS)]);
  if (!ended) throw new PlaybackError(`The sound did not finish; the browser's audio is ${context.state}.`);
  await sleep(1000 * (outputLatencyS(context) + (context.baseLatency ?? 0)));
}

// Firefox on Linux gets the latency from PulseAudio, whose lock its audio thread may hold, and can then freeze.
function outputLatencyS(context) {
  return /X11.*Firefox/.test(navigator.userAgent) ? PULSEAUDIO_LATENCY_S : (context.outputLatency ?? 0);
}
