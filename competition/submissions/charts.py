"""A team's own history, as a chart."""

from collections.abc import Sequence

from competition.core import drawing as d
from competition.core.axis import Axis
from competition.core.charts import Chart
from scoring.inference.tally import Score
from scoring.metrics import Metric


def history_chart(points: Sequence[tuple[int, Score]], best: int | None, metric: Metric) -> Chart:
    """`points` are numbered submissions with their public scores; `best` is one such number."""
    rows = [
        d.with_bar(
            own.score, own.se, n=own.n, number=number, tone="accent" if number == best else "muted"
        )
        for number, own in points
    ]
    axis, title = Axis.over_rows(rows), f"Public {metric.label} ± 1 standard error"
    dot, bar = d.dot_and_bar(title, axis, "y", x=d.steps("number", "Submission"), color=d.TONE)
    spec = d.plot(
        d.layer("rule", bar, strokeWidth=2, opacity=0.55),
        d.layer("circle", dot, size=80, opacity=1),
        height=220,
    )
    columns = {"number": "Submission", **d.score_columns(metric.label)}
    return Chart("history", "Your public scores, in the order submitted", spec, columns, rows)
