"""Metrics for a label. Both arrays hold class codes; -1 is a class that the training rows lack."""

import numpy as np

from scoring.arrays import Floats, Values
from scoring.metrics.metric import OutcomeProfile, UpToOne
from scoring.wording import format_share

DOMINANT = 0.9  # of the rows


def hits(outcome: Values, predicted: Values) -> Floats:
    """1 where the label is right and else 0, whose mean is scikit-learn's `accuracy_score`."""
    return np.asarray(outcome == predicted, dtype=np.float64)


def _one_class_dominates(outcome: OutcomeProfile) -> str:
    rows = outcome.classes
    commonest = max(rows, key=rows.__getitem__, default="")
    if len(rows) < 2 or (share := rows[commonest] / sum(rows.values())) < DOMINANT:
        return ""
    return (
        f"Answering “{commonest}” for every row has an accuracy of {format_share(share)}, so "
        "accuracy will hardly reward finding the rare rows. Balanced accuracy, F1 or a table of "
        "costs does; with probabilities, so do AUC and average precision."
    )


METRICS = (
    UpToOne(
        "accuracy",
        "accuracy",
        "share of labels that are right",
        "label",
        hits,
        when="When no class is rare, and every mistake costs the same.",
        caution=_one_class_dominates,
    ),
)
