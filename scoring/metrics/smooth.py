"""Row values for a metric that is a smooth function g of the means m of some row statistics.

By the delta method, a row's value is g(m) + ∇g(m) · (its statistics − m). The values' mean is the
score, and their spread gives its standard error. With weights, every mean here is a weighted one.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from scoring.arrays import Floats, Ints

Smooth = Callable[[Floats], tuple[float, ArrayLike]]  # from the means to the score and its gradient


def mean(values: Floats, weights: Floats | None = None) -> float:
    """The mean, weighted if there are weights."""
    return float(values.mean() if weights is None else weights @ values / weights.sum())


def linearized(statistics: Sequence[Floats], g: Smooth, weights: Floats | None = None) -> Floats:
    """Row values, from an array for each statistic."""
    means = np.array([mean(statistic, weights) for statistic in statistics])
    score, gradient = g(means)
    slopes = np.asarray(gradient, np.float64)
    values: Floats = slopes[0] * statistics[0]
    for slope, statistic in zip(slopes[1:], statistics[1:], strict=True):
        values += slope * statistic
    values += score - slopes @ means
    return values


def linearized_cells(cells: Ints, count: int, g: Smooth, weights: Floats | None = None) -> Floats:
    """Row values, where each row is in one of `count` cells and the means are the cells' shares."""
    totals = np.bincount(cells, weights, count)
    shares = totals / totals.sum()
    score, gradient = g(shares)
    slopes = np.ravel(np.asarray(gradient, np.float64))
    values: Floats = (score + slopes - slopes @ shares).take(cells)
    return values
