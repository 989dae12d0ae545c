// Run before the product's scripts: plays sounds at many times their speed, and cuts the pauses between them.
// It notes each sound that is played, and `window.hurry = 1` gives real time.

window.hurry ??= 200;
window.played = [];

const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (...args) {
  this.playbackRate.value = window.hurry;
  window.played.push({ at: performance.now(), sound: this.buffer });
  return start.apply(this, args);
};

const later = window.setTimeout;
window.setTimeout = (action, ms) => later(action, ms === 500 ? ms / window.hurry : ms);

// A busy machine can make any wait long enough for the page to ask whether the listener is ready.
setInterval(() => window.lookingAway || document.querySelector("[data-screen=ready]:not([hidden]) button")?.click(), 100);
