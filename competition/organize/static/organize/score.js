// The choice of a score: those that fit the outcome, when each is right, and its own fields.

const question = document.getElementById("score-question");
const part = (name) => question.querySelector(`[data-${name}]`);
const guide = question && JSON.parse(document.getElementById("score-guide").textContent);
const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};
// As if typed, so that the page keeps it through a refusal.
const type = (input, value) => Object.assign(input, { value }).dispatchEvent(new Event("input", { bubbles: true }));
let [outcome, everyScore] = [guide && Object.keys(guide.outcomes)[0], false];

// Each of these stands in for a text field, which it keeps up to date and which is what is sent.
const editors = {
  class(input, classes) {
    const options = classes.map((name) => new Option(name, name));
    const select = make("select", { ariaLabel: input.labels[0].textContent }, new Option(classes.length === 2 ? classes[1] : "Choose a class", ""), ...options);
    if (classes.length === 2 && input.value !== classes[1]) options[1].remove(); // the default
    select.value = input.value;
    select.addEventListener("change", () => type(input, select.value));
    return select.value === input.value && select;
  },
  class_grid(input, classes) {
    let rows;
    try {
      rows = new Map(Object.entries(JSON.parse(input.value || "{}")).map(([actual, row]) => [actual, new Map(Object.entries(row))]));
    } catch {
      return null;
    }
    if (![...rows].every(([actual, row]) => [actual, ...row.keys()].every((name) => classes.includes(name)))) return null;
    const cell = (actual, predicted) => {
      const value = rows.get(actual)?.get(predicted) ?? "";
      const box = make("input", { type: "number", step: "any", placeholder: "0", value, ariaLabel: `Actually ${actual}, predicted ${predicted}` });
      box.addEventListener("input", () => {
        const row = rows.get(actual) ?? rows.set(actual, new Map()).get(actual);
        if (Number(box.value)) row.set(predicted, Number(box.value));
        else row.delete(predicted);
        const filled = [...rows].filter(([, cells]) => cells.size).map(([name, cells]) => [name, Object.fromEntries(cells)]);
        type(input, filled.length ? JSON.stringify(Object.fromEntries(filled)) : "");
      });
      return make("td", {}, box);
    };
    const heading = (scope, word, name) => make("th", { scope }, make("span", {}, `${word} `), name);
    const head = make("tr", {}, make("td"), ...classes.map((name) => heading("col", "Predicted", name)));
    const body = classes.map((actual) => make("tr", {}, heading("row", "Actually", actual), ...classes.map((name) => cell(actual, name))));
    return make("div", { className: "scroll" }, make("table", { className: "class-grid" }, make("thead", {}, head), make("tbody", {}, ...body)));
  },
};

const advice = () => guide.advice[guide.outcomes[outcome]] ?? { fit: Object.keys(guide.metrics), cautions: {}, classes: [], rarest: "" };

function drawEditors() {
  for (const input of question.querySelectorAll("[data-input]")) {
    input.parentNode.querySelector("[data-editor]")?.remove();
    const editor = advice().classes.length > 1 && editors[input.dataset.input](input, advice().classes);
    input.hidden = Boolean(editor);
    if (!editor) continue;
    editor.dataset.editor = "";
    input.after(editor);
  }
}

function show() {
  const [select, { fit, cautions, classes, rarest }] = [part("metric").querySelector("select"), advice()];
  const offered = (name) => everyScore || fit.includes(name);
  const ranked = guide.metrics[select.value];
  let caution = cautions[select.value] ?? "";
  // Safari ignores `hidden` on an option.
  for (const option of select.options) option.hidden = option.disabled = !offered(option.value) && !option.selected;
  for (const group of select.querySelectorAll("optgroup")) group.hidden = [...group.children].every(({ hidden }) => hidden);
  part("every-score").hidden = ![...select.options].some(({ hidden }) => hidden);
  part("right-when").textContent = ranked?.when ?? "";
  const [chosen, boxes] = [[select.value], [...question.querySelectorAll(".further input")]];
  chosen.push(...[...document.querySelectorAll("[data-further-metric]")].map(({ value }) => value));
  for (const box of boxes) {
    const { kind } = guide.metrics[box.value];
    const possible = !ranked || kind === ranked.kind || ranked.beside.includes(kind);
    if (!possible) box.checked = false;
    box.parentNode.hidden = !box.checked && !(possible && offered(box.value) && box.value !== select.value);
    if (box.checked) chosen.push(box.value);
  }
  question.querySelector("details").hidden = boxes.every(({ parentNode }) => parentNode.hidden);
  for (const parameter of question.querySelectorAll("[data-taken-by]")) {
    const [wasHidden, metrics] = [parameter.hidden, parameter.dataset.takenBy.split(" ")];
    parameter.hidden = !metrics.some((name) => chosen.includes(name));
    const classField = parameter.querySelector("[data-input=class]");
    if (classField && !classField.value && wasHidden && !parameter.hidden && rarest !== classes[1]) {
      classField.value = rarest;
      drawEditors();
    }
    if (classField?.value && metrics.includes(select.value)) caution = ""; // it warns of the default class
  }
  Object.assign(part("caution"), { textContent: caution, hidden: !caution });
}

// Call it whenever the outcome, or a field's value, may have been set by a script.
export function showScoresFor(name) {
  outcome = name;
  drawEditors();
  show();
}

// What was chosen for another outcome's classes doesn't carry over.
export function forgetClasses() {
  for (const input of question.querySelectorAll("[data-input]")) input.value = "";
}

export const fitsOutcome = (metric, name) => guide.advice[guide.outcomes[name]]?.fit.includes(metric) ?? true;

if (question) {
  question.closest("form").addEventListener("change", show);
  part("every-score").addEventListener("click", () => {
    everyScore = true;
    show();
    part("metric").querySelector("select").focus();
  });
  showScoresFor(outcome);
}
