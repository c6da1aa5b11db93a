"""The reference models' errors in parts: bias, variance, and what no model can avoid."""

import math
from collections.abc import Iterator
from operator import itemgetter
from statistics import median_low

from competition.core import drawing as d
from competition.core.axis import Axis
from competition.core.charts import ACCENT, MUTED, WARNING, Chart
from competition.debrief.queries import Debrief
from competition.debrief.slides.slide import Slide, best_of, naming, same, subject
from scoring.debrief.bias_variance import BiasVariance
from scoring.wording import format_number

LONGEST = 15  # times the middle bar; a longer one would flatten the rest
QUESTION = "Which part would more training rows shrink, and which would they leave?"


def bias_and_variance(debrief: Debrief) -> Iterator[Slide]:
    found = debrief.of_references.content.bias_variance
    if not found:
        return
    noise, fits, size = found.noise, found.fits, found.fit_rows
    parts = {"noise": ("Noise", MUTED), "bias": ("Bias²", WARNING)}
    method = (
        f"Each model was fitted {fits} times on {size:,} training rows with their noise redrawn"
    )
    if noise is None:
        parts = {"bias": ("Bias² and noise", WARNING)}
        method = f"Each model was fitted on {fits} separate sets of about {size:,} training rows"
    parts["variance"] = ("Variance", ACCENT)
    models = [{**vars(model), "noise": noise, "total": model.mse} for model in found.models]
    named = [*best_of(models, itemgetter("variance"))[:1], *(m for m in models if m["most_biased"])]
    spec, lines = _stacked(models, named, parts, "Mean squared error", noise)
    label = "Each reference model's error, in its parts"
    columns = {"model": "Model", "mse": "MSE", **{key: name for key, (name, _) in parts.items()}}
    yield Slide(
        "Bias and variance",
        _finding(found),
        QUESTION,
        Chart("bias-variance", label, spec, columns, lines.rows),
        f"{method}, and scored on {found.hidden_rows:,} hidden. "
        f"A bias within its own error is not drawn.{lines.undrawn}",
    )


def _finding(found: BiasVariance) -> str:
    models, noise = found.models, found.noise
    shaky, stiff = best_of(models, lambda one: one.variance), [m for m in models if m.most_biased]
    sentence = f"{subject([m.model for m in shaky], 'has', 'have')} the most variance, and "
    if len(models) == 1:
        variance, mse = format_number(models[0].variance), format_number(models[0].mse)
        sentence = f"{models[0].model} has a variance of {variance} in an MSE of {mse}"
    elif stiff:
        who = "also" if stiff == shaky else naming([m.model for m in stiff])
        sentence += f"{who} the most bias"
    else:
        sentence += "no model's bias stands out from its own error"
    if noise is not None:
        sentence += f"; even the truth scores {format_number(noise)}, the noise floor"
    if found.fit_rows < found.training_rows:  # so these MSEs aren't the other slides'
        rows = f"{found.fit_rows:,} of the {found.training_rows:,} training rows"
        sentence = f"Fitted on only {rows}, {sentence}"
    return f"{sentence}."


def bayes_error(debrief: Debrief) -> Iterator[Slide]:
    found = debrief.of_references.content.error_rates
    if not found:
        return
    floor = found.bayes_error
    models: list[d.Point] = [
        {"model": name, "total": rate, "bayes": floor}
        | {"floor": min(rate, floor), "excess": max(rate - floor, 0.0)}
        for name, rate in sorted(found.models, key=itemgetter(1))
    ]
    parts = {"floor": ("The Bayes error", MUTED), "excess": ("Avoidable", WARNING)}
    title = "Expected error rate" if found.expected else "Error rate"
    spec, lines = _stacked(models, [], parts, title, floor)
    label = "Each model's error rate, over the Bayes error"
    best = best_of(models, itemgetter("total"), 1)
    rate = best[0]["total"]
    verbs = ("comes closest", "come closest")
    if same(rate, floor):
        verbs = ("reaches it", "reach it")
    elif rate < floor:
        verbs = ("passes it by luck", "pass it by luck")
    columns = {"model": "Model", "total": title, "bayes": "Bayes error"}
    yield Slide(
        "The Bayes error",
        f"Even the true rule has an error rate of {format_number(floor)}, the Bayes error. "
        f"{subject([m['model'] for m in best], *verbs)}, at {format_number(rate)}.",
        QUESTION,
        Chart("bayes-error", label, spec, columns, lines.rows),
        f"Each model names its likeliest class for {found.hidden_rows:,} hidden rows. "
        f"The dashes are the floor, which no model can beat in the long run.{lines.undrawn}",
    )


def _stacked(
    models: list[d.Point],
    named: list[d.Point],
    parts: dict[str, tuple[str, str]],
    title: str,
    floor: float | None,
) -> tuple[d.Vega, d.Lines]:
    """A bar for each model. `parts` gives each of its fields a name and a colour."""
    noted = [{**m, "label": m["model"], "note": format_number(m["total"])} for m in models]
    lines, pieces = d.Lines(noted, d.leading(models, named)), []
    for row in lines.drawn:
        end = 0.0
        for key, (name, _) in parts.items():
            if row[key]:
                start, end = end, end + row[key]
                pieces.append({"place": row["place"], "part": name, "from": start, "to": end})
    reach = LONGEST * median_low(row["total"] for row in lines.drawn) or math.inf
    longest = max(floor or 0, *(row["total"] for row in lines.drawn if row["total"] <= reach))
    axis = Axis(0, longest * 1.04 or 1)
    bars = d.span("from", "to", title, axis) | {"color": d.legend("part", dict(parts.values()))}
    dashes = [] if floor is None else [d.line_at(floor)]
    stacks = d.layer("bar", bars, pieces, height={"band": 0.7})
    notes = d.layer("text", {"text": d.field("note")}, x="width", dx=14, align="left")
    return lines.plot(stacks, notes, *dashes), lines
