// The study's form: fields that depend on others, rows that come and go, and audiogram plots.

import "./uploads.js";

const form = document.querySelector(".study-form");
const allSettings = form.querySelector("[data-all-settings]");
let lastRow = 1000; // above those that the server has numbered

function showWhatApplies() {
  for (const field of form.querySelectorAll("[data-shown-if]")) {
    const [name, ...values] = field.dataset.shownIf.split(/[=|]/);
    field.hidden = !values.includes(form.elements[name].value) && !field.querySelector(".error");
  }
  if (form.elements["recruiter.kind"].value === "prolific") form.querySelector(".recruiter-codes").open = true;
  const design = form.querySelector("[data-design]:checked")?.dataset.design ?? "{}";
  for (const [name, value] of Object.entries(JSON.parse(design))) {
    form.elements[`design.${name}`].placeholder = [value].flat().join(", ");
  }
}

// These settings mean something else in the other procedure. An empty field takes that procedure's default.
function followProcedure(procedure) {
  form.elements["design.snrs_db"].value = form.elements["design.words_per_cell"].value = "";
  form.elements["design.fixed_level"].value = { adaptive: "noise", fixed: "speech" }[procedure] ?? "";
}

// Only an external condition has an algorithm, so each of the two fields follows the other.
function followExternal(changed) {
  const row = changed.closest("[data-row]");
  const [external, algorithm] = ["external", "algorithm"].map((name) => row?.querySelector(`[id$=".${name}"]`));
  if (changed === algorithm && algorithm.value.trim()) external.checked = true;
  if (changed === external && algorithm && !external.checked) algorithm.value = "";
}

// Put the settings on request in the page, and in the templates of its new rows.
function revealAll(parent) {
  for (const template of parent.querySelectorAll("template")) {
    revealAll(template.content);
    if (!("onRequest" in template.dataset)) continue;
    const fold = template.closest("details") ?? template.content.querySelector("details");
    if (fold) fold.open = true;
    template.replaceWith(template.content);
  }
}

function plot(row) {
  const image = row?.querySelector("[data-plot]");
  if (!image) return;
  const [preset, audiogram] = ["preset", "audiogram"].map((name) => form.elements[`${row.dataset.row}.${name}`].value);
  image.onload = image.onerror = (event) => (image.hidden = event.type === "error");
  if (preset || audiogram) image.src = `${image.dataset.plot}?${new URLSearchParams({ preset, audiogram })}`;
  else image.hidden = true;
}

form.addEventListener("change", ({ target }) => {
  if (target.name === "design.procedure") followProcedure(target.value);
  showWhatApplies();
  plot(target.closest("[data-row]"));
});

form.addEventListener("input", ({ target }) => followExternal(target));

form.addEventListener("click", ({ target }) => {
  if (target.matches("[data-remove-row]")) target.closest("[data-row]").remove();
  if (target === allSettings) {
    revealAll(form);
    showWhatApplies();
    allSettings.disabled = true;
    allSettings.nextElementSibling.textContent = "The sections that have gained settings are open.";
  }
  if (target.matches("[data-add-row]")) {
    const template = target.previousElementSibling;
    template.insertAdjacentHTML("beforebegin", template.innerHTML.replaceAll(".NEW", `.${++lastRow}`));
    template.previousElementSibling.querySelector("input").focus();
  }
});

allSettings.parentElement.hidden = !form.querySelector("[data-on-request]");
showWhatApplies();
form.querySelectorAll("[data-row]").forEach(plot);
