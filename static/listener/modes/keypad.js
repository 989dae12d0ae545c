// Digits, entered in order on a keypad or with the number keys. Backspace takes back the last one.

export class Keypad {
  #form;
  #places;
  #picker;
  #digits = [];

  static suits = (places) => places.flat().every((choice) => /^[0-9]$/.test(choice));

  constructor(form, places) {
    this.#form = form;
    this.#places = places;
    this.#picker = form.querySelector("[data-picker]");
    this.#picker.className = "keypad";
    this.#picker.replaceChildren(form.querySelector('[data-template="keypad"]').content.cloneNode(true));
    for (const key of this.#picker.querySelectorAll("button")) key.onclick = () => this.press(key.value);
    this.#show();
  }

  // Undefined at a place that has no digit yet.
  get chosen() {
    return this.#places.map((_, place) => this.#digits[place]);
  }

  press(key) {
    if (!this.#takes(key)) return false;
    if (key === "Backspace") this.#digits.pop();
    else this.#digits.push(key);
    this.#show();
    this.#form.dispatchEvent(new Event("change"));
    if (this.#digits.length === this.#places.length) this.#form.querySelector("[data-confirm]").focus();
    return true;
  }

  focusGap() {
    this.#picker.focus();
  }

  #takes(key) {
    return key === "Backspace" ? this.#digits.length > 0 : Boolean(this.#places[this.#digits.length]?.includes(key));
  }

  #show() {
    const boxes = this.chosen.map((digit) => Object.assign(document.createElement("span"), { textContent: digit ?? "" }));
    this.#picker.querySelector("output").replaceChildren(...boxes);
    for (const key of this.#picker.querySelectorAll("button")) key.setAttribute("aria-disabled", !this.#takes(key.value));
  }
}
