"""The preview's charts, from a solution's stored preview."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from competition.core import drawing as d
from competition.core.axis import Axis
from competition.core.charts import ACCENT, MUTED, WARNING, Chart
from competition.core.time_charts import cuts, time_axis
from scoring.metrics import Metric
from scoring.preview.series import Series
from scoring.preview.summary import ReferenceScores
from scoring.targets.target import HistogramBar
from scoring.wording import format_score


def outcomes_chart(bars: Sequence[HistogramBar], outcome: str, place: int = 0) -> Chart:
    parts = ["Training", "Hidden"]
    rows = [
        {**vars(bar), "Training": 100 * bar.training, "Hidden": 100 * bar.hidden} for bar in bars
    ]
    share = {"field": "share", "type": "quantitative", "title": "% of rows", "stack": None}
    spec: d.Vega = {"width": "container", "height": 220, "mark": "bar"}
    spec["transform"] = [{"fold": parts, "as": ["part", "share"]}]
    encoding = {
        "y": share | {"axis": {"tickCount": 5}},
        "color": d.legend("part", dict(zip(parts, (MUTED, ACCENT), strict=True))),
    }
    low, high = bars[0].low, bars[-1].high
    if low is None or high is None:
        axis = {"labelAngle": 0}
        encoding["x"] = {"field": "label", "sort": None, "title": outcome, "axis": axis}
        encoding["xOffset"] = {"field": "part", "sort": parts}
    else:  # each bin has the two bars side by side
        start = "datum.low + (datum.high - datum.low) * (datum.part == 'Hidden' ? 0.5 : 0.08)"
        spec["transform"] += [
            {"calculate": start, "as": "left"},
            {"calculate": "datum.left + (datum.high - datum.low) * 0.42", "as": "right"},
        ]
        spec["mark"] = "rect"
        ticks = {"grid": False, "tickCount": 6}
        encoding["x"] = d.quantity("left", outcome, Axis(low, high), ticks)
        encoding |= {"x2": {"field": "right"}, "y2": {"datum": 0}}
    columns = {"label": outcome, "Training": "% of training rows", "Hidden": "% of hidden rows"}
    label = f"{outcome} in the training rows and in the hidden rows"
    return Chart(f"outcomes{place or ''}", label, spec | {"encoding": encoding}, columns, rows)


def references_chart(references: Sequence[ReferenceScores], metric: Metric) -> Chart:
    rows = [
        d.with_bar(**vars(own), name=one.name, place=place, part=part, shift=shift)
        for place, one in enumerate(references)
        for part, shift, own in (("Public", -7, one.public), ("Private", 7, one.private))
        if own
    ]
    rows = [row | {"text": format_score(row["score"], row["se"])} for row in rows]
    axis, title = Axis.over_rows(rows), f"{metric.label} ± 1 standard error"
    colour, shift = d.legend("part", {"Public": MUTED, "Private": ACCENT}), {"expr": "datum.shift"}
    dot, bar = d.dot_and_bar(title, axis, color=colour)
    text = {"text": d.field("text"), "color": colour}
    spec = d.listing(
        [reference.name for reference in references],
        d.layer("rule", bar, strokeWidth=2, opacity=0.6, yOffset=shift),
        d.layer("circle", dot, size=60, opacity=1, yOffset=shift),
        d.layer("text", text, x="width", dx=10, align="left", fontSize=12, yOffset=shift),
    )
    spec["height"] = max(42 * len(references), 100)
    columns = {"name": "Model", "part": "Rows", **d.score_columns(metric.label)}
    return Chart("references", "The reference models' scores", spec, columns, rows)


def series_chart(series: Series, time: str) -> Chart:
    rows = [
        {**vars(window), "part": "Training" if window.part == "Train" else window.part, "run": run}
        for run, (_, own) in enumerate(groupby(series.windows, lambda window: window.part))
        for window in own
    ]
    colours = {"Training": MUTED, "Public": ACCENT, "Private": WARNING}
    whole = replace(series, windows=series.planned or series.windows)
    x, axis = time_axis(whole, time), Axis.spanning([row["value"] for row in rows])
    at = {"x": x, "y": d.along("value", series.title, axis), "color": d.legend("part", colours)}
    spec = d.plot(
        d.layer("line", at | {"detail": d.field("run")}, strokeWidth=1.5),
        d.layer("circle", at, size=30 if len(rows) < 80 else 6, opacity=1),
        cuts(whole, x),
        d.layer("rule", {"x": x}, [{"at": whole.windows[-1].at}], opacity=0),  # the axis reaches it
        height=240,
    )
    columns = {"when": time, "part": "Part", "rows": "Rows", "value": series.title}
    return Chart("series", f"{series.title} over time, with the cuts", spec, columns, rows)
