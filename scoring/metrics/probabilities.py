"""Metrics for probabilities p, with a column for each class. Scores equal scikit-learn's.

An outcome y is a class code, or -1 for a class that the training rows lack.
"""

from collections.abc import Sequence

import numpy as np

from scoring.arrays import Floats, Values
from scoring.metrics.metric import HIDE_MORE, Metric, Unfit


def probability_of_outcome(outcome: Values, predicted: Values) -> Floats:
    """p[y], the probability given to the true class."""
    return np.where(outcome < 0, 0.0, predicted[np.arange(len(outcome)), outcome])


def log_losses(outcome: Values, predicted: Values) -> Floats:
    """−ln p[y], with p kept within machine epsilon of 0 and 1, as in `log_loss`."""
    tiny = np.finfo(np.float64).eps
    losses: Floats = -np.log(np.clip(probability_of_outcome(outcome, predicted), tiny, 1 - tiny))
    return losses


def brier_losses(outcome: Values, predicted: Values) -> Floats:
    """Σ (p[k] − [y = k])² over the classes k, halved for two, as in `brier_score_loss`."""
    classes = predicted.shape[1]
    errors = predicted - (outcome[:, None] == np.arange(classes))
    losses: Floats = (errors * errors).sum(axis=1) + (outcome < 0)
    return losses / 2 if classes == 2 else losses


def auc_values(outcome: Values, predicted: Values) -> Floats:
    """Placements: the share of the other class's rows that a row is rightly ordered against.

    A tie counts half, and the mean is `roc_auc_score`. They are scaled so that the common standard
    error is that of DeLong, DeLong and Clarke-Pearson (1988).
    """
    positive, chance, rows = outcome == 1, predicted[:, 1], len(outcome)
    if not _has_both_classes(outcome):
        return np.full(rows, 0.5)
    values = np.empty(rows)
    for side, sign in ((positive, 1.0), (~positive, -1.0)):
        own, others = sign * chance[side], np.sort(sign * chance[~side])
        beaten = np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")
        placements = beaten / (2 * len(others))
        scale = np.sqrt(rows * (rows - 1) / (len(own) * max(len(own) - 1, 1)))
        values[side] = placements.mean() + (placements - placements.mean()) * scale
    return values


def _has_both_classes(outcome: Values) -> bool:
    return bool(0 < np.count_nonzero(outcome == 1) < len(outcome))


def _check_auc(outcome: Values, classes: Sequence[str], rows: str) -> Unfit | None:
    if len(classes) > 2:
        advice = "Set score.metric to accuracy, log_loss or brier."
        return Unfit(f"{len(classes)} classes, and AUC takes two", advice)
    if (outcome < 0).any():
        return Unfit(f"a third class in {rows}, and AUC takes two")
    if not _has_both_classes(outcome):
        return Unfit(f"only one class in {rows}, so AUC can't be computed", HIDE_MORE)
    return None


METRICS = (
    Metric(
        "log_loss",
        "log loss",
        "mean negative log of the probability given to the true class",
        "probability",
        log_losses,
        capped=True,
    ),
    Metric(
        "brier",
        "Brier score",
        "mean squared error of the probabilities",
        "probability",
        brier_losses,
        capped=True,
        bounded=True,
    ),
    Metric(
        "auc",
        "AUC",
        "area under the ROC curve",
        "probability",
        auc_values,
        higher_is_better=True,
        capped=True,
        bounded=True,
        check=_check_auc,
        defined_on=_has_both_classes,
    ),
)
