"""Where each team has its own split: the class's scores over the spread that splits alone give."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from competition.core.axis import Axis
from competition.core.charts import ACCENT, MUTED, Chart
from competition.debrief.queries import Debrief
from competition.debrief.slides import drawing as d
from competition.debrief.slides.reveal import final_scores
from competition.debrief.slides.slide import Slide
from competition.definition.models import Solution
from competition.leaderboard.queries import Row
from competition.submissions.scorer import baseline_reference
from scoring.wording import count_of, format_number

BINS = 30
TITLE = "Your split differs from your neighbor's"
QUESTION = "Your neighbor's score is better than yours. Is their model?"
SPLITS, TEAMS = "One model, on fresh splits", "The class's teams"


def own_splits(debrief: Debrief) -> Iterator[Slide]:
    if not debrief.competition.per_team:
        return
    found = over_the_spread(debrief.solution, debrief.teams, debrief.of_references.content)
    if found:
        method = "Each dot is a team on its own split. Different rows can't be ranked in pairs."
        yield Slide(TITLE, found[0], QUESTION, found[1], method, notes=debrief.methods)
    elif debrief.teams:
        chart = final_scores(debrief, "own-splits", debrief.teams)
        sentence = "Each team was scored on its own split, so these scores are not ranked."
        yield Slide(
            TITLE, sentence, QUESTION, chart, "Bars are ± 1 standard error.", notes=debrief.methods
        )


def over_the_spread(solution: Solution, teams: list[Row], refits: Row) -> tuple[str, Chart] | None:
    """A sentence and a chart. Of the refits they give away only counts and rounded figures."""
    reference, metric = baseline_reference(solution), solution.metric
    models = [m for m in refits.get("models", []) if reference and m["model"] == reference.name]
    if not models:
        return None
    model, scores = models[0], [team["score"] for team in teams]
    low, high = np.quantile(model["scores"], [0.025, 0.975]).tolist()
    rough = [float(f"{end:.3g}") for end in np.quantile(model["scores"], [0, 0.5, 1])]
    near = Axis.over([(score, 0.0) for score in rough[1:2] * len(scores) + rough + scores])
    axis = d.spanning([near.low, near.high])
    edges = np.linspace(axis.low, axis.high, BINS + 1)
    counts = np.histogram(model["scores"], edges)[0]
    bars = [
        {"from": edges[at], "to": edges[at + 1], "share": count / refits["splits"], "kind": SPLITS}
        for at, count in enumerate(counts.tolist())
    ]
    # Dots pile up in the bars' bins and on their scale, so that the two shapes can be compared.
    piles: Counter[int] = Counter()
    rows, step = [], 1 / max(len(teams), 25)
    for team in teams:
        at = int(np.clip(np.searchsorted(edges, team["score"]) - 1, 0, BINS - 1))
        piles[at] += 1
        own = {name: team[name] for name in ("team", "score", "se", "baseline")}
        rows.append(
            {
                **own,
                "x": edges[at : at + 2].mean(),
                "share": (piles[at] - 0.5) * step,
                "kind": TEAMS,
            }
        )
    title = d.score_title(metric)
    y = {"field": "share", "type": "quantitative", "axis": None}
    shared = {"y": y, "color": d.legend("kind", {SPLITS: MUTED, TEAMS: ACCENT})}
    bar = {**shared, "x": d.along("from", title, axis), "x2": d.field("to"), "y2": {"datum": 0}}
    dot = {**shared, "x": d.along("x", title, axis), "tooltip": d.field("team")}
    size = {"expr": f"pow(min(width / {BINS}, {16 if len(teams) <= 60 else 7}), 2)"}
    spec = d.plot(
        d.layer("rect", bar, bars, opacity=0.35),
        d.layer("circle", dot, size=size, opacity=0.9),
        height=300,
    )
    columns = {
        "team": "Team",
        "score": metric.label,
        "se": "Standard error",
        "baseline": "The reference on that split",
    }
    sentence = (
        f"By the luck of the split alone, {model['model']} has {metric.label} {format_number(low)} "
        f"to {format_number(high)}, 19 times in 20"
    )
    if teams:
        inside = sum(low <= score <= high for score in scores)
        sentence += f"; that range holds {inside:,} of {count_of(len(teams), 'team')}"
    label = "The class's scores, over one reference model's scores on fresh splits"
    return f"{sentence}.", Chart("own-splits", label, spec, columns, rows)
