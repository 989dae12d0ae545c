// Choices as radio buttons: a group for each place. A few choices at a single place also have number keys.

import { fill } from "../display.js";

const MOST_NUMBERED = 9;
const WIDE = /[\u2e80-\ud7ff\uff01-\uff60]/g; // Chinese, Japanese and Korean

const widthInLetters = (text) => text.length + 0.7 * (text.match(WIDE)?.length ?? 0);

export class Columns {
  #places;
  #groups;
  #isNumbered;

  constructor(form, places) {
    const [first] = (this.#places = places);
    this.#isNumbered = places.length === 1 && first.length <= MOST_NUMBERED && !first.some((each) => /^\d/.test(each));
    this.#groups = places.map((choices, place) => this.#group(form, choices, place));
    const picker = form.querySelector("[data-picker]");
    picker.className = places.length === 1 ? "one-place" : "columns";
    const longest = places.map((choices) => Math.max(...choices.map(widthInLetters)));
    picker.style.setProperty("--letters", longest.reduce((sum, each) => sum + each));
    picker.replaceChildren(...this.#groups);
  }

  // Undefined at a place where nothing has been picked.
  get chosen() {
    return this.#groups.map((group, place) => this.#places[place][group.querySelector(":checked")?.value]);
  }

  press(key) {
    const button = this.#isNumbered && /^[1-9]$/.test(key) && this.#groups[0].querySelectorAll("input")[key - 1];
    if (!button) return false;
    button.focus();
    button.click();
    return true;
  }

  focusGap() {
    this.#groups[this.chosen.indexOf(undefined)].focus(); // the group, so as to favour none of its choices
  }

  #group(form, choices, place) {
    const copy = (name) => form.querySelector(`[data-template="${name}"]`).content.firstElementChild.cloneNode(true);
    const group = copy("place");
    fill(group, { number: place + 1, of: this.#places.length });
    for (const [position, choice] of choices.entries()) {
      const label = group.appendChild(copy("choice"));
      Object.assign(label.querySelector("input"), { name: `place-${place}`, value: position });
      label.querySelector("span").textContent = choice;
      fill(label, { key: position + 1, numbered: this.#isNumbered });
    }
    return group;
  }
}
