"""Metrics for a label. Both arrays hold class codes; -1 is a class that the training rows lack."""

import numpy as np

from scoring.arrays import Floats, Values
from scoring.metrics.metric import Metric


def hits(outcome: Values, predicted: Values) -> Floats:
    """1 where the label is right and else 0, whose mean is scikit-learn's `accuracy_score`."""
    return np.asarray(outcome == predicted, dtype=np.float64)


METRICS = (
    Metric(
        "accuracy",
        "accuracy",
        "share of labels that are right",
        "label",
        hits,
        higher_is_better=True,
        capped=True,
        bounded=True,
    ),
)
