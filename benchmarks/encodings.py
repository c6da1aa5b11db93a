"""Simulations work in plain numbers. These turn them into any metric's outcomes and predictions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist
from typing import Any

import numpy as np
from scipy.special import ndtri

from scoring.arrays import Floats, Values
from scoring.metrics import METRICS
from scoring.metrics.several import averaged
from scoring.targets import Target, target_for
from scoring.targets.several import Several

SPREAD = 1.8  # of the simulated outcomes
# For the metrics that need some. The classes are “no” and “yes”.
KEYS: dict[str, dict[str, Any]] = {
    "formula": {"loss": "max(3 * (y - p), p - y)"},
    "cost": {"costs": {"yes": {"no": 3, "yes": -1}, "no": {"yes": 5}}},
    "pinball": {"quantiles": [0.1, 0.5, 0.9]},
    "interval": {"level": 0.9},
    "map_at_k": {"k": 3},
}
# Further designs, named where a metric is. In these, each class is 0.7 times as common as the last.
MANY_CLASSES = {
    f"{metric}, 10 classes": metric
    for metric in (
        *("accuracy", "macro_f1", "balanced_accuracy", "mcc", "quadratic_kappa"),
        *("log_loss", "brier", "auc"),
    )
}
CLASS_SHARES = 0.7 ** np.arange(10) / (0.7 ** np.arange(10)).sum()
SEVERAL_OUTCOMES = {
    "rmse, 3 outcomes": ("rmse", "rmse", "rmse"),
    "f1, 3 outcomes": ("f1", "f1", "f1"),
    "log_loss, 3 outcomes": ("log_loss", "log_loss", "log_loss"),
    "auc+r2, 3 outcomes": ("auc", "auc", "r2"),
}


@dataclass(frozen=True)
class Encoding:
    outcomes: Callable[[Floats], Values]
    predictions: Callable[[Floats], Values]
    certain: Callable[[Floats], Floats] | None = None  # what one who knows a class would say


def _amounts(numbers: Floats) -> Floats:
    return np.exp(2 + numbers.clip(-200, 200) / 3)


def _around(*offsets: float) -> Encoding:
    return Encoding(np.asarray, lambda numbers: np.add.outer(numbers, offsets))


def _nearest_labels(count: int) -> Callable[[Floats], Values]:
    """A label is a whole number, and a list has those nearest to the number."""

    def nearest(numbers: Floats) -> Values:
        near = numbers.clip(-50, 50)[:, None]
        steps = np.where(near >= near.round(), 1, -1) * np.array([0, 1, -1])[:count]
        return np.asarray(100 + near.round() + steps, np.uint64)

    return nearest


def _many_classes(metric: str) -> Encoding:
    """Each class is a stretch of the numbers, the commonest lowest."""
    cuts = SPREAD * ndtri(CLASS_SHARES.cumsum()[:-1])

    def classes(numbers: Floats) -> Values:
        return np.searchsorted(cuts, numbers)

    def chances(numbers: Floats) -> Values:
        below = (1 + np.tanh(0.8 * (cuts - numbers[:, None]))) / 2
        return np.diff(below, prepend=0, append=1)

    return Encoding(classes, classes if METRICS[metric].of_labels else chances)


def _several_outcomes(metrics: tuple[str, ...]) -> Encoding:
    """All come from one number, so their errors go together: the worst case for their mean.

    As classes, they have 50%, 10% and 30% positives. Every other row lacks the last.
    """
    parts = [encoding_for(*pair) for pair in zip(metrics, (0.5, 0.1, 0.3), strict=True)]

    def outcomes(numbers: Floats) -> Values:
        known = np.column_stack([part.outcomes(numbers) for part in parts]).astype(np.float64)
        known[::2, -1] = np.nan
        return known

    def predictions(numbers: Floats) -> Values:
        return np.column_stack([part.predictions(numbers) for part in parts]).astype(np.float64)

    return Encoding(outcomes, predictions)


def encoding_for(metric: str, positives: float = 0.5) -> Encoding:
    """An outcome that is a class is “yes” on about the share `positives` of highest numbers."""
    if metric in MANY_CLASSES:
        return _many_classes(MANY_CLASSES[metric])
    if metric in SEVERAL_OUTCOMES:
        return _several_outcomes(SEVERAL_OUTCOMES[metric])
    cut = -SPREAD * NormalDist().inv_cdf(positives)
    even = 0.8 * cut  # a rare class is best called a little early

    def classes(numbers: Floats) -> Values:
        return (numbers > cut).astype(int)

    def chances(numbers: Floats) -> Values:
        chance = (1 + np.tanh(numbers - cut)) / 2
        return np.column_stack([1 - chance, chance])

    def certain(numbers: Floats) -> Floats:
        return cut + 10 * np.sign(numbers - cut)

    if metric in ("rmsle", "mape", "smape", "poisson_deviance"):
        return Encoding(_amounts, _amounts)
    return {
        "number": Encoding(np.asarray, np.asarray),
        "label": Encoding(classes, lambda numbers: (numbers > even).astype(int), certain),
        "probability": Encoding(classes, chances, certain),
        "quantiles": _around(-1.3, 0, 1.3),
        "interval": _around(-1.7, 0, 1.7),
        "ranked_list": Encoding(_nearest_labels(1), _nearest_labels(3)),
    }[METRICS[metric].predicts]


@cache
def target_of(metric: str) -> Target:
    if metric in MANY_CLASSES:
        return target_for(METRICS[MANY_CLASSES[metric]], "y", tuple("0123456789"))
    if metric in SEVERAL_OUTCOMES:
        parts = [target_of(name) for name in SEVERAL_OUTCOMES[metric]]
        return Several.of(averaged([part.metric for part in parts]), parts)
    return target_for(METRICS[metric].bind(KEYS.get(metric, {})), "y", ("no", "yes"))
