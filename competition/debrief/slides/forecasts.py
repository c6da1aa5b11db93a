"""A split by time: the forecasts over what happened, and their scores against the horizon."""

from collections.abc import Iterator
from statistics import fmean, median

from competition.core import drawing as d
from competition.core.axis import Axis
from competition.core.charts import ACCENT, INK, MUTED, WARNING, Chart
from competition.core.time_charts import cuts, time_axis
from competition.debrief.queries import Debrief
from competition.debrief.slides.slide import Slide, damaged
from competition.leaderboard.content import ScoredRow
from scoring.debrief.forecasts import Forecasts, Horizon
from scoring.wording import format_number, joined, plural

HAPPENED, TEAM, REFERENCE = "What happened", "Leading team", "Best reference"
OTHERS, MEDIAN = "Next teams", "Median team"
COLOURS = {HAPPENED: INK, TEAM: ACCENT, REFERENCE: WARNING, OTHERS: MUTED, MEDIAN: MUTED}


def _found(debrief: Debrief) -> Forecasts | None:
    content = debrief.of_class.content
    return content.forecasts if debrief.shows_outcomes else content.pooled_forecasts


def _leaders(debrief: Debrief, found: Forecasts) -> dict[str, ScoredRow]:
    """Only two: from many entries' errors on a few rows, their outcomes could be worked out."""
    worst_first = reversed(debrief.rows_among(found.scores))
    best = {REFERENCE if row.reference else TEAM: row for row in worst_first}
    return {role: best[role] for role in (TEAM, REFERENCE) if role in best}


def _legend(rows: list[d.Point]) -> d.Vega:
    roles = {row["role"] for row in rows}
    return d.legend("role", {role: colour for role, colour in COLOURS.items() if role in roles})


def over_time(debrief: Debrief) -> Iterator[Slide]:
    found = _found(debrief)
    if not found or not (series := found.series) or not (leaders := _leaders(debrief, found)):
        return
    hidden = [window for window in series.windows if window.part != "Train"]
    roles = {row.key: role for role, row in leaders.items()}
    rows: list[d.Point] = [
        {**vars(window), "role": HAPPENED, "entry": HAPPENED, "key": 0} for window in series.windows
    ]
    for row in debrief.rows_among(found.said):
        if row.key in roles or not row.reference:
            who = {"role": roles.get(row.key, OTHERS), "entry": row.team, "key": row.key}
            rows += [
                {**vars(window), **who, "value": value}
                | ({"low": low, "high": high} if low < high else {})
                for window, low, value, high in zip(hidden, *found.said[row.key], strict=True)
            ]
    main = [row for row in rows if row["role"] != OTHERS]
    band = [row for row in main if row["role"] == next(iter(leaders)) and "low" in row]
    axis = Axis.spanning([window.value for window in series.windows])
    reach = Axis(2 * axis.low - axis.high, 2 * axis.high - axis.low)  # a wild forecast leaves it
    ends = [row[end] for row in band for end in ("low", "high")]
    axis = axis.holding(*map(reach.nearest, [*ends, *(row["value"] for row in main)]))
    time = str(debrief.solution.spec.split.column)
    x, colour = time_axis(series, time), _legend(rows)
    line = {"x": x, "y": d.along("value", series.title, axis), "color": colour}
    line["detail"] = d.field("key")
    shade = {"x": x, **d.span("low", "high", series.title, axis, "y"), "color": colour}
    band = [row | {end: axis.nearest(row[end]) for end in ("low", "high")} for row in band]
    spec = d.plot(
        d.layer("area", shade, band, opacity=0.15),
        d.layer("line", line, [r for r in rows if r["role"] == OTHERS], strokeWidth=1, opacity=0.4),
        d.layer("line", line, main, strokeWidth=2, point=len(hidden) <= 12),
        cuts(series, x),
    )
    columns = {"entry": "Entry", "when": time, "part": "Part", "value": series.title}
    columns |= {"low": "Lower bound", "high": "Upper bound"} if band else {}

    def average(role: str) -> str:
        part = "Private" if debrief.has_private else "Public"
        own = [row for row in main if row["role"] == role and row["part"] == part]
        return format_number(fmean([row["value"] for row in own], [row["rows"] for row in own]))

    said = joined([f"{row.team} forecast {average(role)}" for role, row in leaders.items()])
    method = "The dashed line is where the training rows end."
    if debrief.solution.facts.periods:
        method = "The public period lies between the dashed lines, and the private one after them."
    if band:
        method += " The band runs between the first entry's mean bounds."
    if not debrief.shows_outcomes:
        method += " Each point is a mean of five or more rows, since the outcomes stay hidden."
    yield Slide(
        "What was forecast, and what happened?",
        f"Over the {debrief.final_side} rows, {debrief.target.outcome} averaged "
        f"{average(HAPPENED)}. {said}.",
        "What did every forecast miss? Could the training rows have told you?",
        Chart("forecasts", "The leading forecasts over what happened", spec, columns, rows),
        method + damaged(debrief),
    )


def _ahead(horizon: Horizon, unit: str) -> str:
    ends = dict.fromkeys(f"{end:,g}" for end in (horizon.nearest, horizon.furthest))
    distance = " to ".join(ends)
    return f"{distance} {unit if distance == '1' else plural(unit)}" if unit else distance


def by_horizon(debrief: Debrief) -> Iterator[Slide]:
    found, metric = _found(debrief), debrief.metric
    if not found or len(found.horizons) < 2 or not (leaders := _leaders(debrief, found)):
        return
    first, last = found.horizons[0], found.horizons[-1]
    if first.nearest == last.nearest:
        return
    lines = {role: (row.team, found.scores[row.key]) for role, row in leaders.items()}
    teams = [found.scores[team.key] for team in debrief.teams if team.key in found.scores]
    if len(teams) > 2:
        lines[MEDIAN] = MEDIAN, [median(scores) for scores in zip(*teams, strict=True)]
    rows: list[d.Point] = [
        {"role": role, "entry": name, "score": score, "rows": horizon.rows}
        | {"at": (horizon.nearest + horizon.furthest) / 2, "ahead": _ahead(horizon, found.unit)}
        for role, (name, scores) in lines.items()
        for horizon, score in zip(found.horizons, scores, strict=True)
    ]
    axis = Axis.over([(row["score"], 0) for row in rows])
    axis = axis.holding(*next(iter(lines.values()))[1], *([] if metric.higher_is_better else [0]))
    title = plural(found.unit).capitalize() if found.unit else debrief.solution.spec.split.column
    x = d.along("at", f"{title} after the last training row", Axis(0, last.furthest * 1.02))
    at = {"x": x, "y": d.along("score", d.score_title(metric), axis), "color": _legend(rows)}
    layers = [d.layer("line", at, strokeWidth=2.5), d.layer("circle", at, size=70, opacity=1)]
    method = (
        "Every forecast starts from the same cut, so a far horizon is also a later time, which "
        "may be harder or easier. Each dot rests on few rows: read the drift, not the wiggles."
    )
    if found.private_from is not None:
        layers.append(d.line_at(found.private_from))
        method += " The private period starts at the dashed line."
    if not debrief.shows_outcomes:
        method += " The scores are rounded, since the outcomes stay hidden."
    changes = [
        f"{name} goes from {format_number(scores[0])} to {format_number(scores[-1])}"
        for name, scores in (lines[role] for role in leaders)
    ]
    columns = {"entry": "Entry", "ahead": "Ahead", "rows": "Rows", "score": metric.label}
    yield Slide(
        "How far ahead can you see?",
        f"From the nearest forecasts ({_ahead(first, found.unit)} ahead) to the furthest "
        f"({_ahead(last, found.unit)}), "
        f"the {metric.label} of {', and that of '.join(changes)}.",
        "How would you have estimated your error at the far end, from the training rows alone?",
        Chart("horizon", "Scores against the horizon", d.plot(*layers), columns, rows),
        method + damaged(debrief),
    )
