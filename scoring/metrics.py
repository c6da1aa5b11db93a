"""The registry of metrics.

Each gives one value per row. Their mean is the score, and their spread about it is each row's
influence on the score, so standard errors and comparisons are written once, for all metrics.

An outcome is a float or a class code (-1 for a class that the training rows lack). A prediction
is a float, a class code, or a row of probabilities with one column for each class.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from scoring.arrays import Floats, Values

Predicts = Literal["number", "label", "probability"]
RowValues = Callable[[Values, Values], Floats]


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    meaning: str
    predicts: Predicts
    row_values: RowValues
    higher_is_better: bool = False  # such a metric is 1 at best; the others are 0
    row_losses: RowValues | None = None  # what it is built from, where that is not `row_values`
    squared: bool = False  # doubling every error makes it four times as far from its best
    rooted: bool = False  # it is the square root of the mean of `row_losses`
    bounded: bool = False  # no prediction, however wild, can make a row's loss huge
    centre: Callable[[Values], Any] = np.mean  # of numeric outcomes, the constant that scores best

    @property
    def sign(self) -> float:
        """Times a score, this gives a loss: lower is better."""
        return -1.0 if self.higher_is_better else 1.0

    @property
    def centre_name(self) -> str:
        return f"Training {self.centre.__name__}"

    def shortfall(self, score: float) -> float:
        """How far a score is from a perfect one."""
        return max(1 - score if self.higher_is_better else score, 0.0)

    def error_size(self, score: float) -> float:
        """A distance from the perfect score that halves when every error does."""
        shortfall = self.shortfall(score)
        return math.sqrt(shortfall) if self.squared else shortfall

    def unseen_loss(self, units: int) -> float:
        """The mean loss that a lucky run can hide, with no spread to show for it.

        A classifier that errs on 3 in n units gets n in a row right about 1 time in 20.
        """
        return 0.0 if self.predicts == "number" else 3 / units

    def constant(self, outcome: Values) -> Values:
        """The one prediction that scores best on these outcomes."""
        if self.predicts == "number":
            return np.asarray(self.centre(outcome))
        shares = np.bincount(outcome) / len(outcome)
        return np.asarray(shares.argmax()) if self.predicts == "label" else shares


def squared_errors(outcome: Values, predicted: Values) -> Floats:
    errors: Floats = outcome - predicted
    return errors * errors


def absolute_errors(outcome: Values, predicted: Values) -> Floats:
    errors: Floats = np.abs(outcome - predicted)
    return errors


def rmse_values(outcome: Values, predicted: Values) -> Floats:
    losses = squared_errors(outcome, predicted)
    root = float(np.sqrt(losses.mean()))
    return (root + losses / root) / 2 if root else losses


def r2_values(outcome: Values, predicted: Values) -> Floats:
    losses = squared_errors(outcome, predicted)
    spread = squared_errors(outcome, outcome.mean())
    if outcome.min() == outcome.max():  # rounding can leave equal outcomes a tiny variance
        return np.full(len(outcome), float(not losses.any()))
    variance = float(spread.mean())
    unexplained = float(losses.mean()) / variance
    return 1 - unexplained - (losses - unexplained * spread) / variance


def hits(outcome: Values, predicted: Values) -> Floats:
    return np.asarray(outcome == predicted, dtype=np.float64)


def _probability_of_outcome(outcome: Values, predicted: Values) -> Floats:
    return np.where(outcome < 0, 0.0, predicted[np.arange(len(outcome)), outcome])


def log_losses(outcome: Values, predicted: Values) -> Floats:
    tiny = np.finfo(np.float64).eps
    losses: Floats = -np.log(np.clip(_probability_of_outcome(outcome, predicted), tiny, 1 - tiny))
    return losses


def brier_losses(outcome: Values, predicted: Values) -> Floats:
    classes = predicted.shape[1]
    errors = predicted - (outcome[:, None] == np.arange(classes))
    losses: Floats = (errors * errors).sum(axis=1) + (outcome < 0)
    return losses / 2 if classes == 2 else losses


def auc_values(outcome: Values, predicted: Values) -> Floats:
    """DeLong's placements, scaled so that the common standard error is DeLong's."""
    positive, chance, rows = outcome == 1, predicted[:, 1], len(outcome)
    if positive.all() or not positive.any():
        return np.full(rows, 0.5)
    values = np.empty(rows)
    for side, sign in ((positive, 1.0), (~positive, -1.0)):
        own, others = sign * chance[side], np.sort(sign * chance[~side])
        beaten = np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")
        placements = beaten / (2 * len(others))
        scale = np.sqrt(rows * (rows - 1) / (len(own) * max(len(own) - 1, 1)))
        values[side] = placements.mean() + (placements - placements.mean()) * scale
    return values


METRICS = {
    metric.name: metric
    for metric in (
        Metric("mse", "MSE", "mean squared error", "number", squared_errors, squared=True),
        Metric(
            "rmse",
            "RMSE",
            "root mean squared error",
            "number",
            rmse_values,
            row_losses=squared_errors,
            rooted=True,
        ),
        Metric("mae", "MAE", "mean absolute error", "number", absolute_errors, centre=np.median),
        Metric(
            "r2",
            "R²",
            "share of variance explained",
            "number",
            r2_values,
            higher_is_better=True,
            row_losses=squared_errors,
            squared=True,
        ),
        Metric(
            "accuracy",
            "accuracy",
            "share of labels that are right",
            "label",
            hits,
            True,
            bounded=True,
        ),
        Metric(
            "log_loss",
            "log loss",
            "mean negative log of the probability given to the true class",
            "probability",
            log_losses,
        ),
        Metric(
            "brier",
            "Brier score",
            "mean squared error of the probabilities",
            "probability",
            brier_losses,
            bounded=True,
        ),
        Metric(
            "auc", "AUC", "area under the ROC curve", "probability", auc_values, True, bounded=True
        ),
    )
}
CENTRE_NAMES = {metric.centre_name: metric.centre for metric in METRICS.values()}
