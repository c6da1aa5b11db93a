"""A team's cross-validated score against each numeric setting that it has varied, such as k."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from competition.core import drawing as d
from competition.core.axis import Axis
from competition.core.charts import ACCENT, INK, MUTED, Chart
from competition.refits.methods import Method
from competition.submissions.method_settings import settings_text
from scoring.debrief.best_settings import numeric
from scoring.metrics import Metric
from scoring.refits.methods import lead
from scoring.wording import listed

MOST_CURVES = 4
WIDE_RANGE = 20  # the largest value over the smallest, past which the axis is logarithmic
BEST, CLOSE, WORSE = "the best here", "within noise of it", "clearly worse"


@dataclass(frozen=True)
class Curve:
    setting: str
    sentence: str
    chart: Chart


def curves(methods: Sequence[Method], metric: Metric) -> Iterator[Curve]:
    """`methods` are in order, from the best down. Implausibly good ones are left out."""
    points: dict[str, list[tuple[float, str, Method]]] = defaultdict(list)
    for method in methods:
        settings = method.refit.settings if method.refit and not method.flags else {}
        for name, value in numeric(settings).items():
            others = settings_text({key: settings[key] for key in settings if key != name})
            points[name].append((value, others, method))
    varied = {name: len({value for value, _, _ in own}) for name, own in sorted(points.items())}
    for number, (name, values) in enumerate(Counter(varied).most_common(MOST_CURVES)):
        if values > 1:
            chart = _chart(f"curve-{number}", name, points[name], metric)
            yield Curve(name, _sentence(name, points[name]), chart)


def _standing(method: Method, best: Method) -> str:
    if method is best:
        return BEST
    return WORSE if lead(best.cv.tally, method.cv.tally).clear else CLOSE


def _sentence(name: str, points: Sequence[tuple[float, str, Method]]) -> str:
    best, values = points[0][0], [value for value, _, _ in points]
    text = f"{name} = {best:g} scores best"
    if best in (min(values), max(values)):
        text += f", and is the {'smallest' if best == min(values) else 'largest'} that you tried"
    close = sorted({x for x, _, one in points if _standing(one, points[0][2]) == CLOSE} - {best})
    if not close:
        return f"{text}. Every other value is clearly worse."
    return f"{text}. Within noise of it: {listed([f'{value:g}' for value in close])}."


def _chart(
    key: str, name: str, points: Sequence[tuple[float, str, Method]], metric: Metric
) -> Chart:
    best = points[0][2]
    rows = []
    for value, others, method in sorted(points, key=lambda point: point[:2]):
        own, standing = method.cv.tally.score, _standing(method, best)
        rows.append(d.with_bar(own.score, own.se, value=value, others=others, standing=standing))
    # A line joins methods that differ in this setting alone.
    repeated = {others for (_, others), n in Counter(p[:2] for p in points).items() if n > 1}
    joined = [row for row in rows if row["others"] not in repeated]
    title = d.score_title(metric, "by cross-validation")
    x, axis = _along(name, sorted({value for value, _, _ in points})), Axis.over_rows(rows)
    dot, bar = d.dot_and_bar(title, axis, "y", x=x)
    colour = d.legend("standing", {BEST: ACCENT, CLOSE: INK, WORSE: MUTED})
    on_scale = [row for row in joined if not axis.beyond(row["score"])]
    spec = d.plot(
        d.layer("line", {**dot, "detail": d.field("others")}, on_scale, color=MUTED, strokeWidth=1),
        d.layer("rule", {**bar, "color": colour}, strokeWidth=2, opacity=0.4),
        d.layer("circle", {**dot, "color": colour}, size=90, opacity=1),
        height=260,
    )
    columns = {"value": name, "others": "Other settings", **d.score_columns(metric.label)}
    columns["standing"] = "Against the best"
    return Chart(key, f"Your cross-validated {metric.label} against {name}", spec, columns, rows)


def _along(name: str, values: Sequence[float]) -> d.Vega:
    whole = all(value == int(value) for value in values)
    ticks = {"format": d.NUMBERS, "labelOverlap": "greedy", "tickMinStep": int(whole)}
    if len(values) <= 15:
        ticks["values"] = list(values)
    if values[0] <= 0 or values[-1] / values[0] < WIDE_RANGE:
        return d.quantity("value", name, Axis.spanning(values), ticks)
    logs = Axis.spanning([math.log(value) for value in values])
    axis = Axis(math.exp(logs.low), math.exp(logs.high))
    return d.quantity("value", f"{name} (logarithmic scale)", axis, ticks, type="log")
