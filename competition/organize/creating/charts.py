"""The preview's charts, from a solution's stored preview."""

from collections.abc import Mapping, Sequence
from typing import Any

from competition.core.charts import ACCENT, MUTED, Chart
from scoring.metrics import Metric
from scoring.wording import format_score


def _colour(grey: str, blue: str) -> dict[str, Any]:
    scale = {"domain": [grey, blue], "range": [MUTED, ACCENT]}
    return {"field": "part", "type": "nominal", "title": None, "scale": scale}


def outcomes_chart(bars: Sequence[Mapping[str, Any]], outcome: str) -> Chart:
    parts = ["Training", "Hidden"]
    rows = [{**bar, **{part: 100 * bar[part.lower()] for part in parts}} for bar in bars]
    share = {"field": "share", "type": "quantitative", "title": "% of rows", "stack": None}
    spec: dict[str, Any] = {"width": "container", "height": 220, "mark": "bar"}
    spec["transform"] = [{"fold": parts, "as": ["part", "share"]}]
    encoding = {"y": share | {"axis": {"tickCount": 5}}, "color": _colour(*parts)}
    if bars[0]["low"] is None:
        axis = {"labelAngle": 0, "labelOverlap": True, "labelSeparation": 6}
        encoding["x"] = {"field": "label", "sort": None, "title": outcome, "axis": axis}
        encoding["xOffset"] = {"field": "part", "sort": parts}
    else:  # each bin has the two bars side by side
        start = "datum.low + (datum.high - datum.low) * (datum.part == 'Hidden' ? 0.5 : 0.08)"
        spec["transform"] += [
            {"calculate": start, "as": "left"},
            {"calculate": "datum.left + (datum.high - datum.low) * 0.42", "as": "right"},
        ]
        spec["mark"] = "rect"
        encoding["x"] = {
            "field": "left",
            "type": "quantitative",
            "title": outcome,
            "scale": {"domain": [bars[0]["low"], bars[-1]["high"]], "nice": False, "zero": False},
            "axis": {"grid": False, "tickCount": 6},
        }
        encoding |= {"x2": {"field": "right"}, "y2": {"datum": 0}}
    columns = {"label": outcome, "Training": "% of training rows", "Hidden": "% of hidden rows"}
    label = f"{outcome} in the training rows and in the hidden rows"
    return Chart("outcomes", label, spec | {"encoding": encoding}, columns, rows)


def references_chart(references: Sequence[Mapping[str, Any]], metric: Metric) -> Chart:
    parts = ["Public", "Private"]
    rows = [
        {"name": reference["name"], "part": part, **score}
        for reference in references
        for part in parts
        if (score := reference[part.lower()])
    ]
    rows = [row | {"text": format_score(row["score"], row["se"])} for row in rows]
    x = {
        "type": "quantitative",
        "title": f"{metric.label} ± 1 standard error",
        "scale": {"nice": False, "zero": False, "padding": 10},
        "axis": {"tickCount": 4, "labelOverlap": True, "labelSeparation": 6},
    }
    spec = {
        "width": "container",
        "height": max(42 * len(references), 100),
        "transform": [
            {"calculate": "datum.score - datum.se", "as": "low"},
            {"calculate": "datum.score + datum.se", "as": "high"},
        ],
        "encoding": {
            "y": {"field": "name", "sort": None, "title": None, "scale": {"paddingInner": 0.3}},
            "yOffset": {"field": "part", "sort": parts},
            "color": _colour(*parts),
        },
        "layer": [
            {
                "mark": {"type": "rule", "strokeWidth": 2, "opacity": 0.6},
                "encoding": {"x": {"field": "low", **x}, "x2": {"field": "high"}},
            },
            {
                "mark": {"type": "circle", "size": 60, "opacity": 1},
                "encoding": {"x": {"field": "score", **x}},
            },
            {
                "mark": {"type": "text", "align": "left", "dx": 6, "fontSize": 12},
                "encoding": {"x": {"value": "width"}, "text": {"field": "text"}},
            },
        ],
    }
    columns = {"name": "Model", "part": "Rows", "score": metric.label, "se": "Standard error"}
    return Chart("references", "The reference models' scores", spec, columns, rows)
