// Draws each [data-chart] figure from the Vega-Lite spec inside it, in the page's colours.
import "/vega.js";

const STAND_INS = { "#0b63ce": "--accent", "#c2510a": "--warning", "#737b88": "--muted", "#171c26": "--ink" };

export async function draw(figure) {
  const plot = figure.querySelector(".plot");
  const style = getComputedStyle(plot);
  const colour = (name) => style.getPropertyValue(name).trim();
  const size = parseFloat(style.fontSize);
  const spec = JSON.parse(figure.querySelector("script").textContent, (_, value) =>
    typeof value === "string" && Object.hasOwn(STAND_INS, value) ? colour(STAND_INS[value]) : value,
  );
  const text = { labelColor: colour("--soft"), titleColor: colour("--soft"), labelFontSize: size, titleFontSize: size, titleFontWeight: 500 };
  const config = {
    background: colour("--surface"),
    font: style.fontFamily,
    view: { stroke: null },
    mark: { color: colour("--accent") },
    text: { color: colour("--ink"), fontSize: size },
    axis: { ...text, gridColor: colour("--line"), domainColor: colour("--line"), tickColor: colour("--line"), labelLimit: size * 16, titlePadding: size * 0.7 },
    legend: { ...text, orient: "top", labelLimit: size * 24 },
    header: text,
  };
  figure.view?.finalize();
  // `ast` interprets expressions, where compiling them would break the content security policy.
  const options = { config, ast: true, renderer: "svg", actions: false, defaultStyle: false, tooltip: { disableDefaultStyle: true } };
  figure.view = (await vegaEmbed(plot, spec, options)).view;
  figure.dataset.drawn = "";
}

export function drawAll({ again = false } = {}) {
  for (const figure of document.querySelectorAll("[data-chart]")) {
    if (figure.offsetParent && (again || !figure.started)) {
      figure.started = true;
      draw(figure);
    }
  }
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawAll({ again: true }));
