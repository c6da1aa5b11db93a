"""Of several outcomes, which were hard, and on which did the teams differ?"""

from collections.abc import Iterator
from statistics import fmean, quantiles

from competition.core import drawing as d
from competition.core.axis import Axis
from competition.core.charts import MUTED, Chart
from competition.debrief.queries import Debrief
from competition.debrief.slides.slide import Menu, Slide, best_of, damaged, naming
from scoring.wording import format_number, format_score

FEWEST_TEAMS = 4  # to have a middle half


def outcomes(debrief: Debrief) -> Iterator[Slide]:
    found = {name: own.scores for name, own in debrief.of_class.content.outcomes.items()}
    entries = [row for row in debrief.rows if found and all(row.key in s for s in found.values())]
    if not entries:
        return
    menu = Menu(debrief, "entry", "Entry", entries)
    chosen, teams = menu.chosen, [row.key for row in entries if not row.reference]
    lines = d.Lines(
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
        for part in debrief.target.parts
        for own in [found[part.outcome][chosen.key]]
    )
    mixed = len({row["metric"] for row in lines.rows}) > 1
    labels = [f"{row['label']} ({row['metric']})" if mixed else row["label"] for row in lines.drawn]
    others = [
        {"place": row["place"], "score": found[row["label"]][entry.key].score}
        for row in lines.drawn
        for entry in menu.behind
    ]
    axis = Axis.over_rows([*lines.rows, *others]).holding(*lines.bar_ends)
    better = "higher" if debrief.metric.higher_is_better else "lower"
    title = f"Each outcome's own score ({better} is better)"
    spec = d.listing(
        labels,
        d.line_at(fmean(row["score"] for row in lines.rows)),
        d.layer("circle", {"x": d.along("score", title, axis)}, others, color=MUTED, size=45),
        *d.dots(title, axis),
    )
    columns = {
        "team": "Entry",
        "label": "Outcome",
        "metric": "Scored by",
        **d.score_columns("Score"),
        "n": "Rows",
    }
    yield Slide(
        "Which outcome decided the score?",
        _finding(chosen.team, lines.rows, debrief.metric.sign),
        "Does a plain mean give each outcome the say that it deserves?",
        Chart("outcomes", "One entry's score on each outcome", spec, columns, lines.rows),
        f"On the {debrief.final_side} rows that have each outcome. Blue is the chosen entry ± 1 "
        f"standard error, and the dashed line is its mean. Up to {d.MOST_BEHIND} others are grey."
        + lines.undrawn
        + damaged(debrief),
        menus=[menu],
    )


def _middle_half(scores: list[float]) -> float:
    """How far apart the middle half of them lie."""
    if len(scores) < FEWEST_TEAMS:
        return 0.0
    low, _, high = quantiles(scores, method="inclusive")
    return high - low


def _finding(team: str, rows: list[d.Point], sign: float) -> str:
    def on(level: list[d.Point]) -> str:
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
