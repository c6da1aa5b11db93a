"""The arrays that `scoring` passes around."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
# Outcomes and predictions, as their target encodes them. The first axis is the row.
Values = NDArray[Any]
Conversion = Callable[[Values], Values]  # of predictions, to the kind that another metric takes
Model = Callable[[Floats], Values]  # from features to predictions
Boosting = dict[str, Any]  # scikit-learn's settings for boosted trees

# The bound on outcomes and predictions, within which sums of squared errors and their squares stay
# finite. It is fixed, so that a rejection says nothing about hidden outcomes.
LARGEST = 1e30


def mean(values: Floats, weights: Floats | None = None) -> float:
    """The mean, weighted if there are weights."""
    return float(values.mean() if weights is None else weights @ values / weights.sum())


def with_weight(values: Values, weights: Floats | None) -> Values:
    """Those of the rows that count: all, or the ones whose weight is above 0."""
    return values if weights is None else values[weights > 0]
