"""Metrics for a number p that predicts an outcome y. Scores equal scikit-learn's."""

import numpy as np

from scoring.arrays import Floats, Values, mean, with_weight
from scoring.metrics.fitting import LeastAbsolute
from scoring.metrics.metric import Metric


def squared_errors(outcome: Values, predicted: Values) -> Floats:
    """(y − p)², whose mean is `mean_squared_error`."""
    errors: Floats = outcome - predicted
    errors *= errors
    return errors


def absolute_errors(outcome: Values, predicted: Values) -> Floats:
    """|y − p|, whose mean is `mean_absolute_error`."""
    errors: Floats = np.abs(outcome - predicted)
    return errors


def rmse_values(outcome: Values, predicted: Values, weights: Floats | None = None) -> Floats:
    """(r + (y − p)² / r) / 2: r, the `root_mean_squared_error`, linearized by the delta method."""
    losses = squared_errors(outcome, predicted)
    root = float(np.sqrt(mean(losses, weights)))
    return (root + losses / root) / 2 if root else losses


def r2_values(outcome: Values, predicted: Values, weights: Floats | None = None) -> Floats:
    """`r2_score`, 1 − u with u = MSE / var(y), linearized by the delta method.

    A row's value is 1 − u − ((y − p)² − u (y − ȳ)²) / var(y).
    """
    losses = squared_errors(outcome, predicted)
    spread = squared_errors(outcome, np.asarray(mean(outcome, weights)))
    counted = with_weight(outcome, weights)
    if counted.min() == counted.max():  # rounding can leave equal outcomes a tiny variance
        return np.full(len(outcome), float(not mean(losses, weights)))
    variance = mean(spread, weights)
    unexplained = mean(losses, weights) / variance
    return 1 - unexplained - (losses - unexplained * spread) / variance


def _varies(outcome: Values) -> bool:
    return bool(np.ptp(outcome) and outcome.var())  # either can be 0 by rounding


METRICS = (
    Metric(
        "mse",
        "MSE",
        "mean squared error",
        "number",
        squared_errors,
        squared=True,
        when="When large misses matter most. The best guess is the mean.",
    ),
    Metric(
        "rmse",
        "RMSE",
        "root mean squared error",
        "number",
        rmse_values,
        row_losses=squared_errors,
        rooted=True,
        when="When large misses matter most, and the score should be in the outcome's units.",
    ),
    Metric(
        "mae",
        "MAE",
        "mean absolute error",
        "number",
        absolute_errors,
        centre=np.median,
        fitting=LeastAbsolute(),
        when="When a miss costs in proportion to its size. The best guess is the median.",
    ),
    Metric(
        "r2",
        "R²",
        "share of variance explained",
        "number",
        r2_values,
        higher_is_better=True,
        row_losses=squared_errors,
        squared=True,
        defined_on=_varies,
        when="When large misses matter most, on a scale where the mean scores 0 and perfection 1.",
    ),
)
