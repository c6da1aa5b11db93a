"""Every chart, as Vega really draws it: each mark stands at its value, or says that it can't."""

import gzip
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

from competition.core.charts import vega_bundle
from competition.debrief.queries import Debrief
from competition.debrief.slides.deck import all_slides
from competition.organize.creating.charts import references_chart
from competition.submissions.charts import history_chart
from scoring.inference.tally import Score
from scoring.metrics import METRICS
from scoring.preview.summary import ReferenceScores
from tests.definition.test_course_kinds import KINDS
from tests.scoring.cases import CASES, shops
from tests.support.browser import CHROMIUM, chromium, open_page
from tests.support.classroom import work
from tests.support.finished import SHARED, reveal, slides_of
from tests.support.tables import line_predictions, line_table

pytestmark = [
    pytest.mark.browser,
    pytest.mark.slow,
    pytest.mark.skipif(not CHROMIUM, reason="needs Chromium"),
]
CORE = Path(__file__).parents[2] / "competition/core/static/core"
# For each layer, its marks with the values that their pixels mean; and labels that overprint.
READ = """async (figure) => {
  await figure.drawing;
  const { view } = figure, layers = [];
  const value = (channel, pixel) => view.scale(channel).invert?.(pixel);
  for (const mark of view.scenegraph().root.items[0].items) {
    if (!/mark|scope/.test(mark.role)) continue;
    layers.push(mark.items.map((item) => ({
      x: value("x", item.x), y: value("y", item.y),
      x2: value("x", item.x2), y2: value("y", item.y2),
    })));
  }
  const overprints = [...figure.querySelectorAll(".role-axis-label")].flatMap((axis) => {
    const shown = [...axis.children].filter((text) => text.getAttribute("opacity") !== "0");
    const boxes = shown.map((text) => text.getBoundingClientRect());
    const meet = (a, b) => a.left < b.right && b.left < a.right
      && a.top + 3 < b.bottom && b.top + 3 < a.bottom;
    return shown.filter((_, at) => at && meet(boxes[at - 1], boxes[at])).map((t) => t.textContent);
  });
  return { layers, overprints, text: figure.querySelector("svg").textContent };
}"""


def drawn(charts, width):
    script = (CORE / "charts.js").read_text().replace('import "/vega.js";', "")
    found = []
    with chromium() as browser:
        page = open_page(browser, viewport={"width": width, "height": 800})
        page.add_style_tag(path=CORE / "holdout.css")
        page.add_script_tag(content=gzip.decompress(vega_bundle()).decode(), type="module")
        page.add_script_tag(content=f"{script}; window.redraw = redraw;", type="module")
        page.wait_for_function("Boolean(window.redraw && window.vegaEmbed)")
        for chart in charts:
            figure = page.evaluate_handle(
                """(spec) => {
                  document.body.innerHTML = '<figure><div class="plot"></div>'
                    + '<script type="application/json"></script></figure>';
                  const figure = document.querySelector("figure");
                  figure.lastChild.textContent = spec;
                  redraw(figure);
                  return figure;
                }""",
                json.dumps(chart.with_data),
            )
            found.append((chart, figure.evaluate(READ)))
        assert page.errors == []
    return found


def check(chart, seen):
    """Against the chart's own data, before any was fitted to its axes. Returns the arrows."""
    assert seen["overprints"] == [], chart.name
    marks, dots, arrows = defaultdict(list), 0, 0
    for layer, items in zip(chart.with_data["layer"], seen["layers"], strict=True):
        marks[layer["mark"]["type"]] += items
    for layer in chart.spec["layer"]:
        kind, encoding = layer["mark"]["type"], layer["encoding"]
        fields = {name: part["field"] for name, part in encoding.items() if "field" in part}
        axes = {
            end: sorted(encoding[end[0]]["scale"]["domain"])
            for end in fields.keys() & {"x", "y", "x2", "y2"}
            if encoding[end[0]].get("type") == "quantitative"
            and "field" in encoding[end[0]]
            and f"{end[0]}Offset" not in layer["mark"]
        }
        for row in layer["data"]["values"] if "data" in layer else chart.rows:
            if kind in ("text", "line") or any(row.get(name) is None for name in fields.values()):
                continue
            values = {end: row[fields[end]] for end in axes}
            off = {end: v for end, v in values.items() if not axes[end][0] <= v <= axes[end][1]}
            if not off:
                assert any(stands_at(item, values, axes) for item in marks[kind]), (chart.name, row)
            for end, value in off.items():
                edge = {end[0]: np.clip(value, *axes[end])}
                assert any(stands_at(item, edge, axes) for item in marks["point"]), (
                    chart.name,
                    row,
                )
            if kind == "circle":
                dots, arrows = dots + (not off), arrows + bool(off)
    assert len(marks["circle"]) == dots, chart.name
    assert ("off the scale" in seen["text"]) == bool(marks["point"]), chart.name
    return arrows


def stands_at(item, values, axes):
    """A bar's ends may be drawn in either order."""
    return all(
        any(
            abs(place - value) <= (axes[end][1] - axes[end][0]) * 1e-6
            for place in (item[end[0]], item[f"{end[0]}2"])
            if place is not None
        )
        for end, value in values.items()
    )


def test_histories_and_previews_of_any_size_and_spread():
    rng, charts = np.random.default_rng(0), []
    for scale in (1e-7, 60, 1e9):
        for count in (2, 9, 60):
            values = scale * (1 + np.abs(rng.standard_cauchy(count)) ** 3 / 20)
            scores = [Score(value, value * rng.uniform(0, 0.2), 21) for value in values.tolist()]
            charts.append(history_chart(list(enumerate(scores, 1)), 1, METRICS["mse"]))
        models = [
            ReferenceScores(f"Model {n} " * n, score, scores[-n], score, None)
            for n, score in enumerate(scores[:9], 1)
        ]
        charts.append(references_chart(models, METRICS["mse"]))
    assert sum(check(*found) for found in drawn(charts, 360)) > 20


@pytest.mark.parametrize(
    ("metric", "sections"),
    [
        ("mse", {"rules": SHARED}),
        pytest.param("r2", {}, marks=pytest.mark.integration),
        ("log_loss", {"rules": SHARED}),
        ("mse", {"split": {"kind": "per_team", "hidden": 40}}),
    ],
)
def test_every_slide_of_a_class_with_wild_entries(room, metric, sections):
    table, classes = line_table(300).assign(year=[1, 1, 1, 1, 2] * 60), metric == "log_loss"
    table["truth"] = np.where(table.x > 5, "yes", "no") if classes else 2 * table.x
    if classes:
        table["y"] = np.where(table.y > 10, "yes", "no")
    room.open(
        table,
        score={"metric": metric},
        data={
            "outcome": "y",
            "inputs": ["x"],
            "groups": ["kind"],
            "where": {"year": 1},
            "truth": "truth",
        },
        references=[{"name": f"k = {k}", "model": "knn", "k": k} for k in (1, 100)],
        extra_tests=[{"name": "later", "where": {"year": 2}}],
        **sections,
    )
    for number, noises in enumerate([(9, 0.1), (0.2, 1e4, 0.3), (0.3,), (0.5,), (4,), (1e5,)]):
        student = room.student(f"Student {number}")
        test = student.download("test.csv")
        for noise in noises:
            entry = line_predictions(test, noise=noise, seed=number)
            student.submit(entry.assign(y=(entry.y / 20).clip(0, 1)) if classes else entry)
    reveal(room)
    charts = [slide.chart for slide in slides_of(student).values()]
    assert sum(check(*found) for found in drawn(charts, 360 if classes else 1000)) > 0


def test_the_slides_of_labels_intervals_and_quantiles(room):
    charts = []
    for slug, name in enumerate(("many classes by macro F1", "intervals", "quantiles")):
        kind, slug = KINDS[name], f"kind-{slug}"
        case = CASES[metric := kind.form["score_metric"]][0]
        data, score = {"outcome": "y", "inputs": ["x"]}, {"metric": metric, **case.keys}
        room.open(shops(kind.outcomes, 60), slug, data=data, score=score, rules=SHARED)
        for number, slope in enumerate((1.2, 0.3, 1e4)):
            student = room.student(f"Student {number} of {slug}")
            test = student.download("test.csv", slug)
            student.submit(test[["id"]].assign(**kind.file(slope * test.x)), slug)
        room.organizer.post(f"/competitions/{slug}/reveal")
        work()
        slides = {slide.name: slide for slide in all_slides(Debrief(student.access(slug)))}
        charts += [slides[name].chart for name in kind.slides]
    for found in drawn(charts, 360):
        check(*found)
