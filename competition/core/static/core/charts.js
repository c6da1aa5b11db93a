// Draws each [data-chart] figure from the Vega-Lite spec inside it, in the page's colours.
import "/vega.js";

const STAND_INS = { "#0b63ce": "--accent", "#c2510a": "--warning", "#737b88": "--muted", "#171c26": "--ink", "#fefefe": "--surface" };
const MOST_LINES = 6; // of a label
const LARGEST_TYPE = 14; // beyond it the whole drawing is enlarged, so that marks keep up with text

// Data and parameters hold users' text, which stays as it is even if it spells a stand-in.
function recoloured(value, colour) {
  if (typeof value === "string") return Object.hasOwn(STAND_INS, value) ? colour(STAND_INS[value]) : value;
  if (Array.isArray(value)) return value.map((item) => recoloured(item, colour));
  if (!value || typeof value !== "object") return value;
  const entries = Object.entries(value).map(([key, item]) => [key, key === "data" || key === "params" ? item : recoloured(item, colour)]);
  return Object.fromEntries(entries);
}

const ruler = document.createElement("canvas").getContext("2d");

// Whatever is past the last line stays on it, where Vega ends it with an ellipsis.
function linesOf(label, limit, most) {
  const lines = [""];
  const fits = (text) => ruler.measureText(text.trimEnd()).width <= limit;
  const words = label.match(/\S+\s*/gu) ?? [];
  for (const piece of words.flatMap((word) => (fits(word) ? word : [...word]))) {
    const longer = lines.at(-1) + piece;
    if (lines.at(-1) && lines.length < most && !fits(longer)) lines.push(piece);
    else lines[lines.length - 1] = longer;
  }
  return lines.map((line) => line.trimEnd());
}

// Breaks long names into lines. A plot that has no fixed height grows to hold them.
function wrapLabels(spec, font, size, limit, fixedHeight) {
  const [labels, lineHeight] = spec.params ?? [];
  if (!labels) return;
  ruler.font = `500 ${size}px ${font}`;
  lineHeight.value = size * 1.1;
  const room = (fixedHeight - 4 * size) / labels.value.length;
  const most = fixedHeight ? Math.max(1, Math.floor(room / lineHeight.value)) : MOST_LINES;
  labels.value = labels.value.map(([label]) => linesOf(label, limit, most));
  const tallest = Math.max(...labels.value.map((lines) => lines.length));
  if (!fixedHeight) spec.height = Math.max(spec.height, labels.value.length * (tallest + 0.5) * lineHeight.value);
}

// A plot with `--fill: 1` takes its height from the page, as every plot takes its width.
async function draw(figure) {
  const plot = figure.querySelector(".plot");
  if (!plot.clientWidth) return;
  const style = getComputedStyle(plot);
  const colour = (name) => style.getPropertyValue(name).trim();
  const height = colour("--fill") ? plot.clientHeight : 0;
  const look = [plot.clientWidth, height, style.fontSize, colour("--ink")].join();
  if (look === figure.look) return;
  figure.look = look;
  const size = Math.min(parseFloat(style.fontSize), LARGEST_TYPE);
  const zoom = parseFloat(style.fontSize) / size;
  const width = plot.clientWidth / zoom;
  const spec = recoloured(JSON.parse(figure.querySelector("script").textContent), colour);
  Object.assign(spec, { width, autosize: { type: height ? "fit" : "fit-x", contains: "padding" } }, height && { height: height / zoom });
  const text = { labelColor: colour("--soft"), titleColor: colour("--soft"), labelFontSize: size, titleFontSize: size, titleFontWeight: 500 };
  const limit = Math.min(size * 28, width * (width < 700 ? 0.31 : 0.38));
  wrapLabels(spec, style.fontFamily, size, limit, height / zoom);
  const config = {
    background: colour("--surface"),
    font: style.fontFamily,
    view: { stroke: null },
    mark: { color: colour("--accent"), aria: false }, // the plot has one label, and its numbers are in a table
    text: { color: colour("--ink"), fontSize: size, lineHeight: size * 1.1, limit },
    title: { color: colour("--soft"), fontSize: size * 0.9, fontWeight: 400, anchor: "end", frame: "bounds", limit: width * 0.95 },
    axis: { ...text, gridColor: colour("--line"), domainColor: colour("--line"), tickColor: colour("--line"), labelLimit: limit, labelLineHeight: size * 1.1, titlePadding: size * 0.7 },
    axisX: { titleLimit: width * 0.7, labelOverlap: "greedy", labelSeparation: size * 0.6, labelFlush: false },
    axisYQuantitative: { labelOverlap: "greedy", labelSeparation: 2 },
    axisYDiscrete: { labelColor: colour("--ink") },
    legend: { ...text, orient: "top", direction: width < 480 ? "vertical" : "horizontal", labelLimit: size * 24, columnPadding: size * 1.5, symbolOpacity: 1 },
    header: text,
  };
  figure.view?.finalize();
  // `ast` interprets expressions, where compiling them would break the content security policy.
  const options = { config, ast: true, renderer: "svg", actions: false, defaultStyle: false, tooltip: { disableDefaultStyle: true } };
  figure.view = (await vegaEmbed(plot, spec, options)).view;
  figure.dataset.drawn = "";
}

// One drawing at a time for each figure.
const redraw = (figure) => (figure.drawing = Promise.allSettled([figure.drawing]).then(() => draw(figure)));

const resized = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const figure = target.closest("[data-chart]");
    if (target.isConnected) requestAnimationFrame(() => redraw(figure));
    else {
      resized.unobserve(target);
      figure.view?.finalize();
    }
  }
});

export function drawAll() {
  for (const plot of document.querySelectorAll("[data-chart] .plot")) resized.observe(plot);
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => document.querySelectorAll("[data-chart]").forEach(redraw));
