"""Of several outcomes, which were hard, and on which did the teams differ?"""

from collections.abc import Iterator
from statistics import fmean, quantiles

from competition.core import drawing as d
from competition.core.axis import Axis
from competition.core.charts import MUTED, Chart
from competition.core.off_scale import Point
from competition.debrief.queries import Debrief
from competition.debrief.slides.slide import Menu, Slide, best_of, damaged, naming, undrawn
from scoring.wording import format_number, format_score

MOST_OTHERS = 60  # entries, behind the chosen one
FEWEST_TEAMS = 4  # to have a middle half


def outcomes(debrief: Debrief) -> Iterator[Slide]:
    found = {name: own.scores for name, own in debrief.of_class.content.outcomes.items()}
    entries = [row for row in debrief.rows if found and all(row.key in s for s in found.values())]
    if not entries:
        return
    menu = Menu(debrief, "entry", "Entry", entries)
    chosen, teams = menu.chosen, [row.key for row in entries if not row.reference]
    lines = [
        d.with_bar(
            own.score,
            own.se,
            n=own.n,
            team=chosen.team,
            label=part.outcome,
            metric=part.metric.label,
            tone="accent",
            spread=_middle_half([found[part.outcome][key].score for key in teams]),
        )
        for part in debrief.solution.target.parts
        for own in [found[part.outcome][chosen.key]]
    ]
    labels, rows = d.placed(lines)
    if len({row["metric"] for row in rows}) > 1:
        labels = [f"{row['label']} ({row['metric']})" for row in rows if "place" in row]
    behind = [row for row in entries[:: 1 + (len(entries) - 1) // MOST_OTHERS] if row is not chosen]
    others = [
        {"place": row["place"], "score": found[row["label"]][entry.key].score}
        for row in rows
        for entry in behind
        if "place" in row
    ]
    axis = Axis.over_rows([*rows, *({**other, "se": 0} for other in others)])
    axis = axis.holding(*(row[end] for row in rows if "place" in row for end in ("low", "high")))
    better = "higher" if debrief.metric.higher_is_better else "lower"
    title = f"Each outcome's own score ({better} is better)"
    spec = d.listing(
        labels,
        d.line_at(fmean(row["score"] for row in rows)),
        d.layer("circle", {"x": d.along("score", title, axis)}, others, color=MUTED, size=45),
        *d.dots(title, axis),
    )
    columns = {
        "team": "Entry",
        "label": "Outcome",
        "metric": "Scored by",
        "score": "Score",
        "se": "Standard error",
        "n": "Rows",
    }
    yield Slide(
        "Which outcome decided the score?",
        _finding(chosen.team, rows, debrief.metric.sign),
        "Does a plain mean give each outcome the say that it deserves?",
        Chart("outcomes", "One entry's score on each outcome", spec, columns, rows),
        f"On the {debrief.final_side} rows that have each outcome. Blue is the chosen entry ± 1 "
        f"standard error, and the dashed line is its mean. Up to {MOST_OTHERS} others are grey."
        + undrawn(rows)
        + damaged(debrief),
        menus=[menu],
    )


def _middle_half(scores: list[float]) -> float:
    """How far apart the middle half of them lie."""
    if len(scores) < FEWEST_TEAMS:
        return 0.0
    low, _, high = quantiles(scores, method="inclusive")
    return high - low


def _finding(team: str, rows: list[Point], sign: float) -> str:
    def on(level: list[Point]) -> str:
        first = level[0]
        names = naming([row["label"] for row in level])
        return f"{names} ({first['metric']} {format_score(first['score'], first['se'])})"

    best, worst = (best_of(rows, lambda row: row["score"], way) for way in (sign, -sign))
    sentence = f"{team} scored best on {on(best)} and worst on {on(worst)}."
    if len(best) == len(rows):
        sentence = f"{team} scored the same on every outcome."
    widest = best_of(rows, lambda row: row["spread"])
    if len(widest) < len(rows):
        sentence += (
            f" Teams differ most on {naming([row['label'] for row in widest])}, where the middle "
            f"half of them span {format_number(widest[0]['spread'])}."
        )
    return sentence
