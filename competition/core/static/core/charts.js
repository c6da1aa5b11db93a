// Draws each [data-chart] figure from the Vega-Lite spec inside it, in the page's colours.
import "/vega.js";

const STAND_INS = { "#0b63ce": "--accent", "#c2510a": "--warning", "#737b88": "--muted", "#171c26": "--ink", "#fefefe": "--surface" };
const LARGEST_TYPE = 14; // beyond it the whole drawing is enlarged, so that marks keep up with text

// Data and parameters hold users' text, which stays as it is even if it spells a stand-in.
function recoloured(value, colour) {
  if (typeof value === "string") return Object.hasOwn(STAND_INS, value) ? colour(STAND_INS[value]) : value;
  if (Array.isArray(value)) return value.map((item) => recoloured(item, colour));
  if (!value || typeof value !== "object") return value;
  const entries = Object.entries(value).map(([key, item]) => [key, key === "data" || key === "params" ? item : recoloured(item, colour)]);
  return Object.fromEntries(entries);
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
  const limit = Math.min(size * 20, width * 0.31);
  const config = {
    background: colour("--surface"),
    font: style.fontFamily,
    view: { stroke: null },
    mark: { color: colour("--accent"), aria: false }, // the plot has one label, and its numbers are in a table
    text: { color: colour("--ink"), fontSize: size, limit },
    axis: { ...text, gridColor: colour("--line"), domainColor: colour("--line"), tickColor: colour("--line"), labelLimit: limit, titlePadding: size * 0.7 },
    axisX: { titleLimit: width * 0.7 },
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
