"""The mean that weighted scores are made of."""

from scoring.arrays import Floats


def mean(values: Floats, weights: Floats | None = None) -> float:
    """The mean, weighted if there are weights."""
    return float(values.mean() if weights is None else weights @ values / weights.sum())
