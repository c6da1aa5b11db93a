"""Does it hold elsewhere?"""

from collections.abc import Iterator
from statistics import median

from competition.core.axis import Axis
from competition.core.charts import ACCENT, WARNING, Chart
from competition.debrief.queries import Debrief
from competition.debrief.slides import drawing as d
from competition.debrief.slides.slide import Slide
from competition.leaderboard.queries import Row
from scoring.wording import count_of, format_number

MAIN = "The competition's hidden rows"


def elsewhere(debrief: Debrief) -> Iterator[Slide]:
    for number, test in enumerate(debrief.sizes["extra_tests"], 1):
        scores = debrief.scores_on(test["name"])
        entries = [row for row in debrief.rows if row["key"] in scores]
        if entries:
            yield _beside(debrief, test, entries, scores, f"elsewhere-{number}")


def _beside(
    debrief: Debrief, test: Row, entries: list[Row], scores: dict[int, Row], name: str
) -> Slide:
    metric, teams = debrief.metric, [row for row in entries if not row["reference"]]
    other = f"The extra test “{test['name']}”"
    rows = [
        {
            "label": entry["team"],
            "main": (entry["overall"] or entry)["score"],
            "main_se": (entry["overall"] or entry)["se"],
            "other": scores[entry["key"]]["score"],
            "other_se": scores[entry["key"]]["se"],
        }
        for entry in entries
    ]
    counted = [
        row for row, entry in zip(rows, entries, strict=True) if not (teams and entry["reference"])
    ]
    labels, rows = d.placed(rows, d.leading(entries, teams))
    points = [
        d.with_bar(
            {
                "place": row["place"],
                "side": side,
                "score": row[key],
                "se": row[f"{key}_se"],
                "shift": shift,
            }
        )
        for row in rows
        if "place" in row
        for side, key, shift in ((MAIN, "main", -4), (other, "other", 4))
    ]
    axis, title = Axis.over_rows(points), d.score_title(metric)
    colour, offset = d.legend("side", {MAIN: ACCENT, other: WARNING}), {"expr": "datum.shift"}
    bar = {"x": d.along("low", title, axis), "x2": d.field("high"), "color": colour}
    dot = {"x": d.along("score", title, axis), "color": colour}
    spec = d.listing(
        labels,
        d.layer("rule", bar, points, strokeWidth=2, opacity=0.5, yOffset=offset),
        d.layer("circle", dot, points, size=110, opacity=1, yOffset=offset),
    )
    columns = {
        "label": "Entry",
        "main": f"{metric.label} on all hidden rows",
        "main_se": "Its standard error",
        "other": f"{metric.label} on {test['name']}",
        "other_se": "That standard error",
    }
    here, there = (format_number(median(row[key] for row in counted)) for key in ("main", "other"))
    units = count_of(test["units"], debrief.solution.spec.unit.name)
    about = "about " * debrief.competition.per_team  # each team trained on other units
    seen = f"; {about}{test['units_in_training']:,} of its {units} were already in training"
    sentence = (
        f"On “{test['name']}” the median {'team' if teams else 'reference model'} has "
        f"{metric.label} {there}, against {here} here"
        f"{seen if debrief.solution.spec.unit.column else ''}."
    )
    return Slide(
        f"Does it hold elsewhere? {test['name']}",
        sentence,
        "Are these rows a fair test of the model? What is new in them, and what has it seen?",
        Chart(name, "Scores on the hidden rows and on an extra test", spec, columns, rows),
        f"{count_of(len(teams), 'team')} sent predictions for it. Each one's latest stands beside "
        "its final entry, which may be another model. Bars are ± 1 standard error.",
    )
