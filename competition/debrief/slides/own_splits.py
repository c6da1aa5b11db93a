"""Where each team has its own split: the class's scores over the spread that splits alone give."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from competition.core import drawing as d
from competition.core.axis import Axis
from competition.core.charts import ACCENT, MUTED, Chart
from competition.debrief.content import ReferencesPart
from competition.debrief.queries import Debrief
from competition.debrief.slides.reveal import final_scores
from competition.debrief.slides.slide import Slide
from competition.definition.models import Solution
from competition.submissions.scorer import baseline_reference
from scoring.inference.boards import BoardRow
from scoring.wording import count_of, decimals_of, format_to

BINS = 30
TITLE = "Your split differs from your neighbor's"
QUESTION = "Your neighbor's score is better than yours. Is their model?"
SPLITS, TEAMS = "One model, on fresh splits", "The class's teams"


def own_splits(debrief: Debrief) -> Iterator[Slide]:
    if not debrief.competition.per_team:
        return
    if found := over_the_spread(debrief.solution, debrief.teams, debrief.of_references.content):
        sentence, chart = found
        method = "Each dot is a team on its own split. Different rows can't be ranked in pairs."
    elif debrief.teams:
        sentence = "Each team was scored on its own split, so these scores are not ranked."
        chart = final_scores(debrief, "own-splits", debrief.teams)
        method = "Bars are ± 1 standard error."
    else:
        return
    yield Slide(TITLE, sentence, QUESTION, chart, method, notes=debrief.methods)


def over_the_spread(
    solution: Solution, teams: Sequence[BoardRow], resplits: ReferencesPart
) -> tuple[str, Chart] | None:
    """A sentence and a chart. Of the re-splits they give away only counts and rounded figures."""
    reference, metric = baseline_reference(solution), solution.metric
    models = [m for m in resplits.models if reference and m.model == reference.name]
    if not models:
        return None
    model, teams = models[0], [team for team in teams if team.score is not None]
    scores = [team.score for team in teams if team.score is not None]
    ends = np.quantile(model.scores, [0, 0.025, 0.975, 1]).tolist()
    decimals = max(decimals_of(ends[2]), decimals_of(ends[2] - ends[1]) - 1)
    least, low, high, most = (round(end, decimals) for end in ends)
    near = Axis.over_rows([{"score": team.score, "se": team.se} for team in teams])
    reach = [max(least, 2 * low - high), min(most, 2 * high - low)]
    axis = Axis.spanning([*reach, *(score for score in scores if not near.beyond(score))])
    edges = np.linspace(axis.low, axis.high, BINS + 1).tolist()
    # One more bin at each end has the splits that are off the scale.
    bounds = [2 * edges[0] - edges[1], *edges, 2 * edges[-1] - edges[-2]]
    counts = np.bincount(np.searchsorted(edges, model.scores), minlength=BINS + 2)
    bars = [
        {"from": bounds[at], "to": bounds[at + 1], "share": n / resplits.splits, "kind": SPLITS}
        for at, n in enumerate(counts.tolist())
        if n
    ]
    # Each dot stands at its score, above the others in its bin, so that the shapes can be compared.
    piles: Counter[int] = Counter()
    rows, step = [], 1 / max(len(teams), 25)
    for team, score in zip(teams, scores, strict=True):
        at = int(np.searchsorted(edges, score))
        piles[at] += 1
        own = {name: getattr(team, name) for name in ("team", "score", "se", "baseline")}
        rows.append({**own, "share": (piles[at] - 0.5) * step, "kind": TEAMS})
    title = d.score_title(metric)
    top = max(point["share"] for point in (*bars, *rows)) + step / 2
    y = d.quantity("share", "", Axis(0, top), None)
    shared = {"y": y, "color": d.legend("kind", {SPLITS: MUTED, TEAMS: ACCENT})}
    bar = {**shared, **d.span("from", "to", title, axis), "y2": {"datum": 0}}
    dot = {**shared, "x": d.along("score", title, axis), "tooltip": d.field("team")}
    size = {"expr": f"pow(min(width / {BINS}, {16 if len(teams) <= 60 else 7}), 2)"}
    spec = d.plot(
        d.layer("rect", bar, bars, opacity=0.35),
        d.line_at(low),
        d.line_at(high),
        d.layer("circle", dot, size=size, opacity=0.9),
        height=300,
    )
    columns = {"team": "Team", **d.score_columns(metric.label)}
    columns["baseline"] = "The reference on that split"
    sentence = (
        f"By the luck of the split alone, {model.model} has {metric.label} "
        f"{format_to(low, decimals)} to {format_to(high, decimals)}, 19 times in 20"
    )
    if teams:
        inside = sum(low <= score <= high for score in scores)
        sentence += (
            f"; that range, between the dashes, holds {inside:,} of {count_of(len(teams), 'team')}"
        )
    label = "The class's scores, over one reference model's scores on fresh splits"
    return f"{sentence}.", Chart("own-splits", label, spec, columns, rows)
