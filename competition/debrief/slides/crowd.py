"""What everyone missed, and how the class's average would have ranked."""

from collections.abc import Iterator

from competition.core.axis import Axis
from competition.core.charts import ACCENT, INK, WARNING, Chart
from competition.debrief.queries import Debrief
from competition.debrief.slides import drawing as d
from competition.debrief.slides.reveal import final_scores
from competition.debrief.slides.slide import Slide, ordinal, scored
from competition.leaderboard.queries import Row
from scoring.crowd import SAMPLE
from scoring.ranking import TIE
from scoring.tables.labels import in_natural_order
from scoring.wording import count_of, format_number, plural


def _without_wild(debrief: Debrief) -> str:
    left_out = debrief.of_class.content["left_out"]
    return f" Left out as wildly off: {count_of(left_out, 'entry')}." if left_out else ""


def hardest(debrief: Debrief) -> Iterator[Slide]:
    found = debrief.of_class.content
    if not found.get("hardest"):
        return
    worst, units = found["hardest"][0], plural(debrief.unit)
    if debrief.metric.predicts == "number":
        chart = _scatter(debrief, found["hardest"], found["sample"])
        said, actual = format_number(worst["mean"]), format_number(worst["actual"])
        every = ""
        if len(debrief.teams) > 1 and not worst["low"] <= worst["actual"] <= worst["high"]:
            every = (
                f", and every entry was too {'high' if worst['low'] > worst['actual'] else 'low'}"
            )
        sentence = f"For {worst['unit']} the class said {said} on average. It was {actual}{every}."
        method = f"Orange lines span the entries' predictions. Dots are up to {SAMPLE} hidden rows."
    else:
        chart = _beliefs(debrief, found["hardest"], found["sample"])
        belief = f"{worst['mean']:.0%} of the entries said so"
        if debrief.metric.predicts == "probability":
            belief = f"on average the class gave that a probability of {worst['mean']:.0%}"
        sentence = f"The hardest was {worst['unit']}: it was “{worst['actual']}”, and {belief}."
        method = f"Dots are up to {SAMPLE} hidden rows, and the hardest are orange."
    yield Slide(
        f"The hardest {units}",
        sentence,
        f"What would you need to know about these {units} to predict them better?",
        chart,
        method + _without_wild(debrief),
    )


def _scatter(debrief: Debrief, hardest: list[Row], sample: list[Row]) -> Chart:
    outcome = debrief.solution.spec.data.outcome
    named = {(row["actual"], row["mean"]) for row in hardest}
    rest = [
        {"actual": r["actual"], "mean": r["mean"]}
        for r in sample
        if (r["actual"], r["mean"]) not in named
    ]
    rows = hardest + rest
    axis = d.spanning([row[name] for row in rows for name in ("actual", "mean")])
    x, said = d.along("actual", f"Actual {outcome}", axis), "The class's mean prediction"
    at = {"x": x, "y": d.along("mean", said, axis)}
    tags = _tags(hardest, axis)
    diagonal = [{"actual": end, "mean": end} for end in (axis.low, axis.high)]
    span = {"x": x, "y": d.along("low", said, axis), "y2": d.field("high")}
    leader = {**at, "x2": {"datum": axis.high}, "y2": d.field("y")}
    tag = {"y": d.along("y", said, axis), "text": d.field("unit")}
    spec = d.plot(
        d.layer("line", at, diagonal, color=INK, strokeDash=[5, 4], strokeWidth=1),
        d.only(
            "!datum.unit",
            d.layer("circle", at, color=ACCENT, size=70 if len(rows) < 80 else 35, opacity=0.55),
        ),
        d.layer("rule", leader, tags, color=WARNING, opacity=0.3),
        d.layer("rule", span, tags, color=WARNING, strokeWidth=2.5, opacity=0.6),
        d.layer("circle", at, tags, color=WARNING, size=140, opacity=1),
        d.layer("text", tag, tags, x="width", dx=6, align="left", color=WARNING, fontWeight=600),
    )
    columns = {
        "unit": "Unit",
        "actual": "Actual",
        "mean": "Mean prediction",
        "low": "Lowest",
        "high": "Highest",
    }
    return Chart(
        "hardest", "The class's mean predictions against the outcomes", spec, columns, rows
    )


def _tags(hardest: list[Row], axis: Axis) -> list[Row]:
    rows = sorted(hardest, key=lambda row: row["mean"])
    gap = (axis.high - axis.low) / d.MOST_ROWS
    heights = d.spread_out([row["mean"] for row in rows], gap, axis.low, axis.high)
    return [{**row, "y": height} for row, height in zip(rows, heights, strict=True)]


def _beliefs(debrief: Debrief, hardest: list[Row], sample: list[Row]) -> Chart:
    """A line for each actual class, those of the hardest units first."""
    by_vote = debrief.metric.predicts == "label"
    title = "Share of entries that were right" if by_vote else "Probability given to the true class"
    rows = hardest + [{"actual": row["actual"], "mean": row["mean"]} for row in sample]
    classes = in_natural_order(list(dict.fromkeys(row["actual"] for row in rows))[: d.MOST_ROWS])
    points = [
        {"place": classes.index(row["actual"]), "score": row["mean"], "unit": row.get("unit")}
        for row in rows
        if row["actual"] in classes
    ]
    named, axis = points[: len(hardest)], Axis(-0.02, 1.02)
    notes = [
        {
            "place": place,
            "tone": "warning",
            "note": ", ".join(p["unit"] for p in named if p["place"] == place),
        }
        for place in range(len(classes))
    ]
    spec = d.listing(
        [f"Actually “{name}”" for name in classes],
        d.cloud(points[len(hardest) :], title, axis, color=ACCENT, size=40, opacity=0.4),
        d.cloud(named, title, axis, color=WARNING, size=140, opacity=1),
        {**d.margin_notes(), "data": {"values": notes}},
    )
    columns = {"unit": "Unit", "actual": "Actual", "mean": title}
    return Chart("hardest", "How much belief the class gave the true classes", spec, columns, rows)


def crowd(debrief: Debrief) -> Iterator[Slide]:
    score, sign = debrief.of_class.content.get("crowd"), debrief.metric.sign
    if not score:
        return
    loss = sign * score["score"]
    ahead = sum(sign * team["score"] < loss - TIE * abs(loss) for team in debrief.teams)
    behind = sum(sign * team["score"] > loss + TIE * abs(loss) for team in debrief.teams)
    name = f"The class's {'vote' if debrief.metric.predicts == 'label' else 'average'}"
    star = {**score, "team": name, "rank": None, "reference": True}
    rows = [*debrief.teams[:ahead], star, *debrief.teams[ahead:]]
    yield Slide(
        "The crowd",
        f"{name} would have come {ordinal(ahead + 1)}, with {debrief.metric.label} "
        f"{scored(score)}: ahead of {behind:,} of the {len(debrief.teams):,} teams.",
        "When does combining models beat most of them, and what kind of error does it leave?",
        final_scores(debrief, "crowd", rows, star),
        "The final entries combined row by row, among teams from all over the board. "
        "Bars are ± 1 standard error." + _without_wild(debrief),
    )
