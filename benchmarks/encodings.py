"""Simulations work in plain numbers. These turn them into any metric's outcomes and predictions."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from scoring.arrays import Floats, Values
from scoring.metrics import METRICS
from scoring.targets import Target, target_for

SPREAD = 1.8  # of the simulated outcomes
# For the metrics that need some. The classes are “no” and “yes”.
KEYS: dict[str, dict[str, Any]] = {
    "formula": {"loss": "max(3 * (y - p), p - y)"},
    "cost": {"costs": {"yes": {"no": 3, "yes": -1}, "no": {"yes": 5}}},
    "pinball": {"quantiles": [0.1, 0.5, 0.9]},
    "interval": {"level": 0.9},
    "map_at_k": {"k": 3},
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


def encoding_for(metric: str, positives: float = 0.5) -> Encoding:
    """An outcome that is a class is “yes” on about the share `positives` of highest numbers."""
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


def target_of(metric: str) -> Target:
    return target_for(METRICS[metric].bind(KEYS.get(metric, {})), "y", ("no", "yes"))
