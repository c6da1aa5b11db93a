"""The pieces of Vega-Lite that charts share.

Users' text reaches a chart as data only. It is never a scale's domain or part of an expression.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from competition.core.axis import Axis
from competition.core.charts import ACCENT, INK, MUTED, WARNING
from competition.core.off_scale import Point as Point
from competition.core.off_scale import Vega as Vega
from scoring.metrics import Metric

MOST_ROWS = 14  # labelled rows that can be read from the back of a hall
MOST_BEHIND = 60  # entries that are drawn in grey, behind the chosen one
RAISED = "-0.5 * lineHeight"  # for each further line of a label, to keep it centred
INTERVAL_COLUMNS = {"low": "From", "high": "To"}
NUMBERS = ",.9~g"  # the format of ticks
TONES = {"accent": ACCENT, "warning": WARNING, "muted": MUTED, "ink": INK}


def legend(name: str, colours: dict[str, str]) -> Vega:
    scale = {"domain": list(colours), "range": list(colours.values())}
    return {"field": name, "type": "nominal", "title": None, "scale": scale}


TONE = legend("tone", TONES) | {"legend": None}


def layer(kind: str, encoding: Vega, data: Sequence[Point] | None = None, **mark: Any) -> Vega:
    own = {} if data is None else {"data": {"values": data}}
    return {"mark": {"type": kind, **mark}, "encoding": encoding, **own}


def only(test: str, spec: Vega) -> Vega:
    return {**spec, "transform": [{"filter": test}]}


def plot(*layers: Vega, height: int = 380, **more: Any) -> Vega:
    return {"height": height, "layer": list(layers), **more}


def field(name: str) -> Vega:
    return {"field": name}


def quantity(name: str, title: Sequence[str], axis: Axis, ticks: Vega | None, **scale: str) -> Vega:
    """What lies beyond the axis is marked as such when the chart is served: see `off_scale`."""
    exact = {"domain": [axis.low, axis.high], "nice": False, "zero": False, **scale}
    return {"field": name, "type": "quantitative", "title": title, "scale": exact, "axis": ticks}


def along(name: str, title: Sequence[str], axis: Axis) -> Vega:
    """A `quantity` with the axis's own ticks."""
    return quantity(name, title, axis, {"values": axis.ticks, "format": NUMBERS})


def span(start: str, end: str, title: Sequence[str], axis: Axis, channel: str = "x") -> Vega:
    """The encoding of a mark that runs from one field to another."""
    return {channel: along(start, title, axis), f"{channel}2": field(end)}


def steps(name: str, title: str | None, order: Sequence[object] = (), **ticks: Any) -> Vega:
    """A field's values, evenly spaced: ascending, or in a given order."""
    scale = {"scale": {"domain": list(order)}} if order else {}
    axis = {"labelAngle": 0, **ticks}
    return {"field": name, "type": "ordinal", "title": title, **scale, "axis": axis}


def score_columns(heading: str) -> dict[str, str]:
    return {"score": heading, "se": "Standard error"}


def score_title(metric: Metric, rows: str = "") -> str:
    better = "higher" if metric.higher_is_better else "lower"
    return f"{metric.label[0].upper()}{metric.label[1:]} {rows}".strip() + f" ({better} is better)"


def listing(labels: Sequence[str], *layers: Vega) -> Vega:
    """One line for each label. Each layer's rows name theirs by `place`."""
    y = steps("place", None, range(len(labels)), ticks=False, domain=False, labelPadding=10)
    y["axis"]["labelExpr"] = "labels[datum.value]"
    y["axis"]["labelOffset"] = {"expr": f"{RAISED} * (length(labels[datum.value]) - 1)"}

    def on_its_line(own: Vega) -> Vega:
        transform = [*own.get("transform", []), {"filter": "isValid(datum.place)"}]
        return {**own, "encoding": {"y": y, **own["encoding"]}, "transform": transform}

    placed = [
        one if "datum" in one["encoding"].get("x", {}) else on_its_line(one) for one in layers
    ]
    return plot(*placed, height=max(200, 30 * len(labels) + 40), params=wrapped(labels))


def wrapped(labels: Sequence[str]) -> list[Vega]:
    """Parameters in which charts.js breaks each of the `labels` into lines that fit."""
    lines = [[label] for label in labels]
    return [{"name": "labels", "value": lines}, {"name": "lineHeight", "value": 14}]


def line_at(value: float, channel: str = "x") -> Vega:
    """A dashed line across the plot."""
    return layer("rule", {channel: {"datum": value}}, [{}], color=INK, strokeDash=[5, 4])


def diagonal(at: Vega, *ends: float) -> Vega:
    """A dashed line on which the `x` and the `y` of this encoding are equal."""
    points = [{at["x"]["field"]: end, at["y"]["field"]: end} for end in ends]
    return layer("line", at, points, color=INK, strokeDash=[5, 4], strokeWidth=1)


def margin_notes(data: Sequence[Point] | None = None) -> Vega:
    """Each row's `note`, right of the plot."""
    encoding = {"text": field("note"), "color": TONE}
    return layer("text", encoding, data, x="width", dx=12, align="left", fontWeight=500)


def with_bar(score: float | None, se: float | None, **more: Any) -> Point:
    """A chart's row for a score, with the ends of its bar."""
    bar = {} if score is None else {"low": score - (se or 0), "high": score + (se or 0)}
    return {"score": score, "se": se, **bar, **more}


def dot_and_bar(title: Sequence[str], axis: Axis, channel: str = "x", **shared: Vega) -> list[Vega]:
    """The encodings of each row's `score`, and of its bar from `low` to `high`."""
    dot, bar = {channel: along("score", title, axis)}, span("low", "high", title, axis, channel)
    return [shared | dot, shared | bar]


def dots(title: Sequence[str], axis: Axis) -> list[Vega]:
    """Each row's score with its bar, in its `tone`."""
    dot, bar = dot_and_bar(title, axis, color=TONE)
    return [
        layer("rule", bar, strokeWidth=3, opacity=0.6, strokeCap="round"),
        layer("circle", dot, size=150, opacity=1),
    ]


class Lines:
    """The rows of a `listing`. The first few, or those that are `shown`, get a `place` in it."""

    def __init__(self, rows: Iterable[Point], shown: Sequence[bool] | None = None) -> None:
        self.rows: list[Point] = []
        self.drawn: list[Point] = []
        for at, row in enumerate(rows):
            if shown[at] if shown else at < MOST_ROWS:
                row = {**row, "place": len(self.drawn)}
                self.drawn.append(row)
            self.rows.append(row)

    def plot(self, *layers: Vega) -> Vega:
        return listing([row["label"] for row in self.drawn], *layers)

    @property
    def bar_ends(self) -> list[float]:
        return [row[end] for row in self.drawn for end in ("low", "high") if end in row]

    @property
    def undrawn(self) -> str:
        """For the small print."""
        drawn, rows = len(self.drawn), len(self.rows)
        return f" Only {drawn:,} of {rows:,} are drawn." if drawn < rows else ""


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


def cloud(scores: Iterable[tuple[int, float | None]], title: str, axis: Axis, **mark: Any) -> Vega:
    """Faint dots in a listing, from places and scores. Each is jittered within its line."""
    known = enumerate((place, score) for place, score in scores if score is not None)
    points = [{"place": place, "score": x, "jitter": scattered(at)} for at, (place, x) in known]
    offset = {"expr": "datum.jitter * min(14, 0.3 * height / length(labels))"}
    return layer("circle", {"x": along("score", title, axis)}, points, yOffset=offset, **mark)
