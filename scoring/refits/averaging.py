"""Each row's value, averaged over the splits that predict it. Predictions are never averaged."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from scoring.arrays import Floats, Ints, Values, mean
from scoring.inference.tally import Part, Tally, tally_own
from scoring.metrics import Metric

FEWEST_ROWS = 10  # for a split to count by itself under a metric that is not a mean


class SplitRows:
    """Rows with known outcomes, of which each split predicts some."""

    def __init__(
        self,
        metric: Metric,
        outcome: Values,
        weights: Floats | None,
        by_split: Sequence[Ints],
        repeat: int,
    ) -> None:
        self._metric, self._entries = metric, np.concatenate(by_split)
        self._outcome = outcome[self._entries]
        self._weights = None if weights is None else weights[self._entries]
        counts = np.bincount(self._entries)
        self.rows = np.flatnonzero(counts)  # those that some split predicts
        self._counts = counts[self.rows]
        self._row_weights = None if weights is None else weights[self.rows]
        ends = pairwise(accumulate(map(len, by_split), initial=0))
        self._splits = [slice(start, end) for start, end in ends]
        self._defined = [self._is_defined(own) for own in self._splits]
        sizes = np.ones(len(self._entries)) if self._weights is None else self._weights
        self.split_weights = np.array([sizes[own].sum() for own in self._splits])
        # Where a split is too small for an AUC or an R² of its own, its repeat is scored as one.
        self._pooled = [
            slice(own[0].start, own[-1].stop)
            for start in range(0, len(by_split) * metric.linearized, repeat)
            for own in [self._splits[start : start + repeat]]
            if not all(self._defined[start : start + repeat])
            or min(one.stop - one.start for one in own) < FEWEST_ROWS
        ]

    def _is_defined(self, own: slice) -> bool:
        metric, outcome = self._metric, self._outcome[own]
        counted = outcome if self._weights is None else outcome[self._weights[own] > 0]
        if not (len(counted) and metric.linearized):
            return len(counted) > 0
        return metric.defined_on(counted) and not metric.check(counted, metric.classes, "")

    def average(self, predicted: Values) -> tuple[Floats, Floats]:
        """A value for each of `rows`, whose weighted mean is the score; and each split's score."""
        values, scores = np.zeros(len(predicted)), np.full(len(self._splits), np.nan)
        for number, own in enumerate(self._splits):
            if self._defined[number]:
                values[own] = self._values(own, predicted)
                scores[number] = _mean(values[own], self._weights_of(own))
        for own in self._pooled:
            values[own] = self._values(own, predicted)
        by_row = np.bincount(self._entries, values)[self.rows] / self._counts
        if self._metric.linearized:
            # Values average to a split's score only if its rows count alike, which they don't
            # where some are in more splits than others.
            by_row += _mean(values, self._weights) - _mean(by_row, self._row_weights)
        return by_row, scores

    def _weights_of(self, own: slice) -> Floats | None:
        return (
            self._weights[own] if self._weights is not None and self._weights[own].any() else None
        )

    def _values(self, own: slice, predicted: Values) -> Floats:
        return self._metric.values(self._outcome[own], predicted[own], self._weights_of(own))


def tally_of(metric: Metric, part: Part, values: Floats) -> Tally:
    """The tally of a part whose rows have these values."""
    given = replace(metric, function=lambda _outcome, values, **_: values, row_losses=None)
    return tally_own(given, part, values)


def _mean(values: Floats, weights: Floats | None) -> float:
    return mean(values, weights if weights is not None and weights.any() else None)
