"""A team's own history, as a chart."""

from collections.abc import Sequence
from typing import Any

from competition.core.axis import Axis
from competition.core.charts import ACCENT, MUTED, Chart
from scoring.metrics import Metric
from scoring.tally import Score


def history_chart(points: Sequence[tuple[int, Score]], best: int | None, metric: Metric) -> Chart:
    """`points` are numbered submissions with their public scores; `best` is one such number."""
    axis = Axis.over([(score.score, score.se) for _, score in points])
    rows = [
        {"number": number, "score": score.score, "se": score.se, "best": number == best}
        for number, score in points
    ]
    y: dict[str, Any] = {
        "type": "quantitative",
        "title": f"Public {metric.label} ± 1 standard error",
        "scale": {"domain": [axis.low, axis.high], "clamp": True, "nice": False},
        "axis": {"tickCount": 5},
    }
    spec = {
        "width": "container",
        "height": 220,
        "transform": [
            {"calculate": "datum.score - datum.se", "as": "low"},
            {"calculate": "datum.score + datum.se", "as": "high"},
        ],
        "encoding": {
            "x": {
                "field": "number",
                "type": "ordinal",
                "title": "Submission",
                "axis": {"labelAngle": 0, "labelOverlap": True, "labelSeparation": 6},
            },
            "color": {"condition": {"test": "datum.best", "value": ACCENT}, "value": MUTED},
        },
        "layer": [
            {
                "mark": {"type": "rule", "strokeWidth": 2, "opacity": 0.55},
                "encoding": {"y": {"field": "low", **y}, "y2": {"field": "high"}},
            },
            {
                "mark": {"type": "circle", "size": 80, "opacity": 1},
                "encoding": {"y": {"field": "score", **y}},
            },
        ],
    }
    columns = {"number": "Submission", "score": metric.label, "se": "Standard error"}
    return Chart("history", "Your public scores, in the order submitted", spec, columns, rows)
