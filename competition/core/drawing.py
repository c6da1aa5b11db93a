"""The pieces of Vega-Lite that charts share.

Users' text reaches a chart as data only. It is never a scale's domain or part of an expression.
"""

from collections.abc import Sequence
from typing import Any

from competition.core.axis import Axis
from competition.core.charts import ACCENT, INK, MUTED, WARNING
from competition.core.off_scale import Point
from competition.core.off_scale import Spec as Spec
from scoring.metrics import Metric

MOST_ROWS = 14  # labelled rows that can be read from the back of a hall
RAISED = "-0.5 * lineHeight"  # for each further line of a label, to keep it centred
TONES = {"accent": ACCENT, "warning": WARNING, "muted": MUTED, "ink": INK}
TONE = {
    "field": "tone",
    "type": "nominal",
    "scale": {"domain": list(TONES), "range": list(TONES.values())},
    "legend": None,
}


def layer(kind: str, encoding: Spec, data: Sequence[Point] | None = None, **mark: Any) -> Spec:
    own = {} if data is None else {"data": {"values": data}}
    return {"mark": {"type": kind, **mark}, "encoding": encoding, **own}


def only(test: str, spec: Spec) -> Spec:
    return {**spec, "transform": [{"filter": test}]}


def plot(*layers: Spec, height: int = 380, **more: Any) -> Spec:
    return {"height": height, "layer": list(layers), **more}


def field(name: str) -> Spec:
    return {"field": name}


def along(name: str, title: Sequence[str], axis: Axis) -> Spec:
    """What lies beyond the axis is marked as such when the chart is served: see `off_scale`."""
    scale = {"domain": [axis.low, axis.high], "nice": False, "zero": False}
    ticks = {"values": axis.ticks, "format": ",.9~g"}
    return {"field": name, "type": "quantitative", "title": title, "scale": scale, "axis": ticks}


def score_title(metric: Metric, rows: str = "") -> str:
    better = "higher" if metric.higher_is_better else "lower"
    return f"{metric.label[0].upper()}{metric.label[1:]} {rows}".strip() + f" ({better} is better)"


def legend(name: str, colours: dict[str, str]) -> Spec:
    scale = {"domain": list(colours), "range": list(colours.values())}
    return {"field": name, "type": "nominal", "title": None, "scale": scale}


def listing(labels: Sequence[str], *layers: Spec) -> Spec:
    """One line for each label. Each layer's rows name theirs by `place`."""
    axis = {
        "labelExpr": "labels[datum.value]",
        "labelOffset": {"expr": f"{RAISED} * (length(labels[datum.value]) - 1)"},
        "ticks": False,
        "domain": False,
        "labelPadding": 10,
    }
    y = {
        "field": "place",
        "type": "ordinal",
        "title": None,
        "scale": {"domain": list(range(len(labels)))},
        "axis": axis,
    }

    def on_its_line(own: Spec) -> Spec:
        transform = [*own.get("transform", []), {"filter": "isValid(datum.place)"}]
        return {**own, "encoding": {"y": y, **own["encoding"]}, "transform": transform}

    placed = [
        one if "datum" in one["encoding"].get("x", {}) else on_its_line(one) for one in layers
    ]
    return plot(*placed, height=max(200, 30 * len(labels) + 40), params=wrapped(labels))


def wrapped(labels: Sequence[str]) -> list[Spec]:
    """Parameters in which charts.js breaks each of the `labels` into lines that fit."""
    lines = [[label] for label in labels]
    return [{"name": "labels", "value": lines}, {"name": "lineHeight", "value": 14}]


def line_at(value: float, channel: str = "x") -> Spec:
    """A dashed line across the plot."""
    return layer("rule", {channel: {"datum": value}}, [{}], color=INK, strokeDash=[5, 4])


def diagonal(at: Spec, *ends: float) -> Spec:
    """A dashed line on which the `x` and the `y` of this encoding are equal."""
    points = [{at["x"]["field"]: end, at["y"]["field"]: end} for end in ends]
    return layer("line", at, points, color=INK, strokeDash=[5, 4], strokeWidth=1)


def margin_notes() -> Spec:
    """Each row's `note`, right of the plot."""
    encoding = {"text": field("note"), "color": TONE}
    return layer("text", encoding, x="width", dx=12, align="left", fontWeight=500)


def with_bar(score: float | None, se: float | None, **more: Any) -> Point:
    """A chart's row for a score, with the ends of its bar."""
    bar = {} if score is None else {"low": score - (se or 0), "high": score + (se or 0)}
    return {"score": score, "se": se, **bar, **more}


def dot_and_bar(title: Sequence[str], axis: Axis, channel: str = "x", **shared: Spec) -> list[Spec]:
    """The encodings of each row's `score`, and of its bar from `low` to `high`."""
    bar = {channel: along("low", title, axis), f"{channel}2": field("high")}
    return [{**shared, channel: along("score", title, axis)}, {**shared, **bar}]


def dots(title: Sequence[str], axis: Axis) -> list[Spec]:
    """Each row's score with its bar, in its `tone`."""
    dot, bar = dot_and_bar(title, axis, color=TONE)
    return [
        layer("rule", bar, strokeWidth=3, opacity=0.6, strokeCap="round"),
        layer("circle", dot, size=150, opacity=1),
    ]


def placed(
    rows: Sequence[Point], shown: Sequence[bool] | None = None
) -> tuple[list[str], list[Point]]:
    """The labels of the rows that are `shown`, and every row, those with their `place`."""
    labels: list[str] = []
    found = []
    for at, row in enumerate(rows):
        if shown[at] if shown else at < MOST_ROWS:
            row = {**row, "place": len(labels)}
            labels.append(row["label"])
        found.append(row)
    return labels, found


def leading(rows: Sequence[object], always: Sequence[object] = ()) -> list[bool]:
    """Which of the rows to show: the first ones, and those that must be there."""
    wanted = list(dict.fromkeys(id(row) for row in (*always, *rows)))[:MOST_ROWS]
    return [id(row) in wanted for row in rows]


def spread_out(wanted: Sequence[float], gap: float, low: float, high: float) -> list[float]:
    """Positions for labels, near the ascending ones that they want, and `gap` apart."""
    found: list[float] = []
    for position in wanted:
        found.append(max(position, found[-1] + gap if found else low))
    for at in reversed(range(len(found))):
        found[at] = min(found[at], found[at + 1] - gap if at + 1 < len(found) else high)
    return found


def scattered(at: int) -> float:
    """An even, repeatable jitter between -1 and 1."""
    return round((at * 0.618034) % 1 * 2 - 1, 3)


def cloud(rows: Sequence[Point], title: str, axis: Axis, **mark: Any) -> Spec:
    """Faint dots at each row's `score`, jittered within its line of a listing."""
    points = [{**row, "jitter": scattered(at)} for at, row in enumerate(rows)]
    offset = {"expr": "datum.jitter * min(14, 0.3 * height / length(labels))"}
    return layer("circle", {"x": along("score", title, axis)}, points, yOffset=offset, **mark)
