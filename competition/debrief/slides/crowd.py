"""What everyone missed, and how the class's average would have ranked."""

from collections import Counter
from collections.abc import Iterator

from django.contrib.humanize.templatetags.humanize import ordinal

from competition.core import drawing as d
from competition.core.axis import Axis
from competition.core.charts import ACCENT, WARNING, Chart
from competition.debrief.queries import Debrief
from competition.debrief.slides.reveal import final_scores
from competition.debrief.slides.slide import Slide, damaged, scored, unnamed
from competition.leaderboard.content import ScoredRow
from scoring.debrief.crowd import SAMPLE, HardUnit, Tier
from scoring.inference.ranking import TIE
from scoring.tables.labels import in_natural_order
from scoring.targets.target import AnsweredRow
from scoring.wording import count_of, format_share, joined, plural


def _left_out(debrief: Debrief) -> str:
    left_out = debrief.of_class.content.left_out
    wild = f" Left out as wildly off: {count_of(left_out, 'entry')}." if left_out else ""
    return wild + damaged(debrief)


def hardest(debrief: Debrief) -> Iterator[Slide]:
    found, units = debrief.of_class.content, plural(debrief.unit)
    if not (found.hardest if debrief.shows_outcomes else found.tiers):
        return
    if not debrief.shows_outcomes:
        sentence, chart = _in_tiers(debrief, found.tiers)
        method = f"The hidden {units}, sorted by how far they were missed.{unnamed(debrief)}"
    elif not debrief.target.wording.belief:
        sentence = _hardest_unit(debrief, found.hardest[0])
        chart = _scatter(debrief, found.hardest, found.sample)
        method = f"Orange lines span the entries' predictions. Dots are up to {SAMPLE} hidden rows."
    else:
        sentence = _hardest_unit(debrief, found.hardest[0])
        chart = _beliefs(debrief, found.hardest, found.sample)
        method = f"Dots are up to {SAMPLE} hidden rows, and the hardest are orange."
    if debrief.shows_outcomes and any(unit.rows > 1 for unit in found.hardest):
        method += f" A {debrief.unit} is as hard as its mean row, and orange is its worst row."
    shown = zip(found.pictures, found.hardest, strict=False)
    yield Slide(
        f"The hardest {units}",
        sentence,
        f"What would you need to know about these {units} to predict them better?",
        chart,
        method + _left_out(debrief),
        # That a row was missed says what its outcome is likely to be.
        pictures=[pair for pair in shown if pair[0] and debrief.shows_outcomes],
    )


def _hardest_unit(debrief: Debrief, unit: HardUnit) -> str:
    opening = f"The hardest was {unit.unit}"
    if unit.equals:
        opening += f", level with {count_of(unit.equals, 'other')}"
    opening += f". In the worst of its {unit.rows:,} rows," if unit.rows > 1 else ":"
    entries = unit.entries
    # Under per_team, only some teams had this row hidden.
    hidden_from = " that predicted it" * debrief.competition.per_team
    who = f"the {entries:,} entries{hidden_from}" if entries > 1 else f"the one entry{hidden_from}"
    return f"{opening} {debrief.target.describe_miss(who, unit)}"


def _in_tiers(debrief: Debrief, tiers: list[Tier]) -> tuple[str, Chart]:
    title = debrief.target.wording.miss
    names = ["The hardest", *["The next"] * (len(tiers) - 2), "The easiest"]
    lines = d.Lines(
        {
            **vars(tier),
            "label": f"{name} {tier.units:,}",
            "start": 0,
            "note": f"{format_share(tier.share)} of all",
            "tone": "warning" if tier is tiers[0] else "accent",
        }
        for name, tier in zip(names, tiers, strict=True)
    )
    bars = d.span("start", "miss", title, Axis(0, tiers[0].miss * 1.04)) | {"color": d.TONE}
    spec = lines.plot(d.layer("bar", bars, height={"band": 0.7}), d.margin_notes())
    columns = {"label": "Units", "miss": title, "share": "Share of all misses"}
    units = count_of(sum(tier.units for tier in tiers), f"hidden {debrief.unit}")
    sentence = (
        f"The hardest {tiers[0].units:,} of {units} account for "
        f"{format_share(tiers[0].share)} of all that was missed."
    )
    label = "The misses, from hardest to easiest"
    return sentence, Chart("hardest", label, spec, columns, lines.rows)


def _apart_from(hardest: list[HardUnit], sample: list[AnsweredRow]) -> list[d.Point]:
    """The sample's rows, less one for each that is named."""
    rest = Counter((row.actual, row.mean) for row in sample)
    rest.subtract((row.actual, row.mean) for row in hardest)
    return [{"actual": actual, "mean": mean} for actual, mean in rest.elements()]


def _scatter(debrief: Debrief, hardest: list[HardUnit], sample: list[AnsweredRow]) -> Chart:
    outcome = debrief.solution.spec.data.outcome
    rest = _apart_from(hardest, sample)
    rows = [*map(vars, hardest), *rest]
    axis = Axis.spanning([row[name] for row in rows for name in ("actual", "mean")])
    x, said = d.along("actual", f"Actual {outcome}", axis), "The class's mean prediction"
    at = {"x": x, "y": d.along("mean", said, axis)}
    tags = _tags(hardest, axis)
    span = {"x": x, **d.span("low", "high", said, axis, "y")}
    leader = {**at, "x2": {"datum": axis.high}, "y2": d.field("y")}
    tag = {"y": d.along("y", said, axis), "text": {"value": {"expr": "labels[datum.at]"}}}
    raised = {"expr": f"{d.RAISED} * (length(labels[datum.at]) - 1)"}
    spec = d.plot(
        d.diagonal(at, axis.low, axis.high),
        d.layer("circle", at, rest, color=ACCENT, size=70 if len(rows) < 80 else 35, opacity=0.55),
        d.layer("rule", leader, tags, color=WARNING, opacity=0.3),
        d.layer("rule", span, tags, color=WARNING, strokeWidth=2.5, opacity=0.6),
        d.layer("circle", at, tags, color=WARNING, size=140, opacity=1),
        d.layer("text", tag, tags, x="width", dx=6, dy=raised, align="left", color=WARNING),
        params=d.wrapped([tag["unit"] for tag in tags]),
    )
    columns = {
        "unit": "Unit",
        "actual": "Actual",
        "mean": "Mean prediction",
        "low": "Lowest",
        "high": "Highest",
    }
    label = "The class's mean predictions against the outcomes"
    return Chart("hardest", label, spec, columns, rows)


def _tags(hardest: list[HardUnit], axis: Axis) -> list[d.Point]:
    rows = sorted(hardest, key=lambda row: row.mean)
    gap = (axis.high - axis.low) / len(rows)  # each name may need several lines
    ends = axis.low + gap / 2, axis.high - gap / 2
    heights = d.spread_out([row.mean for row in rows], gap, *ends)
    return [{**vars(row), "at": at, "y": heights[at]} for at, row in enumerate(rows)]


def _beliefs(debrief: Debrief, hardest: list[HardUnit], sample: list[AnsweredRow]) -> Chart:
    """A line for each of the hardest units, then one for each actual class that fits."""
    title = debrief.target.wording.belief
    rows = [*map(vars, hardest), *_apart_from(hardest, sample)]
    seen = list(dict.fromkeys(row["actual"] for row in rows))
    classes, axis = in_natural_order(seen[: d.MOST_ROWS + 1 - len(hardest)]), Axis(-0.02, 1.02)
    places: dict[float | str, int] = {name: len(hardest) + at for at, name in enumerate(classes)}
    others = ["All others"] * (len(seen) > len(classes))
    named = [
        {"place": at, "score": row.mean, "tone": "warning", "note": f"“{row.actual}”"}
        for at, row in enumerate(hardest)
    ]
    points = [(places.get(row.actual, len(hardest) + len(classes)), row.mean) for row in sample]
    dot = {"x": d.along("score", title, axis)}
    spec = d.listing(
        [*(row.unit for row in hardest), *(f"All “{name}”" for name in classes), *others],
        d.cloud(points, title, axis, color=ACCENT, size=40, opacity=0.4),
        d.layer("circle", dot, named, color=WARNING, size=140, opacity=1),
        d.margin_notes(named),
    )
    columns = {"unit": "Unit", "actual": "Actual", "mean": title}
    return Chart("hardest", "How much belief the class gave the true classes", spec, columns, rows)


def crowd(debrief: Debrief) -> Iterator[Slide]:
    score, sign = debrief.of_class.content.crowd, debrief.metric.sign
    if not score:
        return
    loss = sign * score.score
    ahead = sum(sign * team.score < loss - TIE * abs(loss) for team in debrief.teams)
    behind = sum(sign * team.score > loss + TIE * abs(loss) for team in debrief.teams)
    words = debrief.target.wording
    name = f"The class's {words.crowd}"
    star = ScoredRow(0, name, reference=True, **vars(score))
    rows = [*debrief.teams[:ahead], star, *debrief.teams[ahead:]]
    level = len(debrief.teams) - ahead - behind
    counts = {"behind": ahead, "level with": level, "ahead of": behind}
    stands = [f"{where} {count:,}" for where, count in counts.items() if count]
    yield Slide(
        "The crowd",
        f"{name} would have come {'joint ' * bool(level)}{ordinal(ahead + 1)}, with "
        f"{debrief.metric.label} {scored(star)}: {joined(stands)} of the "
        f"{len(debrief.teams):,} teams.",
        "When does combining models beat most of them, and what kind of error does it leave?",
        final_scores(debrief, "crowd", rows, star),
        "The final entries combined row by row, among teams from all over the board. "
        f"Bars are ± 1 standard error.{words.crowd_note}" + _left_out(debrief),
    )
