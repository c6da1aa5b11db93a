"""The reference models refitted: who wins, and what flexibility does."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress
from operator import attrgetter

from competition.core import drawing as d
from competition.core.axis import Axis
from competition.core.charts import ACCENT, WARNING, Chart
from competition.debrief.queries import Debrief
from competition.debrief.slides.slide import Slide, best_of, naming, subject
from scoring.debrief.resplits import OnResplits
from scoring.wording import count_of, format_number, format_share

DIALS = {"knn": ("k", "nearest neighbors"), "polynomial": ("degree", "polynomials")}
DOTS = 150  # of a model's scores


def _settings(models: list[OnResplits]) -> str:
    values = naming([str(model.flexibility) for model in models])
    return f"{'k =' if models[0].kind == 'knn' else 'degree'} {values}"


def _winning(models: list[OnResplits], share: str) -> str:
    best = best_of(models, attrgetter(share))
    wins = format_share(getattr(best[0], share))
    return f"{subject([model.model for model in best], 'wins', 'each win')} {wins}"


def resplits(debrief: Debrief) -> Iterator[Slide]:
    found, metric = debrief.of_references.content, debrief.metric
    models = sorted(found.models, key=lambda model: metric.sign * model.mean)
    if not models:
        return
    top = best_of(models, lambda one: one.win_share)
    neighbors = [model for model in models if model.kind == "knn"]
    has_k = len({model.flexibility for model in neighbors}) > 1
    named = [top[0], *best_of(neighbors, lambda one: one.kind_win_share)[:1]] if has_k else top[:1]

    def note(model: OnResplits) -> str:
        both = has_k and model in neighbors and neighbors != models
        among_k = f" · {format_share(model.kind_win_share)} among k"
        return f"wins {format_share(model.win_share)}{among_k * both}"

    fields = ("model", "sd", "win_share", "kind_win_share")
    rows = [
        {
            **{name: getattr(model, name) for name in fields},
            "label": model.model,
            "score": model.mean,
            "low": model.mean - model.sd,
            "high": model.mean + model.sd,
            "note": note(model),
            "tone": "accent" if model in top else "ink",
        }
        for model in models
    ]
    shown = d.leading(models, named)
    lines, drawn = d.Lines(rows, shown), list(compress(models, shown))
    axis = Axis.over([(model.mean, 2.5 * model.sd) for model in drawn])
    title = d.score_title(metric, "on each fresh split")
    scores = [(at, float(f"{x:.5g}")) for at, one in enumerate(drawn) for x in one.scores[:DOTS]]
    cloud = d.cloud(scores, title, axis, color=ACCENT, size=16, opacity=0.28)
    spec = lines.plot(cloud, *d.dots(title, axis), d.margin_notes())
    columns = {
        "model": "Model",
        "score": f"Mean {metric.label}",
        "sd": "Standard deviation",
        "win_share": "Share of wins",
        "kind_win_share": "Among its kind",
    }
    splits = count_of(found.splits, "fresh split")
    mean, sd = format_number(top[0].mean), format_number(top[0].sd)
    spread = f"its {metric.label} is {mean}, give or take {sd}"
    sentence = f"{_winning(models, 'win_share')} of {splits}{'' if top[1:] else f'; {spread}'}."
    if len(models) == 1:
        sentence = f"{top[0].model} was refitted on {splits}: {spread}."
    elif has_k:
        sentence = f"Among the values of k, {_winning(neighbors, 'kind_win_share')} of {splits}."
        if len(neighbors) < len(models):
            sentence += f" Among all the models, {_winning(models, 'win_share')}."
    yield Slide(
        "Did the same reference model win?",
        sentence,
        "You had one split. How would you choose a model so that the choice survives another?",
        Chart(
            "resplits", "The reference models' scores on fresh splits", spec, columns, lines.rows
        ),
        f"{found.method} Small dots are splits; a bar is the mean ± 1 standard deviation. "
        f"Models that tie share the win.{lines.undrawn}",
    )


def flexibility(debrief: Debrief) -> Iterator[Slide]:
    families = defaultdict(list)
    for model in debrief.of_references.content.models:
        if model.flexibility:
            families[model.kind, tuple(model.inputs)].append(model)
    for number, models in enumerate(families.values(), 1):
        models = list({model.flexibility: model for model in models}.values())
        if len(models) > 1:
            models.sort(key=lambda model: model.flexibility or 0, reverse=models[0].kind == "knn")
            yield _curve(debrief, models, f"flexibility-{number}")


def _curve(debrief: Debrief, models: list[OnResplits], name: str) -> Slide:
    metric, (dial, family) = debrief.metric, DIALS[models[0].kind]
    rows: list[d.Point] = [
        {"model": model.model, "dial": model.flexibility, "side": side, "score": score}
        for model in models
        for side, score in (("Hidden rows", model.mean), ("Training rows", model.training_mean))
    ]
    best = best_of(models, lambda one: one.mean, metric.sign)
    x = d.steps("dial", f"{dial}, from stiff to flexible →", [one.flexibility for one in models])
    axis = Axis.over([(row["score"], best[0].sd / 2) for row in rows]).holding(best[0].mean)
    room = metric.sign * (axis.high - axis.low) * 0.07  # for the labels
    axis = Axis(axis.low + min(room, 0), axis.high + max(room, 0))
    at = {
        "x": x,
        "y": d.along("score", d.score_title(metric), axis),
        "color": d.legend("side", {"Hidden rows": WARNING, "Training rows": ACCENT}),
    }
    # Wins among a kind say nothing of this curve where others of the kind have other inputs.
    is_whole_kind = sum(model.kind_win_share for model in models) > 0.999
    wins = [
        {**row, "text": f"wins {format_share(model.kind_win_share)}"}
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
    trained = best_of(models, lambda one: one.training_mean, metric.sign)
    sentence = (
        f"The training rows favour {_settings(trained)}{' equally' * (len(trained) > 1)}; the "
        f"hidden rows {'agree' if best == trained else f'favour {_settings(best)}'}, "
        f"with {metric.label} {format_number(best[0].mean)}."
    )
    return Slide(
        f"How flexible should {family} be?",
        sentence,
        f"Why can't the training error choose {'k' if dial == 'k' else 'the degree'} for you?",
        Chart(name, f"Training and hidden scores against the {dial}", spec, columns, rows),
        "Means over the fresh splits." + f" Wins are counted among the {family}." * is_whole_kind,
    )
