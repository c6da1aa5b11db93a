"""Metrics for probabilities p, with a column for each class. Scores equal scikit-learn's.

An outcome y is a class code, or -1 for a class that the training rows lack.
"""

import math

import numpy as np

from scoring.arrays import Floats, Values
from scoring.metrics.metric import Metric


def probability_of_outcome(outcome: Values, predicted: Values) -> Floats:
    """p[y], the probability given to the true class."""
    if predicted.shape[1] == 2:  # quicker than picking a cell of each row
        return np.asarray(predicted[:, 0] * (outcome == 0) + predicted[:, 1] * (outcome == 1))
    return np.where(outcome < 0, 0.0, predicted[np.arange(len(outcome)), outcome])


def log_losses(outcome: Values, predicted: Values) -> Floats:
    """−ln p[y], with p kept within machine epsilon of 0 and 1, as in `log_loss`."""
    tiny = np.finfo(np.float64).eps
    losses: Floats = -np.log(np.clip(probability_of_outcome(outcome, predicted), tiny, 1 - tiny))
    return losses


def brier_losses(outcome: Values, predicted: Values) -> Floats:
    """Σ (p[k] − [y = k])² over the classes k, halved for two, as in `brier_score_loss`."""
    classes, losses = predicted.shape[1], (outcome < 0).astype(np.float64)
    for code in range(classes):  # numpy is slow along rows as short as these
        errors = predicted[:, code] - (outcome == code)
        losses += np.square(errors, out=errors)
    return losses / 2 if classes == 2 else losses


class LogLoss(Metric):
    @property
    def sure_score(self) -> float:
        """ln k, from giving each of k classes the probability 1 / k."""
        return math.log(max(len(self.classes), 2))


class BrierScore(Metric):
    @property
    def sure_score(self) -> float:
        """1 − 1 / k, from giving each of k classes the probability 1 / k; halved for two."""
        return 1 - 1 / len(self.classes) if len(self.classes) > 2 else 0.25


METRICS = (
    LogLoss(
        "log_loss",
        "log loss",
        "mean negative log of the probability given to the true class",
        "probability",
        log_losses,
        capped=True,
        when="When the probabilities must be honest, and a confident mistake should cost dearly.",
    ),
    BrierScore(
        "brier",
        "Brier score",
        "mean squared error of the probabilities",
        "probability",
        brier_losses,
        capped=True,
        bounded=True,
        when="When the probabilities must be honest, but no one row should decide the score.",
    ),
)
