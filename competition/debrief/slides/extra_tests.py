"""Does it hold elsewhere?"""

from collections.abc import Iterator
from statistics import median

from competition.core import drawing as d
from competition.core.axis import Axis
from competition.core.charts import ACCENT, WARNING, Chart
from competition.debrief.queries import Debrief
from competition.debrief.slides.slide import Slide
from scoring.inference.tally import Score
from scoring.splits.sizes import ExtraSizes
from scoring.wording import count_of, format_number

MAIN = "The competition's hidden rows"
MODELS_FIRST = 4  # that have a line however many teams there are


def extra_tests(debrief: Debrief) -> Iterator[Slide]:
    for number, test in enumerate(debrief.sizes.extra_tests, 1):
        scores, name = debrief.scores_on(test.name), test.name
        # A team's file for this test may be of any model, so it is not set beside its final entry.
        teams = [_row(t.team, None, scores[t.key]) for t in debrief.teams if t.key in scores]
        fitted = (fit for fit in debrief.fits if not fit.is_benchmark)
        models = [_row(fit.name, fit.overall_score, fit.extra_scores[name]) for fit in fitted]
        if teams or models:
            yield _beside(debrief, test, models, teams, f"elsewhere-{number}")


def _row(label: str, main: Score | None, other: Score) -> d.Point:
    here = {"main": main.score, "main_se": main.se} if main else {}
    return {"label": label, **here, "other": other.score, "other_se": other.se}


def _beside(
    debrief: Debrief, test: ExtraSizes, models: list[d.Point], teams: list[d.Point], name: str
) -> Slide:
    metric, other = debrief.metric, f"The extra test “{test.name}”"
    models.sort(key=lambda row: metric.sign * row["main"])
    teams.sort(key=lambda row: metric.sign * row["other"])
    entries = [*models, *teams]
    lines = d.Lines(entries, d.leading(entries, [*models[:MODELS_FIRST], *teams]))
    points = [
        d.with_bar(
            row[key], row[f"{key}_se"], place=row["place"], side=side, shift=shift * ("main" in row)
        )
        for row in lines.drawn
        for side, key, shift in ((MAIN, "main", -4), (other, "other", 4))
        if key in row
    ]
    axis, title = Axis.over_rows(points), d.score_title(metric)
    colour, offset = d.legend("side", {MAIN: ACCENT, other: WARNING}), {"expr": "datum.shift"}
    dot, bar = d.dot_and_bar(title, axis, color=colour)
    spec = lines.plot(
        d.layer("rule", bar, points, strokeWidth=2, opacity=0.5, yOffset=offset),
        d.layer("circle", dot, points, size=110, opacity=1, yOffset=offset),
    )
    columns = {
        "label": "Entry",
        "main": f"{metric.label} on all hidden rows",
        "main_se": "Its standard error",
        "other": f"{metric.label} on {test.name}",
        "other_se": "That standard error",
    }
    return Slide(
        f"Does it hold elsewhere? {test.name}",
        _finding(debrief, test, models, teams),
        "Are these rows a fair test of the model? What is new in them, and what has it seen?",
        Chart(name, "Scores on the hidden rows and on an extra test", spec, columns, lines.rows),
        "A reference model's two dots are one fit. A team's dot is its latest file for this test, "
        "which need not be its final entry's model. Bars are ± 1 standard error." + lines.undrawn,
    )


def _finding(
    debrief: Debrief, test: ExtraSizes, models: list[d.Point], teams: list[d.Point]
) -> str:
    label, unit, clauses = debrief.metric.label, debrief.solution.spec.unit, []
    if models:
        there, here = (format_number(models[0][key]) for key in ("other", "main"))
        clauses.append(f"{models[0]['label']} has {label} {there}, against {here} here")
    if teams:
        who = f"the median of {len(teams):,} teams" if teams[1:] else teams[0]["label"]
        clauses.append(f"{who} has {label} {format_number(median(t['other'] for t in teams))}")
    sentence = f"On “{test.name}”, {'; '.join(clauses)}."
    if unit.column:
        about = "about " * debrief.competition.per_team  # each team trained on other units
        units = count_of(test.units, unit.name)
        sentence += f" Already in training: {about}{test.units_in_training:,} of its {units}."
    return sentence
