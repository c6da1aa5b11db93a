"""Metrics for labels in order. Each row of both arrays holds label codes, padded with 0."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import Field

from scoring.arrays import Floats, Values
from scoring.metrics.metric import OutcomeProfile, Parameters, UpToOne
from scoring.wording import count_of


class ListLength(Parameters):
    k: int = Field(
        ge=1,
        le=100,
        title="Labels in a list",
        description="How many labels of each list count, such as 5.",
        examples=[5],
    )

    def traits(self) -> Mapping[str, Any]:
        meaning = f"mean average precision of the first {count_of(self.k, 'label')}"
        return {"label": f"MAP@{self.k}", "meaning": meaning}


def average_precisions(outcome: Values, predicted: Values, k: int) -> Floats:
    """The sum of the precisions at the right labels' places, over the most that could be right.

    A label that a list repeats counts at its first place only.
    """
    rows, places = len(outcome), np.ascontiguousarray(predicted[:, :k].T)
    hits, relevant = np.zeros(places.shape, np.bool_), np.zeros(rows)
    for labels in np.ascontiguousarray(outcome.T):
        unfound = labels != 0
        relevant += unfound
        for hit, label in zip(hits, places, strict=True):
            found = unfound & (label == labels)
            hit |= found
            unfound ^= found
    right, total = np.zeros(rows, np.uint8), np.zeros(rows)
    for place, hit in enumerate(hits, 1):
        right += hit
        total += right * hit / place
    return np.asarray(total / relevant.clip(1, k))


def _has_labels_to_rank(outcome: OutcomeProfile) -> bool:
    return len(outcome.classes) > 2 or not outcome.classes


METRICS = (
    UpToOne(
        "map_at_k",
        "MAP@k",
        "mean average precision of the first k labels",
        "ranked_list",
        average_precisions,
        takes=ListLength,
        when="For recommendations, or several guesses: a right label earns more the earlier it is.",
        suits=_has_labels_to_rank,
    ),
)
