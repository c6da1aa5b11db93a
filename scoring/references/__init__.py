"""Reference models: simple fits on the training rows, to stand among the teams."""

import numpy as np

from scoring.arrays import Ints, Values
from scoring.metrics import CENTRE_NAMES, Metric
from scoring.references.features import Inputs
from scoring.references.forecasters import forecast
from scoring.references.models import MAX_ROWS, fit
from scoring.spec import Reference, Spec
from scoring.splits import Split

__all__ = ["predict_reference", "predict_rows", "references_for", "subsample_of"]


def references_for(spec: Spec, split: Split) -> list[Reference]:
    """The definition's reference models, or the default ones for its metric."""
    if spec.references is not None:
        renamed = [_named_for_metric(reference, split.metric) for reference in spec.references]
        return renamed if len({r.name for r in renamed}) == len(renamed) else list(spec.references)
    if spec.split.kind != "time" or split.least_squares:
        return _for_inputs(spec, split)
    # Random blocks were once the only split by time, and its grading rules may name any of these.
    usual = _for_inputs(spec, split) if spec.split.public_rows == "random" else []
    return usual + [one for one in _for_forecasts(spec, split) if one not in usual]


def _for_inputs(spec: Spec, split: Split) -> list[Reference]:
    words = split.target.wording
    if not spec.data.inputs:
        return [Reference(name=words.constant, model="constant")]
    k = max(1, min(split.target.neighbors, len(split.first_training_positions) // 2))
    return [
        Reference(name=words.constant, model="constant"),
        Reference(name=words.linear, model="linear"),
        Reference(name=f"{k} nearest neighbor{'s' * (k > 1)}", model="knn", k=k),
        Reference(name="Boosting", model="boosting"),
    ]


def _for_forecasts(spec: Spec, split: Split) -> list[Reference]:
    """With a line and boosting, if there are inputs beside the time and the series."""
    words, timeline = split.target.wording, split.timeline
    seasons = 1 < timeline.season <= np.ptp(timeline.steps[split.first_training_positions]) + 1
    models = {words.constant: "constant", "Last value": "last"}
    if seasons:
        models["Same time a season ago"] = "seasonal"
    models["Trend with seasons" if seasons else "Trend"] = "trend"
    if set(spec.data.inputs) - {spec.split.column, *timeline.named_by}:
        models |= {words.linear: "linear", "Boosting": "boosting"}
    return [Reference(name=name, model=model) for name, model in models.items()]


def _named_for_metric(reference: Reference, metric: Metric) -> Reference:
    """A constant called "Training mean" is the median once the metric is MAE, and says so."""
    if reference.model == "constant" and reference.name in CENTRE_NAMES:
        return reference.model_copy(update={"name": metric.centre_name})
    return reference


def subsample_of(reference: Reference, split: Split) -> int | None:
    """How many training rows the model is fitted on, where that is not all of them."""
    most = MAX_ROWS.get(reference.model)
    return most if most and most < len(split.first_training_positions) else None


def predict_reference(reference: Reference, split: Split, test: str = "") -> Values:
    """Fit a reference model on the training rows, and predict the main or an extra `test`.

    Rows that came after the opening are left out, so that the bar doesn't move for early entries.
    """
    training = split.first_training_positions
    return predict_rows(reference, split, training, split.test_positions(test))


def predict_rows(reference: Reference, split: Split, training: Ints, targets: Ints) -> Values:
    """Fit a reference model on some rows of the split's frame, and predict others."""
    if (size := subsample_of(reference, split)) and size < len(training):
        training = np.sort(np.random.default_rng(0).choice(training, size, replace=False))
    outcome, weights = split.outcomes(training), split.weights(training)
    if reference.forecasts:
        return forecast(
            reference, split.timeline, training, targets, outcome, split.target, weights
        )
    columns = [] if reference.model == "constant" else reference.inputs or split.spec.data.inputs
    inputs = Inputs.of(split.frame[columns].iloc[np.concatenate([training, targets])])
    rows = np.arange(len(training) + len(targets))
    predict = fit([reference], inputs, rows[: len(training)], outcome, split.target, weights)
    return predict(rows[len(training) :])[0]
