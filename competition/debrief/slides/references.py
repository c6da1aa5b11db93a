"""The reference models refitted: who wins, what flexibility does, and bias against variance."""

from collections import defaultdict
from collections.abc import Iterator

from competition.core.axis import Axis
from competition.core.charts import ACCENT, MUTED, WARNING, Chart
from competition.debrief.queries import Debrief
from competition.debrief.slides import drawing as d
from competition.debrief.slides.slide import Slide
from competition.leaderboard.queries import Row
from scoring.wording import count_of, format_number

DIALS = {"knn": ("k", "nearest neighbors"), "polynomial": ("degree", "polynomials")}
DOTS = 150  # of a model's scores


def _setting(model: Row) -> str:
    return f"{'k =' if model['kind'] == 'knn' else 'degree'} {model['flexibility']}"


def refits(debrief: Debrief) -> Iterator[Slide]:
    found, metric = debrief.of_references.content, debrief.metric
    models = sorted(found.get("models", []), key=lambda model: metric.sign * model["mean"])
    if not models:
        return
    top = max(models, key=lambda model: model["win_share"])
    fields = ("model", "sd", "win_share", "kind_win_share")
    labels, rows = d.placed(
        [
            {
                **{name: model[name] for name in fields},
                "label": model["model"],
                "score": model["mean"],
                "low": model["mean"] - model["sd"],
                "high": model["mean"] + model["sd"],
                "note": f"wins {model['win_share']:.0%}",
                "tone": "accent" if model is top else "ink",
            }
            for model in models
        ]
    )
    axis = Axis.over([(model["mean"], 2.5 * model["sd"]) for model in models[: len(labels)]])
    title = d.score_title(metric, "on each fresh split")
    scores = [
        {"place": place, "score": float(f"{score:.5g}")}
        for place, model in enumerate(models[: len(labels)])
        for score in model["scores"][:DOTS]
        if axis.low <= score <= axis.high
    ]
    cloud = d.cloud(scores, title, axis, color=ACCENT, size=16, opacity=0.28)
    spec = d.listing(labels, cloud, *d.dots(title, axis), d.margin_notes())
    columns = {
        "model": "Model",
        "score": f"Mean {metric.label}",
        "sd": "Standard deviation",
        "win_share": "Share of wins",
        "kind_win_share": "Among its kind",
    }
    splits = count_of(found["splits"], "fresh split")
    mean, sd = format_number(top["mean"]), format_number(top["sd"])
    spread = f"its {metric.label} is {mean}, give or take {sd}"
    sentence = f"{top['model']} wins {top['win_share']:.0%} of {splits}; {spread}."
    if len(models) == 1:
        sentence = f"{top['model']} was refitted on {splits}: {spread}."
    neighbors = [model for model in models if model["kind"] == "knn"]
    if has_k := len(neighbors) > 1:
        best = max(neighbors, key=lambda model: model["kind_win_share"])
        sentence = (
            f"The best k is {best['flexibility']} on {best['kind_win_share']:.0%} of {splits}. "
            f"Among all the models, {top['model']} wins {top['win_share']:.0%}."
        )
    yield Slide(
        f"Did the same {'k' if has_k else 'model'} win?",
        sentence,
        "You had one split. How would you choose a model so that the choice survives another?",
        Chart("refits", "The reference models' scores on fresh splits", spec, columns, rows),
        f"{found['method']} Small dots are splits; a bar is the mean ± 1 standard deviation.",
    )


def flexibility(debrief: Debrief) -> Iterator[Slide]:
    families = defaultdict(list)
    for model in debrief.of_references.content.get("models", []):
        if model["flexibility"]:
            families[model["kind"], tuple(model["inputs"])].append(model)
    for number, models in enumerate(families.values(), 1):
        models = list({model["flexibility"]: model for model in models}.values())
        if len(models) > 1:
            models.sort(key=lambda model: model["flexibility"], reverse=models[0]["kind"] == "knn")
            yield _curve(debrief, models, f"flexibility-{number}")


def _curve(debrief: Debrief, models: list[Row], name: str) -> Slide:
    metric, (dial, family) = debrief.metric, DIALS[models[0]["kind"]]
    sides = {"Hidden rows": "mean", "Training rows": "training_mean"}
    rows = [
        {"model": model["model"], "dial": model["flexibility"], "side": side, "score": model[key]}
        for model in models
        for side, key in sides.items()
    ]
    best = min(models, key=lambda model: metric.sign * model["mean"])
    x = {
        "field": "dial",
        "type": "ordinal",
        "title": f"{dial}, from stiff to flexible →",
        "scale": {"domain": [model["flexibility"] for model in models]},
        "axis": {"labelAngle": 0},
    }
    axis = Axis.over([(row["score"], 0.0) for row in rows])
    room = metric.sign * (axis.high - axis.low) * 0.07  # for the labels
    axis = Axis(axis.low + min(room, 0), axis.high + max(room, 0))
    at = {
        "x": x,
        "y": d.along("score", d.score_title(metric), axis),
        "color": d.legend("side", {"Hidden rows": WARNING, "Training rows": ACCENT}),
    }
    # Wins among a kind say nothing of this curve where others of the kind have other inputs.
    is_whole_kind = sum(model["kind_win_share"] for model in models) > 0.999
    wins = [
        {**row, "text": f"wins {model['kind_win_share']:.0%}"}
        for model, row in zip(models, rows[::2], strict=True)
        if is_whole_kind
    ]
    shares = d.layer(
        "text", {**at, "text": d.field("text")}, wins, dy=-18 * metric.sign, fontWeight=550
    )
    spec = d.plot(
        d.layer("line", at, strokeWidth=3.5),
        d.layer("circle", at, size=130, opacity=1),
        d.only(f"width > {70 * len(models)}", shares),
    )
    columns = {"model": "Model", "side": "Scored on", "score": f"Mean {metric.label}"}
    trained = min(models, key=lambda model: metric.sign * model["training_mean"])
    sentence = (
        f"The training rows favour {_setting(trained)}; the hidden rows "
        f"{'agree' if best is trained else f'favour {_setting(best)}'}, "
        f"with {metric.label} {format_number(best['mean'])}."
    )
    return Slide(
        f"How flexible should {family} be?",
        sentence,
        f"Why can't the training error choose {'k' if dial == 'k' else 'the degree'} for you?",
        Chart(name, f"Training and hidden scores against the {dial}", spec, columns, rows),
        "Means over the fresh splits." + f" Wins are counted among the {family}." * is_whole_kind,
    )


def bias_and_variance(debrief: Debrief) -> Iterator[Slide]:
    found = debrief.of_references.content.get("bias_variance")
    if not found:
        return
    noise, models = found["noise"], found["models"]
    colours = {"Bias² and noise": WARNING} if noise is None else {"Noise": MUTED, "Bias²": WARNING}
    colours["Variance"] = ACCENT
    labels, rows = d.placed(
        [
            {
                **m,
                "noise": noise,
                "label": m["model"],
                "note": format_number(m["mse"]),
                "tone": "ink",
            }
            for m in models
        ]
    )
    pieces = []
    for row in rows[: len(labels)]:
        sizes = [row["rest"]] if noise is None else [noise, row["bias_squared"]]
        start = 0.0
        for part, size in zip(colours, [*sizes, row["variance"]], strict=True):
            pieces.append({"place": row["place"], "part": part, "from": start, "to": start + size})
            start += size
    axis = Axis(0, Axis.over([(row["mse"], 0.0) for row in rows]).high)
    bars = {
        "x": d.along("from", "Mean squared error", axis),
        "x2": d.field("to"),
        "color": d.legend("part", colours),
    }
    floor = [] if noise is None else [d.line_at(noise)]
    spec = d.listing(
        labels, d.layer("bar", bars, pieces, height={"band": 0.7}), d.margin_notes(), *floor
    )
    spec["resolve"] = {"scale": {"color": "independent"}}
    rest = (
        {"rest": "Bias² and noise"}
        if noise is None
        else {"bias_squared": "Bias²", "noise": "Noise"}
    )
    columns = {"model": "Model", "mse": "MSE", "variance": "Variance", **rest}
    shaky = max(models, key=lambda model: model["variance"])
    stiff = max(models, key=lambda model: model["rest" if noise is None else "bias_squared"])
    biased = "also" if stiff is shaky else stiff["model"]
    sentence = f"{shaky['model']} has the most variance, and {biased} the most bias"
    if len(models) == 1:
        variance, mse = format_number(shaky["variance"]), format_number(shaky["mse"])
        sentence = f"Variance makes up {variance} of an MSE of {mse}"
    if noise is not None:
        sentence += f"; even the truth scores {format_number(noise)}, the noise floor"
    yield Slide(
        "Bias and variance",
        f"{sentence}.",
        "Which part would more training rows shrink, and which would they leave?",
        Chart("bias-variance", "Each reference model's error, in its parts", spec, columns, rows),
        f"Each model was fitted on {found['parts']} separate sets of about "
        f"{found['part_rows']:,} training rows, and scored on {found['hidden_rows']:,} hidden.",
    )
