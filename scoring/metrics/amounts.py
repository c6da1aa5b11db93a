"""Metrics for an amount or a count y, where an error matters in proportion to its size."""

from collections.abc import Sequence

import numpy as np

from scoring.arrays import Floats, Values
from scoring.metrics.fitting import OnLogScale, PoissonLikelihood, Search, log1p
from scoring.metrics.metric import Domain, Metric, OutcomeProfile, Unfit
from scoring.metrics.numbers import absolute_errors, rmse_values, squared_errors

EPSILON = float(np.finfo(np.float64).eps)


def squared_log_errors(outcome: Values, predicted: Values) -> Floats:
    """(log(1 + y) − log(1 + p))², whose mean is `mean_squared_log_error`."""
    return squared_errors(log1p(outcome), log1p(predicted))


def rmsle_values(outcome: Values, predicted: Values, weights: Floats | None = None) -> Floats:
    """The RMSE of log(1 + p) against log(1 + y), which is `root_mean_squared_log_error`."""
    return rmse_values(log1p(outcome), log1p(predicted), weights)


def percentage_errors(outcome: Values, predicted: Values) -> Floats:
    """|y − p| / |y|, whose mean is `mean_absolute_percentage_error`: 0.1 is 10%."""
    errors = absolute_errors(outcome, predicted)
    errors /= np.maximum(np.abs(outcome), EPSILON)
    return errors


def symmetric_percentage_errors(outcome: Values, predicted: Values) -> Floats:
    """2 |y − p| / (|y| + |p|), and 0 where both are 0."""
    errors, sizes = 2 * absolute_errors(outcome, predicted), np.abs(outcome) + np.abs(predicted)
    np.divide(errors, sizes, out=errors, where=sizes > 0)
    return errors


def poisson_deviances(outcome: Values, predicted: Values) -> Floats:
    """2 (y log(y / p) − y + p), whose mean is `mean_poisson_deviance`.

    A p below machine epsilon is taken as that, as in the log loss.
    """
    rates = np.maximum(predicted, EPSILON)
    halves = outcome * np.log(np.maximum(outcome, 1e-200) / rates) + (rates - outcome)
    return np.asarray(2 * np.maximum(halves, 0))  # rounding can take a tiny one below 0


def _none_negative(outcome: Values, classes: Sequence[str], rows: str) -> Unfit | None:
    if outcome.min() >= 0:
        return None
    advice = "This score is for amounts and counts. Set score.metric to rmse or mae."
    return Unfit(f"a negative value, {outcome.min():.6g}, in {rows}", advice)


def _counts(outcome: Values, classes: Sequence[str], rows: str) -> Unfit | None:
    if rows == "the training rows" and not outcome.any():
        return Unfit(f"only zeros in {rows}, so no rate can be fitted")
    return _none_negative(outcome, classes, rows)


def _no_zeros(outcome: Values, classes: Sequence[str], rows: str) -> Unfit | None:
    if outcome.all():
        return None
    advice = "Set score.metric to smape, rmsle or mae."
    return Unfit(f"a 0 in {rows}, and MAPE divides by the outcome", advice)


def _mape_near_zero(outcome: OutcomeProfile) -> str:
    if not outcome.near_zero:
        return ""
    return (
        "Some outcomes are at or near zero. MAPE divides by the outcome, so those few rows would "
        "decide the ranking, and an exact 0 can't be scored. MAE or RMSLE is safer."
    )


def _smape_near_zero(outcome: OutcomeProfile) -> str:
    if outcome.near_zero < 0.05:
        return ""
    return (
        f"{outcome.near_zero:.0%} of the outcomes are at or near zero, where sMAPE gives even a "
        "tiny miss its worst value. MAE or RMSLE is safer."
    )


METRICS = (
    Metric(
        "rmsle",
        "RMSLE",
        "root mean squared error of log(1 + value)",
        "number",
        rmsle_values,
        row_losses=squared_log_errors,
        rooted=True,
        fitting=OnLogScale(),
        check=_none_negative,
        domain=Domain(
            lambda predicted, _: predicted < 0,
            "a negative prediction",
            "RMSLE takes the log of 1 + each prediction, and needs 0 or more. Raise them to 0, "
            "or fit your model to log(1 + outcome) and transform back.",
            earlier="In earlier files, a negative prediction counts as 0.",
        ),
        when="For counts and prices, where being off by a factor matters more than by an amount.",
        suits=lambda outcome: outcome.lowest >= 0,
    ),
    Metric(
        "mape",
        "MAPE",
        "mean absolute error as a share of the outcome",
        "number",
        percentage_errors,
        fitting=Search(relative=True),
        check=_no_zeros,
        when="For errors in percent, when no outcome is near zero. It favors low predictions.",
        caution=_mape_near_zero,
    ),
    Metric(
        "smape",
        "sMAPE",
        "mean absolute error as a share of the average size of outcome and prediction",
        "number",
        symmetric_percentage_errors,
        capped=True,
        bounded=True,
        fitting=Search(relative=True),
        when="For errors in percent, when no single row should count for more than 200%.",
        caution=_smape_near_zero,
    ),
    Metric(
        "poisson_deviance",
        "Poisson deviance",
        "mean Poisson deviance of the predicted counts",
        "number",
        poisson_deviances,
        squared=True,
        fitting=PoissonLikelihood(),
        check=_counts,
        domain=Domain(
            lambda predicted, _: predicted <= 0,
            "a prediction of 0 or less",
            "Poisson deviance takes the log of each prediction. Give the expected count, which "
            'is above 0: in R, predict(model, test, type = "response").',
            earlier="In earlier files, a prediction of 0 or less counts as just above 0.",
        ),
        when="For counts, zeros included, where the expected count is wanted.",
        suits=lambda outcome: outcome.lowest >= 0,
    ),
)
