// The upload, and the form's answers following one another.

import { fitsOutcome, forgetClasses, showScoresFor } from "./score.js";

for (const upload of document.querySelectorAll("[data-most-bytes]")) {
  const bar = upload.querySelector("progress");
  upload.addEventListener("htmx:beforeRequest", (event) => {
    const files = [...upload.querySelectorAll("[type=file]")].flatMap((input) => [...input.files]);
    const withZip = files.some(({ name }) => /\.zip$/i.test(name)) && upload.dataset.mostWithZip;
    const [size, most] = [files.reduce((sum, file) => sum + file.size, 0), Number(withZip || upload.dataset.mostBytes)];
    bar.hidden = size > most;
    if (size <= most) return;
    event.preventDefault();
    upload.reset();
    const textContent = `That is ${Math.ceil(size / 1e7) / 100} GB, and the limit is ${most / 1e9} GB. Leave out some rows or columns.`;
    document.getElementById("messages").replaceChildren(Object.assign(document.createElement("p"), { className: "note error", textContent }));
  });
  upload.addEventListener("htmx:xhr:progress", ({ detail }) => detail.total && (bar.value = detail.loaded / detail.total));
  upload.addEventListener("htmx:afterRequest", () => (bar.hidden = true));
}

const form = document.getElementById("definition");
const field = (name) => document.getElementById(`id_${name}`);
const rows = new Map([...document.querySelectorAll("#columns tbody tr")].map((row) => [row.dataset.name, row]));
const box = (row, name = "inputs") => row.querySelector(`[name=${name}]`);
const state = (input) => (input.type === "checkbox" ? "checked" : "value");
const presetRules = (radio) => Object.entries(JSON.parse(radio.dataset.rules)).map(([key, value]) => [field(`rules_${key}`), value]);
const before = { data_outcome: field("data_outcome")?.value, unit_column: field("unit_column")?.value };

function show() {
  for (const radio of form.querySelectorAll("[data-rules]")) {
    radio.checked = presetRules(radio).every(([input, value]) => String(input[state(input)]) === String(value));
  }
  if (!field("data_outcome")) return;
  for (const part of form.querySelectorAll("[data-when]")) {
    part.hidden = !part.dataset.is.split(" ").includes(field(part.dataset.when).value);
  }
  const kind = field("split_kind").value;
  if (kind === "time" && field("split_after").value.trim()) document.getElementById("how-many").hidden = true;
  field("split_column").options[0].text = kind === "stratified" ? "The outcome" : "Choose a column";
  const further = [...form.querySelectorAll("[name=outcome_column]")].map(({ value }) => value).filter(Boolean);
  const secret = new Map([
    [kind === "column" && field("split_column").value, "the split"],
    [field("data_truth").value, "the truth"],
    [field("data_files")?.value, "the files"],
    [field("data_outcome").value, further.length ? "an outcome" : "the outcome"],
    ...further.map((name) => [name, "an outcome"]),
  ]);
  for (const [name, row] of rows) {
    const [badge, role] = [row.querySelector("[data-role]"), secret.get(name)];
    Object.assign(badge, { textContent: role ?? "", hidden: !role });
    box(row).disabled = Boolean(role);
    if (role) box(row).checked = false;
  }
  document.getElementById("ticked").textContent = `${form.querySelectorAll("[name=inputs]:checked").length} of ${rows.size} columns ticked.`;
}

const follow = {
  data_outcome({ value }) {
    const [old, chosen] = [rows.get(before.data_outcome), rows.get(value)];
    if (old) box(old).checked = !("doubt" in old.dataset) && !box(old, "train_only").checked;
    const metric = field("score_metric");
    if (chosen && (chosen.dataset.metric !== old?.dataset.metric || !fitsOutcome(metric.value, value))) metric.value = chosen.dataset.metric;
    forgetClasses();
    showScoresFor(value);
    if (field("title").value === `Predict ${before.data_outcome}`) field("title").value = `Predict ${value}`;
    before.data_outcome = value;
  },
  // An outcome of another type than the first gets a score of its own.
  outcome_column({ value, parentNode }) {
    const [own, first] = [value, field("data_outcome").value].map((name) => rows.get(name)?.dataset.averagedMetric);
    parentNode.querySelector("[name=outcome_metric]").value = own && own !== first ? own : "";
  },
  // A weight often follows from the outcome, so showing it takes a tick of the organizer's own.
  data_weight: ({ value }) => rows.has(value) && (box(rows.get(value)).checked = false),
  unit_column({ value }) {
    const noun = (column) => column.replace(/[\W_]+id$/i, "").replace(/(?<=[a-z])I[dD]$/, "").replaceAll("_", " ") || "row";
    if (field("unit_name").value === noun(before.unit_column)) field("unit_name").value = noun(value);
    before.unit_column = value;
  },
  split_kind({ value }) {
    const times = [...rows.values()].filter((row) => "time" in row.dataset);
    const time = times.find((row) => row.dataset.kind === "date") ?? times[0];
    field("split_column").value = value === "time" && time ? time.dataset.name : "";
    if (value !== "per_team" && field("split_public").value === "100%") field("split_public").value = "50%";
  },
  where_column(select) {
    const [row, values] = [rows.get(select.value), select.parentNode.querySelector("[name=where_wanted]")];
    values.placeholder = row ? `such as ${row.dataset.examples}` : "";
    if (!row) values.value = "";
    if (row && !box(row).disabled) box(row).checked = false; // the filter usually leaves it one value
  },
  inputs: (input) => input.checked && (box(input.closest("tr"), "train_only").checked = false),
  train_only: (input) => input.checked && (box(input.closest("tr")).checked = false),
  preset: (radio) => presetRules(radio).forEach(([input, value]) => (input[state(input)] = value)),
};

function emptied(line) {
  for (const input of line.querySelectorAll("input, select")) input.value = "";
  return line;
}

function press({ target }) {
  const lines = [...(target.closest(".lines")?.querySelectorAll(".line") ?? [])];
  if ("add" in target.dataset) {
    const line = emptied(lines.at(-1).cloneNode(true));
    lines.at(-1).after(line);
    line.firstElementChild.focus();
  } else if ("remove" in target.dataset) {
    if (lines.length > 1) target.closest(".line").remove();
    else emptied(lines[0]);
    show();
  } else if (target.dataset.tick) {
    for (const row of rows.values()) {
      if (!row.hidden) follow.inputs(Object.assign(box(row), { checked: target.dataset.tick === "on" }));
    }
    show();
  }
}

// Reading the table again loads the page anew. Changed answers wait for it, and the others are suggested afresh.
function keepAnswersAcrossReadings() {
  const key = `answers at ${location.pathname}`;
  const inputs = () => {
    const counts = {};
    const answers = [...form.elements].filter(({ name, type }) => name && type !== "hidden" && type !== "radio");
    const place = ({ name, type, value }) => (type === "checkbox" ? `=${value}` : (counts[name] = (counts[name] ?? 0) + 1));
    return new Map(answers.map((input) => [`${input.name} ${place(input)}`, input]));
  };
  const answers = () => Object.fromEntries([...inputs()].map(([place, input]) => [place, input[state(input)]]));
  const [first, kept] = [answers(), JSON.parse(sessionStorage.getItem(key) ?? "{}")];
  sessionStorage.removeItem(key);
  if (new URLSearchParams(location.search).has("reading")) {
    let found = inputs();
    for (const [place, answer] of Object.entries(kept)) {
      if (!found.has(place) && /^(outcome|where|test|reference)_/.test(place)) {
        press({ target: form.querySelector(`[name=${place.split(" ")[0]}]`).closest(".lines").querySelector("[data-add]") });
        found = inputs();
      }
      const input = found.get(place);
      if (input && (!input.options || [...input.options].some(({ value }) => value === answer))) input[state(input)] = answer;
    }
    for (const name in before) before[name] = field(name)?.value;
    show();
  }
  document.getElementById("reading")?.addEventListener("submit", () => {
    const now = answers();
    const all = Object.keys({ ...first, ...now }).map((place) => [place, now[place] ?? ""]);
    const changed = all.filter(([place, answer]) => "sent" in form.dataset || answer !== first[place]);
    sessionStorage.setItem(key, JSON.stringify(Object.fromEntries(changed)));
  });
}

if (form) {
  form.addEventListener("click", press);
  form.addEventListener("change", ({ target }) => {
    follow[target.name]?.(target);
    show();
  });
  field("split_after")?.addEventListener("input", show);
  // The browser can't point at a field that is folded away.
  const unfold = (element) => {
    element.closest("details")?.setAttribute("open", "");
    element.closest("[data-when]")?.removeAttribute("hidden");
  };
  form.addEventListener("invalid", ({ target }) => unfold(target), true);
  const finder = document.getElementById("find-columns");
  finder?.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  finder?.addEventListener("input", () => {
    for (const [name, row] of rows) row.hidden = !name.toLowerCase().includes(finder.value.trim().toLowerCase());
  });
  show();
  if (field("data_outcome")) {
    keepAnswersAcrossReadings();
    showScoresFor(field("data_outcome").value);
  }
  form.querySelectorAll(".problem").forEach(unfold);
}
